#pragma once

#include "tensel/runtime/formula.h"

namespace tensel::cpu {

/// Loops that add bool or uint8 elements to int64 totals. A column has at most 256 rows.
Fold byte_sums(ScalarType dtype);

}  // namespace tensel::cpu
