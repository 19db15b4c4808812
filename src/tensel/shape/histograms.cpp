#include "tensel/ops/kernels/histograms.h"

namespace tensel::shape {

Spec count_indices_shape(const TensorBase& self, const TensorBase& weights, int64_t bins) {
  if (!weights.defined()) return {bins, kLong};
  TENSEL_CHECK(weights.sizes() == self.sizes(), "weights has size ", weights.sizes(),
               ", but self has size ", self.sizes());
  return {bins, weights.dtype() == kFloat ? kFloat : kDouble};
}

Spec count_in_bins_shape(const TensorBase& self, int64_t bins, double /*low*/, double /*high*/) {
  return {bins, self.dtype()};
}

}  // namespace tensel::shape
