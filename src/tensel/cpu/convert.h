// Conversion of contiguous elements from one dtype to another.
#pragma once

#include <cstdint>

#include "tensel/core/dtype.h"

namespace tensel::cpu {

/// Converts `count` elements. The ranges need no alignment, and must not overlap.
using ConvertLoop = void (*)(void* target, const void* source, int64_t count);

/// A loop that gives what convert() gives, NaN payloads aside. Any nonzero byte is a true bool.
/// Equal dtypes copy bytes.
ConvertLoop convert_loop(ScalarType to, ScalarType from);

}  // namespace tensel::cpu
