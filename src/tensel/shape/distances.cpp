#include "tensel/ops/kernels/distances.h"

#include "tensel/shape/matrices.h"

namespace tensel::shape {

Spec row_distances_shape(const TensorBase& x1, const TensorBase& x2, double /*p*/) {
  check_matrices("x1", x1);
  check_matrices("x2", x2);
  TENSEL_CHECK(x1.size(-1) == x2.size(-1), "x1 and x2 must have as many columns, but have sizes ",
               x1.sizes(), " and ", x2.sizes());
  Spec spec(broadcast_shapes(batch_sizes(x1), batch_sizes(x2)), x1.dtype());
  spec.sizes.append({x1.size(-2), x2.size(-2)});
  return spec;
}

}  // namespace tensel::shape
