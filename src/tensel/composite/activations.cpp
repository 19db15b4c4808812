#include "tensel/ops/composite/activations.h"

namespace tensel::composite {

Tensor prelu(const Tensor& self, const Tensor& weight) {
  DimVector shape(self.dim(), 1);
  if (weight.numel() != 1) {
    const int64_t channels = self.dim() > 1 ? self.size(1) : 1;
    TENSEL_CHECK(weight.numel() == channels, "weight has ", weight.numel(), " slopes, but size ",
                 self.sizes(), " has ", channels, " channels");
    shape[1] = channels;
  }
  return internal::leaky_relu_by(self, weight.view(shape));
}

Tensor glu(const Tensor& self, int64_t dim) {
  TENSEL_CHECK(self.size(dim) % 2 == 0, "dimension ", dim, " of size ", self.sizes(),
               " must be even");
  const int64_t half = self.size(dim) / 2;
  return internal::gate(self.narrow(dim, 0, half), self.narrow(dim, half, half));
}

}  // namespace tensel::composite
