// The transforms of Winograd's convolution, with a lane for each channel.
#pragma once

#include <cstdint>

#include "tensel/core/dtype.h"

namespace tensel::cpu {

inline constexpr int64_t kWinogradPoints = 16;

/// A matrix for each point of the transform, with a row for each tile or input channel.
struct PointMatrices {
  void* data;
  int64_t point_stride;
  int64_t row_stride;
};

/// Dense pixels of `channels` elements, which are whole vectors, under a grid of 2 x 2 tiles.
struct TileGrid {
  void* pixels;
  int64_t rows;
  int64_t columns;
  int64_t channels;
};

struct WinogradKernels {
  /// From [depth, 3, 3, filters] weights.
  void (*transform_filters)(const PointMatrices& target, const void* weights, int64_t depth,
                            int64_t filters);
  /// The pixels include a margin of one on every side.
  void (*transform_inputs)(const PointMatrices& target, const TileGrid& source);
  /// Adds the biases, and returns whether every result is finite.
  bool (*transform_outputs)(const TileGrid& target, const PointMatrices& source,
                            const void* biases);
};

/// The current target's kernels for float or double.
const WinogradKernels& winograd_kernels(ScalarType dtype);

}  // namespace tensel::cpu
