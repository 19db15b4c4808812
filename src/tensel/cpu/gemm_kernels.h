// What gemm's drivers need from an instruction set.
#pragma once

#include <cstdint>

#include "tensel/cpu/gemm.h"

namespace tensel::cpu {

/// c = alpha * (a @ b) + beta * addend, where the addend's data may be null.
struct Product {
  GemmShape shape;
  Scalar alpha;
  Matrix a;
  Matrix b;
  Scalar beta;
  Matrix addend;
  Matrix c;

  /// The same product, with every matrix transposed.
  Product transposed() const {
    const GemmShape swapped{shape.batches, shape.n, shape.m, shape.k};
    return {swapped,       alpha, b.transposed(), a.transposed(), beta, addend.transposed(),
            c.transposed()};
  }
};

/// The part of `matrix` that starts at an element, for elements of `width` bytes.
inline Matrix part_of(Matrix matrix, int64_t width, int64_t batch, int64_t row, int64_t column) {
  if (matrix.data == nullptr) return matrix;
  const int64_t offset =
      batch * matrix.batch_stride + row * matrix.row_stride + column * matrix.column_stride;
  matrix.data = static_cast<char*>(matrix.data) + offset * width;
  return matrix;
}

/// The dtype that sums are kept in: float, double, int32 or int64.
constexpr ScalarType accumulator_dtype(ScalarType dtype) {
  return is_floating(dtype) ? math_dtype(dtype) : promote_types(dtype, kInt);
}

/// The rows of an outer-product tile, and the columns of a dot-product tile.
inline constexpr int64_t kTileRows = 6;
inline constexpr int64_t kDotColumns = 4;

/// Serial kernels for one accumulator dtype. All write contiguous rows of `c`, and read contiguous
/// rows of the addend. Within a kernel every element is summed in the same order.
struct GemmKernels {
  int64_t lanes;
  int64_t panel_columns;
  /// The most columns that `small` takes.
  int64_t small_columns;

  /// Whole batches of short rows, with any `a` and `b` up to kSmallDepth deep.
  void (*small)(const Product& product);
  /// One batch as a sum of outer products. `b` is panels of contiguous rows, `panel_stride`
  /// elements apart and padded to whole vectors. The addend may repeat a column.
  void (*outer)(const Product& product, int64_t panel_stride);
  /// One batch as dot products of contiguous rows of `a` and columns of `b`, a vector deep or more.
  void (*dot)(const Product& product);
  /// Like `dot`, for a single element.
  void (*single_dot)(const Product& product);
  /// Cuts contiguous rows into adjacent panels for `outer`.
  void (*pack_panels)(void* panels, const Matrix& source, int64_t rows, int64_t columns);
};

inline constexpr int64_t kSmallDepth = 16;

const GemmKernels& gemm_kernels(ScalarType accumulator);

}  // namespace tensel::cpu
