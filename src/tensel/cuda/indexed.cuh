// What gathers and scatters share: checking indices, and finding the two elements of a position.
#pragma once

#include "tensel/cuda/staging.cuh"
#include "tensel/runtime/index_plan.h"

namespace tensel::cuda {

/// An element of `values` outside [lowest, end), if there is one. Waits for the GPU.
std::optional<int64_t> find_outside(const TensorBase& values, int64_t lowest, int64_t end);

/// Throws for a bad index before any kernel uses it, so that the context stays usable.
inline void check_indices(const TensorBase& self, IntList dims, ArrayRef<TensorBase> indices,
                          bool wraps) {
  for (int64_t k = 0; k < dims.ssize(); ++k) {
    const IndexedDim along(self.impl(), dims[k], wraps);
    if (const auto bad = find_outside(indices[k], along.lowest, along.size)) along.position(*bad);
  }
}

/// An arranged IndexPlan, as a kernel takes it.
struct IndexWalk {
  static constexpr int kRank = 12, kIndices = 8;

  struct Elements {
    char* dense;
    char* indexed;
  };

  explicit IndexWalk(const IndexPlan& plan);

  __device__ Elements locate(int64_t i) const {
    int64_t offsets[2 + kIndices] = {};
    for (int d = 0; d < rank; ++d) {
      const int64_t position = d + 1 < rank ? i % sizes[d] : i;
      if (d + 1 < rank) i /= sizes[d];
#pragma unroll
      for (int k = 0; k < 2 + kIndices; ++k) {
        if (k > 2 && k >= 2 + index_count) break;
        offsets[k] += position * strides[d][k];
      }
    }
#pragma unroll
    for (int k = 0; k < kIndices; ++k) {
      if (k >= index_count) break;
      const int64_t index = *reinterpret_cast<const int64_t*>(data[2 + k] + offsets[2 + k]);
      offsets[1] += (index < 0 ? index + indexed_sizes[k] : index) * indexed_strides[k];
    }
    return {data[0] + offsets[0], data[1] + offsets[1]};
  }

  int rank, index_count;
  char* data[2 + kIndices];
  int64_t sizes[kRank];
  int64_t strides[kRank][2 + kIndices];
  int64_t indexed_sizes[kIndices], indexed_strides[kIndices];
};

/// Copies each indexed element to its dense one, or the other way.
void move_elements(IndexPlan& plan, bool gathers, Device device);

}  // namespace tensel::cuda
