// Householder's reflections, for float or double.
#pragma once

#include "tensel/cpu/matrix_kernels.h"

namespace tensel::cpu {

/// A series of reflections I - tau v v^T. Each v has zeros, then a 1 that is one place further on
/// than the last one's, and then its tail.
template <class T>
class Reflectors {
 public:
  /// For vectors of `length`, of which the first `offset` elements are left alone.
  Reflectors(int64_t count, int64_t length, int64_t offset = 0);

  /// Makes reflection k, which clears the tail of `x`, and returns the value that it leaves.
  T make(int64_t k, const T* x, int64_t stride = 1);

  /// Replaces columns with the R of their QR, above the diagonal and on it.
  void triangulate(const Slab<T>& columns);
  /// Multiplies columns by the product of the reflections, which is faster if they are the
  /// identity's.
  void multiply(const Slab<T>& columns, bool are_identity = false) const;

  /// Applies reflection k to each line.
  void reflect(int64_t k, const Slab<T>& lines) const {
    kernels_.reflect(lines.from(0, start_of(k)), vectors_[k] + start_of(k), taus_[k]);
  }
  /// The first element of the vector in which reflection k has its 1.
  int64_t start_of(int64_t k) const { return (k + offset_) & -kernels_.lanes; }
  const T* vector(int64_t k) const { return vectors_[k]; }
  T tau(int64_t k) const { return taus_[k]; }

 private:
  int64_t block_size(int64_t columns) const;
  void reflect_block(int64_t first, int64_t count, bool in_order, const Slab<T>& columns) const;

  const MatrixKernels<T>& kernels_;
  OwnSlab<T> vectors_;
  Scratch<T> taus_;
  int64_t offset_;
};

}  // namespace tensel::cpu
