// Windows that slide over images, as convolutions and pooling have them.
#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "tensel/shape/spec.h"

namespace tensel {

struct Span {
  int64_t first;
  int64_t last;  ///< Just past the end.

  int64_t size() const { return last - first; }
  bool operator==(const Span&) const = default;
};

/// Along one axis, tap t of output o reads input o * stride + t * dilation - padding.
struct Axis {
  int64_t input = 1;
  int64_t output = 1;
  int64_t taps = 1;
  int64_t stride = 1;
  int64_t padding = 0;
  int64_t dilation = 1;

  int64_t position(int64_t o, int64_t tap) const { return o * stride + tap * dilation - padding; }
  /// The outputs in `among` for which a tap falls inside the input. May be empty.
  Span inside(int64_t tap, Span among) const {
    const int64_t start = position(0, tap);
    const auto steps = [&](int64_t distance) {
      return stride == 1 || distance <= 0 ? distance : ceil_div(distance, stride);
    };
    const int64_t first = std::clamp(steps(-start), among.first, among.last);
    return {first, std::clamp(steps(input - start), first, among.last)};
  }
  Span inside(int64_t tap) const { return inside(tap, {0, output}); }
  /// The taps of output `o` that fall inside the input.
  Span taps_inside(int64_t o) const {
    return Axis{input, taps, output, dilation, padding, stride}.inside(o, {0, taps});
  }
  /// The stride between neighbouring reads inside an input whose own stride is given.
  int64_t step(int64_t input_stride) const { return stride < input ? stride * input_stride : 0; }

  /// Whether each output reads only the input at its own position.
  bool is_identity() const { return taps == 1 && stride == 1 && padding == 0 && input == output; }

  /// The distance from the first tap to just past the last. Refuses absurd values.
  int64_t reach() const;
  /// Sets `output` to the number of windows, given the padding after the input too. With
  /// `ceil_mode` the last one may overhang. Refuses an input that holds none.
  void count_outputs(int64_t padding_after, bool ceil_mode = false);
};

/// A window over one dimension has rank 1 and a trivial `y`.
struct Window {
  using Packed = std::array<int64_t, 13>;

  /// As an argument of an internal operator.
  Packed packed() const { return std::bit_cast<Packed>(*this); }
  static Window unpack(IntList values) {
    Packed packed;
    std::copy_n(values.begin(), packed.size(), packed.begin());
    return std::bit_cast<Window>(packed);
  }

  /// Checks an [N, C, ...] or [C, ...] input and the lists, which have one value or one per axis.
  /// The outputs remain to be counted.
  static Window over(const TensorBase& input, int64_t rank, IntList kernel_size, IntList stride,
                     IntList padding, IntList dilation);

  Axis& axis(int64_t d) { return d + 1 < rank ? y : x; }
  int64_t taps() const { return y.taps * x.taps; }
  /// The sizes of `input` with these channels and the window's outputs.
  DimVector result_sizes(const TensorBase& input, int64_t channels) const;

  int64_t rank;
  Axis y;
  Axis x;
};

/// The value for axis `d` from a list of one or of `rank`, which must be at least `least`.
int64_t per_axis(const char* name, IntList values, int64_t d, int64_t rank, int64_t least);

/// The number of channels of an input to a window of `rank`.
inline int64_t channels_of(const TensorBase& input, int64_t rank) { return input.size(-1 - rank); }

}  // namespace tensel
