#include "tensel/ops/kernels/searching.h"

#include <algorithm>

namespace tensel::shape {

Spec insertion_points_shape(const TensorBase& sequence, const TensorBase& self, bool /*right*/,
                            ScalarType index_type) {
  const IntList sizes = sequence.sizes();
  TENSEL_CHECK(!sizes.empty(), "the sorted sequence needs at least one dimension");
  TENSEL_CHECK(
      sequence.dim() == 1 || (sequence.dim() == self.dim() &&
                              std::equal(sizes.begin(), sizes.end() - 1, self.sizes().begin())),
      "the sorted sequence must be a vector, or differ from the values only in its last size, "
      "but the sizes are ",
      sizes, " and ", self.sizes());
  TENSEL_CHECK(index_type == kLong || sizes.back() <= INT32_MAX, "a sequence of ", sizes.back(),
               " elements is too long for out_int32");
  return {self.sizes(), index_type};
}

}  // namespace tensel::shape
