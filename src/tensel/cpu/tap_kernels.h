// Combines shifted lines element by element: the inner loop of filters, pooling and resampling.
#pragma once

#include <cstdint>
#include <optional>

#include "tensel/core/scalar.h"

namespace tensel::cpu {

/// Output line o has taps [starts[o], starts[o + 1]). Tap t is the line that begins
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
  /// If given, every output has the taps of the first, each this many elements further on.
  std::optional<int64_t> advance = std::nullopt;
};

/// For lines of uint8. Each weighted sum is rounded and clamped.
void weigh_byte_taps(const Taps& taps, const int16_t* weights, int fraction_bits);

// These take float or double.

/// The sum of each tap times its weight. The taps do not advance.
void weigh_taps(ScalarType dtype, const Taps& taps, const void* weights);

/// The same for adjacent lines of at most four elements, where the first `pairs` outputs each have
/// two neighbours for taps.
void weigh_short_taps(ScalarType dtype, const Taps& taps, int64_t pairs, const void* weights);

/// weigh_taps with a weight for each element of tap t, from line `numbers[t]` of `weights`, added
/// to the line `initial`. The taps advance, and have no origin or step.
void weigh_taps_by_element(ScalarType dtype, const Taps& taps, const void* weights,
                           const int64_t* numbers, const void* initial);

/// Several filters of the same taps. Filter f has a row of `weights`, one of `biases` unless that
/// is null, and an output line that begins `f * spacing` elements into `out`.
struct FilterBank {
  int64_t count;
  const void* weights;
  const void* biases;
  int64_t spacing;
};
/// For the one output of `taps`.
void apply_filters(ScalarType dtype, const Taps& taps, const FilterBank& filters);

// These take int64 too.

/// A floating sum is then divided by `divisor`.
void sum_taps(ScalarType dtype, const Taps& taps, double divisor = 1);
/// NaN wins.
void max_taps(ScalarType dtype, const Taps& taps);
/// Also says which tap is the first of the largest, or the last NaN, in lines like the output's.
/// Where none is above `floor`, that is the result and the winner is -1.
void argmax_taps(ScalarType dtype, const Taps& taps, const Scalar& floor, void* winners);

}  // namespace tensel::cpu
