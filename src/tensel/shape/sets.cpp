#include "tensel/ops/kernels/sets.h"

#include "tensel/shape/picks.h"

namespace tensel::shape {

std::array<Spec, 2> mode_shape(const TensorBase& self, int64_t dim, bool keepdim) {
  return values_and_indices(self, picked_sizes(self, dim, keepdim));
}

Spec order_rows_shape(const TensorBase& self) { return {self.size(0), kLong}; }

}  // namespace tensel::shape
