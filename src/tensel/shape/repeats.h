#pragma once

#include "tensel/core/tensor_base.h"

namespace tensel {

/// An expanded view may have so many elements that a kernel's sizes in bytes would overflow.
inline void check_readable(int64_t count) {
  TENSEL_CHECK(count <= int64_t{1} << 48, count, " elements are too many to read");
}

/// A view of each element once, however often a tensor that is not empty broadcasts it.
inline TensorBase without_repeats(const TensorBase& tensor) {
  TensorBase view = alias_of(tensor);
  for (int64_t d = 0; d < view.dim(); ++d) {
    if (view.stride(d) == 0) view.impl().set_dim(d, 1, 0);
  }
  view.impl().refresh();
  return view;
}

}  // namespace tensel
