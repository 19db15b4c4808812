// Combines shifted lines element by element: the inner loop of filters, pooling and resampling.
#pragma once

#include <cstdint>

#include "tensel/core/dtype.h"

namespace tensel::cpu {

/// Output line o has taps [starts[o], starts[o + 1]), at least one. Tap t is the line that begins
/// `(indices[t] - origin) * step` elements into `in`. Output lines are adjacent.
struct Taps {
  void* out;
  const void* in;
  int64_t length;  ///< Of every line.
  int64_t outputs;
  const int64_t* starts;
  const int64_t* indices;
  int64_t origin = 0;
  int64_t step = 1;
};

// These take float or double.

/// `initial` plus each tap times its weight. With `as_bytes` the sum is then floored and clamped to
/// [0, 255].
void weigh_taps(ScalarType dtype, const Taps& taps, const void* weights, double initial,
                bool as_bytes = false);

// These take int64 too.

void sum_taps(ScalarType dtype, const Taps& taps);
/// NaN wins.
void max_taps(ScalarType dtype, const Taps& taps);

}  // namespace tensel::cpu
