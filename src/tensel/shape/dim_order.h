#pragma once

#include <utility>

#include "tensel/core/dims.h"

namespace tensel {

/// Whether a dimension should lie inside another (-1), outside it (1), or either way (0), by one
/// tensor's strides. A broadcast dimension has no say.
inline int compare_dims(int64_t size, int64_t stride, int64_t other_size, int64_t other_stride) {
  if (stride == 0 || other_stride == 0) return 0;
  if (stride != other_stride) return stride < other_stride ? -1 : 1;
  return size > other_size ? 1 : 0;
}

/// The dimensions from innermost to outermost, as PyTorch lays out results: an insertion sort
/// from row-major order, in which a dimension may pass those that `compare` is undecided about.
template <class Compare>
DimVector dim_order(int64_t rank, const Compare& compare) {
  DimVector order;
  for (int64_t i = 0; i < rank; ++i) {
    order.push_back(rank - 1 - i);
    int64_t moving = i;
    for (int64_t inner = i - 1; inner >= 0; --inner) {
      const int verdict = compare(order[inner], order[moving]);
      if (verdict < 0) break;
      if (verdict > 0) std::swap(order[inner], order[std::exchange(moving, inner)]);
    }
  }
  return order;
}

}  // namespace tensel
