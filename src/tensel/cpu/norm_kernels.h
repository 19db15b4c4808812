// What the normalisation layers need from an instruction set.
#pragma once

#include "tensel/cpu/staging.h"

namespace tensel::cpu {

struct Moments {
  double count = 0;
  double mean = 0;
  double squares = 0;  ///< The sum of the squared deviations from the mean.

  double variance() const { return squares / count; }

  /// Takes in further elements, by Chan's rule.
  void merge(const Moments& other) {
    if (count == 0) {
      *this = other;
      return;
    }
    const double gap = other.mean - mean;
    const double share = other.count / (count + other.count);
    squares += other.squares + gap * gap * count * share;
    mean += gap * share;
    count += other.count;
  }
};

/// (x - mean) * scale + shift, with arrays of a math dtype.
struct Affine {
  const void* mean;
  const void* scale;
  const void* shift;
};

/// Serial kernels for blocks of one floating dtype. Their other arrays are of its math dtype.
struct NormKernels {
  /// Normalises each row, about its mean if `centred`. A weight or bias has one value per column,
  /// or is null.
  void (*normalize_rows)(const Block& block, const void* weight, const void* bias, double eps,
                         bool centred);
  Moments (*row_moments)(const void* row, int64_t count);
  /// Merges each column of the block's input into one of `moments`.
  void (*column_moments)(const Block& block, Moments* moments);
  void (*affine_by_row)(const Block& block, const Affine& affine);
  void (*affine_by_column)(const Block& block, const Affine& affine);
};

/// The current target's kernels for a floating `dtype`.
const NormKernels& norm_kernels(ScalarType dtype);

}  // namespace tensel::cpu
