#include "tensel/ops/kernels/statistics.h"

namespace tensel::shape {

std::array<Spec, 2> dense_range_shape(const TensorBase& self) {
  return {Spec({}, self.dtype()), Spec({}, self.dtype())};
}

}  // namespace tensel::shape
