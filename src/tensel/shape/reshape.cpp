#include "tensel/shape/reshape.h"

namespace tensel {

bool try_reshape(Geometry& geometry, IntList sizes) {
  if (geometry.is_contiguous()) {
    if (geometry.numel() > 0 || geometry.sizes() != sizes) geometry.set_contiguous(sizes);
    return true;
  }
  // The old dimensions form runs that one stride crosses. New dimensions must divide each run.
  DimVector strides(sizes.ssize(), 0);
  int64_t next = sizes.ssize() - 1;
  for (int64_t d = geometry.dim() - 1; d >= 0;) {
    const int64_t unit = geometry.stride(d);
    int64_t length = geometry.size(d--);
    while (d >= 0 && (geometry.size(d) == 1 || geometry.stride(d) == checked_mul(length, unit))) {
      length *= geometry.size(d--);
    }
    int64_t covered = 1;
    for (; next >= 0 && (covered < length || sizes[next] == 1); --next) {
      strides[next] = checked_mul(covered, unit);
      covered *= sizes[next];
    }
    if (covered != length) return false;
  }
  geometry.set_dims(sizes, strides);
  return true;
}

}  // namespace tensel
