#include "tensel/ops/kernels/sorting.h"

#include "tensel/shape/picks.h"

namespace tensel::shape {

std::array<Spec, 2> sort_shape(const TensorBase& self, int64_t /*dim*/, bool /*descending*/) {
  return values_and_indices(self, self.sizes(), strides_like(self.impl()));
}

std::array<Spec, 2> topk_shape(const TensorBase& self, int64_t k, int64_t dim, bool /*largest*/,
                               bool /*sorted*/) {
  DimVector sizes = self.sizes();
  TENSEL_CHECK(0 <= k && k <= sizes[dim], "k must be in [0, ", sizes[dim], "], not ", k);
  sizes[dim] = k;
  return values_and_indices(self, sizes);
}

}  // namespace tensel::shape
