// What gemm's drivers need from an instruction set.
#pragma once

#include <cstdint>

#include "tensel/cpu/gemm.h"

namespace tensel::cpu {

/// c = alpha * (a @ b) + beta * addend, by reference: copying these would double a tiny product's
/// time.
struct ProductView {
  const GemmShape& shape;
  const Scalar& alpha;
  const Matrix& a;
  const Matrix& b;
  const Scalar& beta;
  const Matrix& addend;
  const Matrix& c;
};

struct Product {
  GemmShape shape;
  Scalar alpha;
  Matrix a;
  Matrix b;
  Scalar beta;
  Matrix addend;  ///< Absent if its data is null.
  Matrix c;

  ProductView view() const { return {shape, alpha, a, b, beta, addend, c}; }
  /// The same product, with every matrix transposed.
  Product transposed() const {
    const GemmShape swapped{shape.batches, shape.n, shape.m, shape.k};
    return {swapped,       alpha, b.transposed(), a.transposed(), beta, addend.transposed(),
            c.transposed()};
  }
};

/// The part of `matrix` that starts at an element, for elements of `width` bytes.
TENSEL_ALWAYS_INLINE Matrix part_of(const Matrix& matrix, int64_t width, int64_t batch, int64_t row,
                                    int64_t column) {
  const auto& [data, row_stride, column_stride, batch_stride] = matrix;
  const int64_t offset = batch * batch_stride + row * row_stride + column * column_stride;
  return {data == nullptr ? nullptr : static_cast<char*>(data) + offset * width, row_stride,
          column_stride, batch_stride};
}

/// Whether the outer kernel can read rows of `b` that are not padded. Its last vector then overlaps
/// the one before, whose results must not be added to.
inline bool reads_rows_in_place(const Product& product, int64_t lanes) {
  const int64_t n = product.shape.n;
  return (n & (lanes - 1)) == 0 || (n > lanes && product.addend.data != product.c.data);
}

/// The dtype that sums are kept in: float, double, int32 or int64.
constexpr ScalarType accumulator_dtype(ScalarType dtype) {
  return is_floating(dtype) ? math_dtype(dtype) : promote_types(dtype, kInt);
}

/// The rows of an outer-product tile, and the columns of a dot-product tile.
inline constexpr int64_t kTileRows = 6;
inline constexpr int64_t kDotColumns = 4;

/// Kernels for one batch, which read `b` once and in place.
struct FewRowKernels {
  /// For contiguous rows of `a` and columns of `b`, at least a vector deep.
  void (*dot)(const Product& product);
  /// For one row of `a`, and contiguous rows of `b`. Short ones are at most a vector long.
  void (*row_sum)(const Product& product, bool is_short);
  /// For two contiguous vectors, both of `b`'s dtype.
  void (*single_dot)(const ProductView& product);
};

/// Serial kernels on matrices of the accumulator's dtype. All write contiguous rows of `c`, and
/// read contiguous rows of the addend. Within a kernel every element is summed in the same order.
struct GemmKernels {
  int64_t lanes;
  int64_t panel_columns;
  /// The most columns that `small` takes.
  int64_t small_columns;

  /// Whole batches of short rows, with any `a` and `b` up to kSmallDepth deep.
  void (*small)(const ProductView& product);
  /// One batch as a sum of outer products. `b` is panels of contiguous rows, `panel_stride`
  /// elements apart and padded to whole vectors, or see reads_rows_in_place. The addend may repeat
  /// a column.
  void (*outer)(const Product& product, int64_t panel_stride);
  FewRowKernels plain;
  /// For a `b` that is still in the product's 16-bit float dtype. Null for other dtypes.
  FewRowKernels widening;
  /// Cuts contiguous rows into adjacent panels for `outer`.
  void (*pack_panels)(void* panels, const Matrix& source, int64_t rows, int64_t columns);
};

inline constexpr int64_t kSmallDepth = 32;

/// The current target's kernels for inputs of a numeric dtype.
const GemmKernels& gemm_kernels(ScalarType dtype);

}  // namespace tensel::cpu
