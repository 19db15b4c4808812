#include "tensel/ops/kernels/scans.h"

#include "tensel/core/visit_dtype.h"
#include "tensel/shape/picks.h"
#include "tensel/shape/promotion.h"

namespace tensel::shape {

Spec running_total_shape(const TensorBase& self, int64_t /*dim*/, std::optional<ScalarType> dtype) {
  if (dtype) check_dtype(*dtype, kNumericDtypes);
  return {self.sizes(), dtype.value_or(int_to_long(self.dtype()))};
}

std::array<Spec, 2> running_extreme_shape(const TensorBase& self, int64_t /*dim*/) {
  return values_and_indices(self, self.sizes());
}

}  // namespace tensel::shape
