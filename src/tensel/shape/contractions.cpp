#include "tensel/ops/kernels/contractions.h"

#include "tensel/shape/broadcast.h"

namespace tensel::shape {

Spec linalg_cross_shape(const TensorBase& self, const TensorBase& other, int64_t dim) {
  TENSEL_CHECK(self.dim() == other.dim() && self.size(dim) == 3 && other.size(dim) == 3,
               "expected equal ranks and size 3 at dimension ", dim, ", not sizes ", self.sizes(),
               " and ", other.sizes());
  return {broadcast_shapes(self.sizes(), other.sizes()), self.dtype()};
}

}  // namespace tensel::shape
