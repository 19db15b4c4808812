#pragma once

#include "tensel/core/dims.h"

namespace tensel {

/// Whether `from` expands to `to` by prepending dimensions and stretching those of size 1.
inline bool broadcasts_to(IntList from, IntList to) {
  const int64_t extra = to.ssize() - from.ssize();
  if (extra < 0) return false;
  for (int64_t d = 0; d < from.ssize(); ++d) {
    if (from[d] != 1 && from[d] != to[d + extra]) return false;
  }
  return true;
}

/// Widens `shape` to the shape that it and `other` both broadcast to.
inline void broadcast_with(DimVector& shape, IntList other) {
  if (shape.empty()) return shape.append(other);
  const int64_t extra = shape.ssize() - other.ssize();
  const int64_t first_shared = extra < 0 ? -extra : 0;
  for (int64_t d = first_shared; d < other.ssize(); ++d) {
    const int64_t size = shape[d + extra];
    TENSEL_CHECK(size == other[d] || size == 1 || other[d] == 1, "shapes ", IntList(shape), " and ",
                 other, " do not broadcast: ", size, " against ", other[d], " at dimension ",
                 d - other.ssize());
  }
  for (int64_t d = 0; d < first_shared; ++d) shape.insert_at(d, other[d]);
  for (int64_t d = first_shared; d < other.ssize(); ++d) {
    if (other[d] != 1) shape[d + extra + first_shared] = other[d];
  }
}

inline DimVector broadcast_shapes(IntList a, IntList b) {
  DimVector shape(a);
  broadcast_with(shape, b);
  return shape;
}

}  // namespace tensel
