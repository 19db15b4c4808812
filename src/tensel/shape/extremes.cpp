#include "tensel/ops/kernels/extremes.h"

#include "tensel/shape/picks.h"

namespace tensel::shape {

std::array<Spec, 2> extreme_shape(const TensorBase& self, int64_t dim, bool keepdim,
                                  bool /*largest*/) {
  return values_and_indices(self, picked_sizes(self, dim, keepdim));
}

Spec extreme_index_shape(const TensorBase& self, int64_t dim, bool keepdim, bool /*largest*/) {
  return {picked_sizes(self, dim, keepdim), kLong};
}

}  // namespace tensel::shape
