// Convolution as a matrix product whose left factor, a row for each window, is never formed: the
// kernel reaches into a padded copy of the input through a table of offsets. Lanes are filters, so
// small planes, strides and either layout cost nothing extra.
#pragma once

#include "tensel/cpu/images.h"

namespace tensel::cpu {

/// Whether the method applies and is likely to be fast.
bool suits_indirect(const Images& output, const Images& input, const Window& window,
                    int64_t groups);

void convolve_indirectly(const Images& output, const Images& input, const TensorBase& weight,
                         const TensorBase& bias, const Window& window, int64_t groups);

/// What the kernel is given. Every array of elements is of the math dtype.
struct WindowProduct {
  const void* pixels;
  const int64_t* corners;  ///< Of each window in `pixels`, and of kSpareWindows more.
  int64_t windows;
  const int64_t* offsets;  ///< From a corner to each term.
  int64_t depth;
  const void* panel;  ///< A row for each term, as wide as gemm's panels.
  int64_t filters;
  const void* initial;  ///< What the sums start from: themselves, or one row of biases.
  int64_t initial_stride;
  void* sums;  ///< A row for each corner, padded to whole vectors.
  int64_t sums_stride;
  bool is_exact;  ///< Whether the spare rows are missing. There are then more windows than those.
};

inline constexpr int64_t kSpareWindows = 7;

}  // namespace tensel::cpu
