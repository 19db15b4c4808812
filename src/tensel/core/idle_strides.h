#pragma once

#include <cstdint>

namespace tensel {

/// A stride that is never stepped, as along a dimension of size 1, is not bounded by the storage.
/// Views keep it below this, so that kernels can scale any stride to bytes and tiles.
inline constexpr int64_t kLargestIdleStride = int64_t{1} << 48;

}  // namespace tensel
