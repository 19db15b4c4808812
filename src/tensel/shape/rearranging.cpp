#include "tensel/ops/kernels/rearranging.h"

namespace tensel::shape {

Spec flip_shape(const TensorBase& self, DimSet /*dims*/) {
  if (self.is_contiguous()) return {self.sizes(), self.dtype()};
  return {self.sizes(), self.dtype(), strides_like(self.impl())};
}

}  // namespace tensel::shape
