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

/// Outputs for some groups of channels, as planes of `pitch`-long rows, `spacing` apart.
struct SlidingTile {
  /// Gives the first group's first output plane. It has the window's taps for each input channel of
  /// the group, in row-major order. Input planes are `plane_size` apart.
  Taps taps;
  int64_t sample;
  Span groups;
  Span rows;
  Span columns;
  int64_t pitch;
  int64_t plane_size;
  int64_t spacing;  ///< Either plane_size or the length of the lines.
};

/// Each of `groups` makes its share of the output's channels from its share of the input's.
/// `kernel` works in `dtype`, where padding is `fill`, and may run on several threads at once.
void slide(const Images& output, const Images& input, const Window& window, int64_t groups,
           ScalarType dtype, const Scalar& fill, FunctionRef<void(const SlidingTile&)> kernel);

/// Neighbouring pixels of the output for which the same taps fall inside the input.
struct PixelRun {
  const Taps& taps;            ///< A line is the channels of a pixel.
  const int64_t* tap_numbers;  ///< Of each of those taps in the window, row by row.
  int64_t sample;
  int64_t row;
  int64_t column;
};

/// Whether the channels of each pixel are adjacent, and enough to fill vectors.
bool has_long_pixels(const Images& output, const Images& input);
/// Slides over as many channels as the output has. `kernel` works in `dtype`. Images of another
/// dtype, or without long pixels, are converted a band of rows at a time.
void slide_over_pixels(const Images& output, const Images& input, const Window& window,
                       ScalarType dtype, FunctionRef<void(const PixelRun&)> kernel);

}  // namespace tensel::cpu
