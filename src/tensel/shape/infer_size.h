#pragma once

#include "tensel/core/dims.h"

namespace tensel {

/// `shape` with its one -1, if any, replaced so that it holds `numel` elements.
inline DimVector infer_size(IntList shape, int64_t numel) {
  DimVector sizes(shape);
  int64_t* unknown = nullptr;
  for (int64_t& size : sizes) {
    TENSEL_CHECK(size >= -1, "size ", shape, " has a negative dimension");
    if (size != -1) continue;
    TENSEL_CHECK(unknown == nullptr, "size ", shape, " has more than one -1");
    unknown = &size;
    size = 1;
  }
  int64_t count = checked_numel(sizes);
  if (unknown != nullptr && count != 0) {
    *unknown = numel / count;
    count *= *unknown;
  }
  TENSEL_CHECK(count == numel, "size ", shape, " is invalid for ", numel, " elements");
  TENSEL_CHECK(unknown == nullptr || product(shape) != 0, "the -1 in size ", shape,
               " could be any value, as there are no elements");
  return sizes;
}

}  // namespace tensel
