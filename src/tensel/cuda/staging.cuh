// Bringing tensors to the layout that a hand-written kernel wants.
#pragma once

#include "tensel/cuda/copy.h"
#include "tensel/cuda/launch.cuh"

namespace tensel::cuda {

/// Copies operand 1 of an arranged plan to operand 0. Strides may be negative.
void run_copy(const IterationPlan& plan, Device device);

/// `tensor` itself if it is undefined, or contiguous and of `dtype`; otherwise such a copy.
inline TensorBase packed(const TensorBase& tensor, ScalarType dtype) {
  if (!tensor.defined() || (tensor.is_contiguous() && tensor.dtype() == dtype)) return tensor;
  TensorBase result = tensel::allocate(tensor.sizes(), dtype, tensor.device());
  copy(result, tensor);
  return result;
}
inline TensorBase packed(const TensorBase& tensor) {
  return tensor.defined() ? packed(tensor, tensor.dtype()) : tensor;
}

/// Calls `write` with `result` if it is contiguous, and otherwise with a stand-in that is.
template <class Write>
void write_packed(const TensorBase& result, const Write& write) {
  if (result.is_contiguous()) return write(result);
  const TensorBase stand_in = tensel::allocate(result.sizes(), result.dtype(), result.device());
  write(stand_in);
  copy(result, stand_in);
}

/// A contiguous tensor as [outer, length, inner] around one dimension.
struct Lines {
  Lines(IntList sizes, int64_t dim)
      : outer(product(sizes.slice(0, dim))),
        length(sizes[dim]),
        inner(product(sizes.slice(dim + 1))) {}

  TENSEL_HOST_DEVICE int64_t count() const { return outer * inner; }
  /// Where a line starts. Its elements are `inner` apart.
  TENSEL_HOST_DEVICE int64_t start(int64_t line) const {
    return line / inner * length * inner + line % inner;
  }

  int64_t outer, length, inner;
};

/// About as many threads as a large GPU runs at once.
inline constexpr int64_t kResidentThreads = int64_t{1} << 18;

__device__ inline int64_t thread_index() {
  return int64_t{blockIdx.x} * kBlockThreads + threadIdx.x;
}

}  // namespace tensel::cuda
