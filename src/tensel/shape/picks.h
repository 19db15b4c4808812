#pragma once

#include <array>

#include "tensel/shape/spec.h"

namespace tensel::shape {

/// The sizes of a result that picks one element from each line along `dim`.
inline DimVector picked_sizes(const TensorBase& self, int64_t dim, bool keepdim) {
  TENSEL_CHECK_INDEX(self.impl().size(dim) > 0, "dimension ", dim, " of size ", self.sizes(),
                     " has no element to pick");
  return reduced_sizes(self.sizes(), DimSet::only(dim), keepdim);
}

/// Elements of `self`, and their indices.
inline std::array<Spec, 2> values_and_indices(const TensorBase& self, IntList sizes,
                                              IntList strides = {}) {
  return {Spec(sizes, self.dtype(), strides), Spec(sizes, kLong, strides)};
}

}  // namespace tensel::shape
