// Resizes images with a separable filter.
#pragma once

#include <optional>

#include "tensel/core/tensor_base.h"

namespace tensel::cpu {

struct Filter {
  enum Kind : uint8_t { Box, Linear, Cubic };

  Kind kind;
  bool antialiased = false;
  bool align_corners = false;
};

/// `input` is floating or uint8, and `result` is contiguous or has its channels innermost.
void resample(const TensorBase& result, const TensorBase& input, Filter filter,
              std::optional<double> y_scale, std::optional<double> x_scale);

/// The distance in the input from one output to the next.
template <class T>
T source_ratio(int64_t inputs, int64_t outputs, std::optional<double> scale, bool align_corners) {
  if (align_corners)
    return outputs > 1 ? static_cast<T>(inputs - 1) / static_cast<T>(outputs - 1) : 0;
  // The limit keeps every position finite.
  if (scale && *scale > 0) return static_cast<T>(*scale > 0x1p-60 ? 1 / *scale : 0x1p60);
  return static_cast<T>(inputs) / static_cast<T>(outputs);
}

}  // namespace tensel::cpu
