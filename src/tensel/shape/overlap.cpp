#include "tensel/shape/overlap.h"

#include <algorithm>
#include <vector>

#include "tensel/core/function_ref.h"

namespace tensel {
namespace {

/// Whether `test` holds for the offset of some element, for layouts that strides do not settle.
bool any_offset(const Geometry& geometry, FunctionRef<bool(int64_t)> test, int64_t dim = 0,
                int64_t offset = 0) {
  if (dim == geometry.dim()) return test(offset);
  for (int64_t i = 0; i < geometry.size(dim); ++i) {
    if (any_offset(geometry, test, dim + 1, offset + i * geometry.stride(dim))) return true;
  }
  return false;
}

}  // namespace

bool share_a_byte(const TensorImpl& a, const TensorImpl& b) {
  if (a.numel() == 0 || b.numel() == 0) return false;
  // In bytes from where a's storage starts, as an offset may lie past its present end.
  const auto shift = static_cast<int64_t>(reinterpret_cast<uintptr_t>(b.storage().data()) -
                                          reinterpret_cast<uintptr_t>(a.storage().data()));
  const auto a_end = static_cast<int64_t>(a.needed_bytes());
  const auto b_end = checked_add(shift, static_cast<int64_t>(b.needed_bytes()));
  const int64_t a_first = a.offset() * a.element_size();
  const int64_t b_first = shift + b.offset() * b.element_size();
  if (a_end <= b_first || b_end <= a_first) return false;
  std::vector<bool> is_taken(a.extent());
  any_offset(a, [&](int64_t offset) {
    is_taken[offset] = true;
    return false;
  });
  return any_offset(b, [&](int64_t offset) {
    const int64_t first = b_first - a_first + offset * b.element_size();
    const int64_t end = std::min(first + b.element_size(), a_end - a_first);
    for (int64_t byte = std::max<int64_t>(first, 0); byte < end; ++byte) {
      if (is_taken[byte / a.element_size()]) return true;
    }
    return false;
  });
}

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
  return any_offset(geometry, [&](int64_t offset) {
    const bool again = seen[offset];
    seen[offset] = true;
    return again;
  });
}

}  // namespace tensel
