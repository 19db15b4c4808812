// What the factorisations of larger matrices need from an instruction set.
#pragma once

#include <cstring>

#include "tensel/core/allocator.h"
#include "tensel/cpu/matrices.h"
#include "tensel/cpu/staging.h"
#include "tensel/runtime/parallel.h"

namespace tensel::cpu {

/// Contiguous lines of a matrix. MatrixKernels round `length` up to whole vectors.
template <class T>
struct Slab {
  T* data;
  int64_t stride;
  int64_t count;
  int64_t length;

  T* operator[](int64_t line) const { return data + line * stride; }
  /// Without the first `lines`, and the first `elements` of the others.
  Slab from(int64_t lines, int64_t elements) const {
    return {(*this)[lines] + elements, stride, count - lines, length - elements};
  }
  Slab first(int64_t lines, int64_t elements) const { return {data, stride, lines, elements}; }
  Matrix as_rows() const { return {data, stride, 1}; }
  Matrix as_columns() const { return {data, 1, stride}; }
};

/// Lines of zeros, with zeros after each up to the next multiple of kMostLanes.
template <class T>
class OwnSlab : private Scratch<T>, public Slab<T> {
 public:
  OwnSlab(int64_t lines, int64_t elements)
      : Scratch<T>(checked_mul(lines, stride_for(elements))),
        Slab<T>{Scratch<T>::data(), stride_for(elements), lines, elements} {
    std::memset(data, 0, static_cast<size_t>(lines * this->stride) * sizeof(T));
  }

  using Slab<T>::data;
  using Slab<T>::operator[];

 private:
  /// An odd multiple spreads the lines over the cache's sets.
  static int64_t stride_for(int64_t elements) {
    return (ceil_div(elements, kMostLanes) | 1) * kMostLanes;
  }
};

/// Turns neighbouring lines x and y into (cosine x + sine y) and (cosine y - sine x).
struct Rotation {
  double cosine;
  double sine;
};

template <class T>
struct MatrixKernels {
  int64_t lanes;

  T (*dot)(const T* x, const T* y, int64_t length);
  /// sum = the lines, each times its weight.
  void (*combine)(T* sum, const Slab<T>& lines, const T* weights);
  /// Takes x[i] * u from each line i, and y[i] * v too unless `v` is null.
  void (*subtract_outer)(const Slab<T>& lines, const T* u, const T* x, const T* v, const T* y);
  /// Applies I - tau v v^T to each line.
  void (*reflect)(const Slab<T>& lines, const T* v, T tau);
  /// Applies a rotation to lines 0 and 1, the next to lines 1 and 2, and so on.
  void (*rotate)(const Slab<T>& lines, const Rotation* rotations);

  /// Replaces rows with the solution for the lower triangle of `a`. Any stride may be negative.
  void (*substitute)(const Slab<T>& rows, const Matrix& a, bool unit_diagonal);
  /// LU with partial pivoting of at most kMostLanes columns, each followed by a vector of zeros.
  /// Pivots count from 0.
  void (*eliminate)(const Slab<T>& columns, int32_t* pivots);
};

/// The current target's kernels for float or double.
template <class T>
const MatrixKernels<T>& matrix_kernels();

template <class T>
Matrix matrix_at(const Matrices& matrices, int64_t index) {
  return {matrices.at<T>(index), matrices.row_stride, matrices.column_stride};
}

template <class T>
void copy_matrix(const Matrix& target, const Matrix& source, int64_t rows, int64_t columns) {
  convert_matrix(target, dtype_of<T>, source, dtype_of<T>, rows, columns);
}

/// The grain for a batch whose matrices each cost `work`. A few large ones are better shared among
/// threads one at a time.
inline int64_t batch_grain(int64_t count, double work) {
  if (work > 1e8 && count < available_threads()) return count;
  return grain_for(static_cast<int64_t>(std::min(work, 1e9)));
}

}  // namespace tensel::cpu
