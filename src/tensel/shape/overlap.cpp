#include "tensel/shape/overlap.h"

#include <vector>

namespace tensel {
namespace {

/// Visits every element, for the odd as_strided layouts that strides alone do not settle.
bool visits_twice(const Geometry& geometry, int64_t dim, int64_t offset, std::vector<bool>& seen) {
  if (dim == geometry.dim()) {
    const bool again = seen[offset];
    seen[offset] = true;
    return again;
  }
  for (int64_t i = 0; i < geometry.size(dim); ++i) {
    if (visits_twice(geometry, dim + 1, offset + i * geometry.stride(dim), seen)) return true;
  }
  return false;
}

}  // namespace

bool detail::strided_overlaps_itself(const Geometry& geometry) {
  int64_t span = 1;
  bool nested = true;
  for (const int64_t d : dims_by_stride(geometry.strides())) {
    if (geometry.size(d) == 1) continue;
    if (geometry.stride(d) == 0) return true;
    nested &= geometry.stride(d) >= span;
    span += (geometry.size(d) - 1) * geometry.stride(d);
  }
  if (nested) return false;
  if (geometry.numel() > span) return true;
  std::vector<bool> seen(span);
  return visits_twice(geometry, 0, 0, seen);
}

}  // namespace tensel
