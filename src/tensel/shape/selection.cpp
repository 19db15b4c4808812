#include "tensel/ops/kernels/selection.h"

#include "tensel/shape/picks.h"

namespace tensel::shape {

std::array<Spec, 2> kthvalue_shape(const TensorBase& self, int64_t k, int64_t dim, bool keepdim) {
  const DimVector sizes = picked_sizes(self, dim, keepdim);
  TENSEL_CHECK(1 <= k && k <= self.size(dim), "k must be in [1, ", self.size(dim), "], not ", k);
  return values_and_indices(self, sizes);
}

std::array<Spec, 2> middle_shape(const TensorBase& self, int64_t dim, bool keepdim,
                                 bool /*skip_nan*/) {
  return values_and_indices(self, picked_sizes(self, dim, keepdim));
}

}  // namespace tensel::shape
