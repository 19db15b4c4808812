#include "tensel/ops/kernels/ranges.h"

namespace tensel::shape {

Spec progression_shape(int64_t count, const Scalar& /*start*/, const Scalar& /*step*/,
                       TensorOptions options) {
  return {count, options.dtype()};
}

Spec progression_between_shape(int64_t count, double /*start*/, double /*end*/, double /*step*/,
                               TensorOptions options) {
  return {count, options.dtype()};
}

}  // namespace tensel::shape
