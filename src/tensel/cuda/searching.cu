#include "tensel/ops/kernels/searching.h"

#include "tensel/cuda/generate.cuh"
#include "tensel/math/scalar_arithmetic.h"

namespace tensel::cuda {
namespace {

/// NaN is larger than any number, and every element goes before it.
template <class T>
struct InsertionPoint {
  __device__ int64_t operator()(int64_t position) const {
    const int64_t i = min(position, count - 1);
    const T* row = sequence + i / per_row * length;
    const T value = values[i];
    if (math::scalar::ne(value, value)) return length;
    int64_t low = 0;
    for (int64_t high = length; low < high;) {
      const int64_t middle = low + (high - low) / 2;
      const bool goes_after = right ? row[middle] <= value : row[middle] < value;
      goes_after ? low = middle + 1 : high = middle;
    }
    return low;
  }

  const T *sequence, *values;
  int64_t length, count, per_row;
  bool right;
};

}  // namespace

void insertion_points(const TensorBase& result, const TensorBase& sequence, const TensorBase& self,
                      bool right, ScalarType /*index_type*/) {
  visit_dtypes<DtypeSet::of(kInt, kLong, kFloat, kDouble).bits>(self.dtype(), [&](auto tag) {
    using T = typename decltype(tag)::type;
    generate(result, InsertionPoint<T>{sequence.data_ptr<T>(), self.data_ptr<T>(),
                                       sequence.size(-1), self.numel(),
                                       sequence.dim() == 1 ? self.numel() : self.size(-1), right});
  });
}

}  // namespace tensel::cuda
