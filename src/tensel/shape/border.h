// What lies beyond the ends of a dimension, for padding and rolling.
#pragma once

#include <cstdint>

#include "tensel/core/macros.h"

namespace tensel {

enum Border : uint8_t { kConstant, kReflect, kReplicate, kCircular };

/// The position in [0, size) that stands for `position`, which is at most one reflection or turn
/// away. -1 stands for the constant.
TENSEL_HOST_DEVICE constexpr int64_t position_inside(int64_t position, int64_t size,
                                                     Border border) {
  if (0 <= position && position < size) return position;
  switch (border) {
    case kReflect: return position < 0 ? -position : size - 2 - (position - size);
    case kReplicate: return position < 0 ? 0 : size - 1;
    case kCircular: return position < 0 ? position + size : position - size;
    default: return -1;
  }
}

}  // namespace tensel
