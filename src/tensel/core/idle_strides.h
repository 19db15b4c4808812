#pragma once

#include <cstdint>

namespace tensel {

/// A stride that is never stepped, as along a dimension of size 1, is not bounded by the storage.
/// Views keep it below this, so that kernels can scale any stride to bytes and tiles.
inline constexpr int64_t kLargestIdleStride = int64_t{1} << 48;

/// The stride along two dimensions at once. Only one that is never stepped can overflow.
inline int64_t diagonal_stride(int64_t first, int64_t second) {
  int64_t stride = 0;
  return __builtin_add_overflow(first, second, &stride) ? 1 : stride;
}

}  // namespace tensel
