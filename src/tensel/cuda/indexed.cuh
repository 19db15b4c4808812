// What gathers and scatters share: checking indices, and finding the two elements of a position.
#pragma once

#include "tensel/cuda/staging.cuh"
#include "tensel/runtime/index_plan.h"

namespace tensel::cuda {

/// An element of `values` outside [lowest, end), if there is one. Waits for the GPU to look, but
/// not for what `queue_next` then gives it to do.
std::optional<int64_t> find_outside(const TensorBase& values, int64_t lowest, int64_t end,
                                    FunctionRef<void()> queue_next);

/// Throws for a bad index. `queue_next` runs before the last verdict is in, so that the GPU never
/// idles; the kernels skip bad indices, and the context stays usable.
inline void check_indices(const TensorBase& self, IntList dims, ArrayRef<TensorBase> indices,
                          bool wraps, FunctionRef<void()> queue_next) {
  for (int64_t k = 0; k < dims.ssize(); ++k) {
    const IndexedDim along(self.impl(), dims[k], wraps);
    const auto bad = find_outside(indices[k], along.lowest, along.size, [&] {
      if (k + 1 == dims.ssize()) queue_next();
    });
    if (bad) along.position(*bad);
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

  /// `indexed` is null if an index is out of range. The usual shape has an instance of its own.
  template <int Indices>
  __device__ Elements locate(int64_t i) const {
    int64_t offsets[2 + Indices] = {};
    for (int d = 0; d < (Indices == 1 ? 2 : rank); ++d) {
      int64_t position = i;
      if (d + 1 < (Indices == 1 ? 2 : rank)) {
        i /= sizes[d];
        position -= i * sizes[d];
      }
#pragma unroll
      for (int k = 0; k < 2 + Indices; ++k) offsets[k] += position * strides[d][k];
    }
    bool valid = true;
#pragma unroll
    for (int k = 0; k < Indices; ++k) {
      if (k > 0 && k >= index_count) break;
      int64_t index = *reinterpret_cast<const int64_t*>(data[2 + k] + offsets[2 + k]);
      if (index < 0) index += indexed_sizes[k];
      valid &= 0 <= index && index < indexed_sizes[k];
      offsets[1] += index * indexed_strides[k];
    }
    return {data[0] + offsets[0], valid ? data[1] + offsets[1] : nullptr};
  }

  __host__ __device__ bool is_usual() const { return rank == 2 && index_count == 1; }

  int rank, index_count;
  char* data[2 + kIndices];
  int64_t sizes[kRank];
  int64_t strides[kRank][2 + kIndices] = {};
  int64_t indexed_sizes[kIndices], indexed_strides[kIndices];
};

/// Copies each indexed element to its dense one, or the other way.
void move_elements(IndexPlan& plan, bool gathers, Device device);

}  // namespace tensel::cuda
