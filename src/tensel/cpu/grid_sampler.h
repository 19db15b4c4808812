// What grid_sampler asks of an instruction set.
#pragma once

#include <cstdint>

namespace tensel::cpu {

enum class Interpolation : uint8_t { Linear, Nearest, Cubic };
enum class Padding : uint8_t { Zeros, Border, Reflection };

inline constexpr int64_t kPoints = 128;

/// Up to kPoints points in one sample. Axes are in the grid's order: x, y, z.
struct Sampling {
  Interpolation interpolation;
  Padding padding;
  bool align_corners;
  int64_t rank;
  int64_t sizes[3];
  int64_t strides[3];
  int64_t channels;
  int64_t channel_stride;
  bool by_pixel;  ///< Whether channels are adjacent, and enough to fill the lanes.
  int64_t out_stride;
  const void* input;
  const void* coordinates;  ///< kPoints for each axis, set up to a whole vector.
  void* out;                ///< Of the math dtype, with room for whole vectors.
  int64_t points;
};

}  // namespace tensel::cpu
