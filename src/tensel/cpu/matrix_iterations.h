// Diagonalises tridiagonal and bidiagonal matrices by the implicit QR method.
#pragma once

#include "tensel/core/function_ref.h"
#include "tensel/cpu/matrix_kernels.h"

namespace tensel::cpu {

/// Elements whose largest magnitude is near 1, and whose own precision is `epsilon`.
struct NarrowBand {
  double* diagonal;
  double* beside;  ///< Element i is in row i and column i + 1.
  int64_t size;
  double epsilon;
};

/// Receives `count` rotations, the first of columns `first` and `first + 1`.
using Turn = FunctionRef<void(int64_t first, int64_t count, const Rotation* rotations)>;

// These leave the values on the diagonal in no order, and return whether they converged.

/// For a symmetric matrix. The rotations turn the identity into its eigenvectors.
bool diagonalise_symmetric(const NarrowBand& band, Turn vectors);
/// For an upper bidiagonal matrix. The rotations give U and V; values may be negative.
bool diagonalise_upper(const NarrowBand& band, Turn left, Turn right);

}  // namespace tensel::cpu
