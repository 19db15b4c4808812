#include "tensel/cpu/filter_table.h"

#include <cmath>

#include "tensel/cpu/convert.h"
#include "tensel/cpu/filter_positions.h"

namespace tensel::cpu {
namespace {

/// Appends taps to a table. Those beyond the border fall on it.
struct TapWriter {
  void add(int64_t input, double weight) {
    input = std::clamp<int64_t>(input, 0, inputs - 1);
    if (count > start && indices[count - 1] == input) {
      weights[count - 1] += weight;
    } else {
      indices[count] = input;
      weights[count++] = weight;
    }
  }

  int64_t inputs;
  int64_t* indices;
  double* weights;
  int64_t start = 0;  ///< The current output's first tap.
  int64_t count = 0;
};

template <class T>
TENSEL_ALWAYS_INLINE T filter_at(Filter filter, T distance) {
  const T x = std::abs(distance);
  if (filter.kind == Filter::Linear) return std::max<T>(1 - x, 0);
  const T a = filter.antialiased ? -0.5 : -0.75;  // Keys's cubic.
  if (x < 1) return ((a + 2) * x - (a + 3)) * x * x + 1;
  return x < 2 ? ((a * x - 5 * a) * x + 8 * a) * x - 4 * a : 0;
}

int64_t radius_of(Filter filter) { return filter.kind == Filter::Cubic ? 2 : 1; }

template <class T>
void add_interpolating(TapWriter& taps, Filter filter, T ratio, int64_t o) {
  const auto [left, fraction] = locate(filter, ratio, taps.inputs, o);
  if (filter.kind == Filter::Linear) {
    taps.add(left, 1 - fraction);
    return taps.add(left + 1, fraction);
  }
  for (int64_t i = -1; i <= 2; ++i) {
    taps.add(left + i, filter_at(filter, static_cast<T>(i) - fraction));
  }
}

template <class T>
void add_antialiasing(TapWriter& taps, Filter filter, T ratio, int64_t o, int64_t most_taps) {
  const T stretch = std::max<T>(ratio, 1);
  const T support = static_cast<T>(radius_of(filter)) * stretch;
  const T centre = ratio * (static_cast<T>(o) + T{0.5});
  const int64_t first = floor_within(centre - support + T{0.5}, 0, taps.inputs - 1);
  const int64_t end =
      floor_within(centre + support + T{0.5}, first + 1, std::min(taps.inputs, first + most_taps));
  double total = 0;
  for (int64_t i = first; i < end; ++i) {
    const T weight = filter_at(filter, (static_cast<T>(i) - centre + T{0.5}) * (1 / stretch));
    taps.add(i, weight);
    total += weight;
  }
  for (int64_t t = taps.start; total != 0 && t < taps.count; ++t) taps.weights[t] /= total;
}

void add_box(TapWriter& taps, int64_t outputs, int64_t o) {
  const auto [first, end] = BoxWalk(taps.inputs, outputs, o).next();
  for (int64_t i = first; i < end; ++i) taps.add(i, 1 / static_cast<double>(end - first));
}

/// Keeps as many bits after the point as an int16 has room for, and returns their number.
int round_to_fixed_point(double* weights, int64_t count) {
  const double largest = *std::max_element(weights, weights + count);
  int bits = 1;
  while (bits < 22 && largest * (2 << bits) + 0.5 < 0x1p15) ++bits;
  for (int64_t t = 0; t < count; ++t) weights[t] = std::round(weights[t] * (1 << bits));
  return bits;
}

}  // namespace

FilterTable::FilterTable(Filter filter, ScalarType dtype, int64_t inputs, int64_t outputs,
                         std::optional<double> scale)
    : weight_dtype(dtype == kByte ? kShort : math_dtype(dtype)) {
  const auto ratio = source_ratio<double>(inputs, outputs, scale, filter.align_corners);
  const auto narrow_ratio = source_ratio<float>(inputs, outputs, scale, filter.align_corners);
  const double stretch =
      filter.antialiased || filter.kind == Filter::Box ? std::max(ratio, 1.0) : 1;
  const int64_t room =
      floor_within(2 * std::ceil(stretch * static_cast<double>(radius_of(filter))) + 1, 1, inputs);
  const int64_t capacity = checked_mul(room, outputs);
  starts = static_cast<int64_t*>(
      memory_.reserve(checked_mul(checked_add(capacity, 1), 4 * sizeof(int64_t))));
  indices = starts + outputs + 1;
  TapWriter taps{inputs, indices, reinterpret_cast<double*>(indices + capacity)};

  const bool is_narrow = math_dtype(dtype) == kFloat;
  const bool interpolates_floats =
      !filter.antialiased && dtype != kByte && filter.kind == Filter::Cubic;
  for (int64_t o = 0; o < outputs; ++o) {
    starts[o] = taps.start = taps.count;
    if (inputs == outputs && (ratio == 1 || !interpolates_floats)) {
      taps.add(o, 1);
    } else if (filter.kind == Filter::Box) {
      add_box(taps, outputs, o);
    } else if (filter.antialiased) {
      is_narrow ? add_antialiasing(taps, filter, narrow_ratio, o, room)
                : add_antialiasing(taps, filter, ratio, o, room);
    } else {
      is_narrow ? add_interpolating(taps, filter, narrow_ratio, o)
                : add_interpolating(taps, filter, ratio, o);
    }
    most_taps = std::max(most_taps, taps.count - taps.start);
  }
  starts[outputs] = taps.count;
  if (dtype == kByte) fraction_bits = round_to_fixed_point(taps.weights, taps.count);
  weights = taps.weights + capacity;
  convert_loop(weight_dtype, kDouble)(weights, taps.weights, taps.count);
}

}  // namespace tensel::cpu
