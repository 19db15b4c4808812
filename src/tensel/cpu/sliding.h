// Slides a window over images, a cache-sized tile at a time.
//
// A tile's input is copied with its padding, and split by the stride's phases, so that each tap of
// the window reads one contiguous line for the whole tile. The line runs on through the ends of
// rows and planes; what is computed there is dropped. Layout and dtype matter only to the copies.
#pragma once

#include "tensel/cpu/images.h"
#include "tensel/cpu/tap_kernels.h"
#include "tensel/shape/window.h"

namespace tensel::cpu {

/// Outputs for some groups of channels, as planes of `pitch`-long rows, `plane_size` apart.
struct SlidingTile {
  /// Gives the first group's first output plane. It has the window's taps for each input channel of
  /// the group, in row-major order. Input planes are `plane_size` apart too.
  Taps taps;
  Span groups;
  Span rows;
  Span columns;
  int64_t pitch;
  int64_t plane_size;
};

/// Each of `groups` makes its share of the output's channels from its share of the input's.
/// `kernel` works in `dtype`, where padding is `fill`, and may run on several threads at once.
void slide(const Images& output, const Images& input, const Window& window, int64_t groups,
           ScalarType dtype, const Scalar& fill, FunctionRef<void(const SlidingTile&)> kernel);

/// Neighbouring pixels of the output for which the same taps fall inside the input.
struct PixelRun {
  Taps taps;                   ///< A line is the channels of a pixel.
  const int64_t* tap_numbers;  ///< Of each of those taps in the window, row by row.
  int64_t row;
  int64_t column;
};

/// Whether pixels are lines of float or double already, so that slide_over_pixels() can do without
/// copies.
bool has_long_pixels(const Images& output, const Images& input);
void slide_over_pixels(const Images& output, const Images& input, const Window& window,
                       FunctionRef<void(const PixelRun&)> kernel);

}  // namespace tensel::cpu
