// Batched matrix products of any numeric dtype and any strides.
//
// Integers wrap. The 16-bit floats accumulate in float and round once. Large products use
// parallel_for, so they run serially inside one; no result depends on the thread count.
#pragma once

#include <cstdint>

#include "tensel/core/function_ref.h"
#include "tensel/core/scalar.h"

namespace tensel::cpu {

/// Strides count elements. An input's may be zero; none is negative.
struct Matrix {
  void* data = nullptr;
  int64_t row_stride = 0;
  int64_t column_stride = 0;
  int64_t batch_stride = 0;

  Matrix transposed() const { return {data, column_stride, row_stride, batch_stride}; }
};

/// Each batch multiplies [m, k] by [k, n]. Any size may be zero.
struct GemmShape {
  int64_t batches;
  int64_t m;
  int64_t n;
  int64_t k;
};

/// c = alpha * (a @ b) + beta * addend. The addend is `c` itself, or else like `a` and `b` does not
/// overlap `c`; a bias has a zero stride. A term whose factor is zero is not read.
void gemm(ScalarType dtype, const GemmShape& shape, const Scalar& alpha, const Matrix& a,
          const Matrix& b, const Scalar& beta, const Matrix& addend, const Matrix& c);

/// c = alpha * (a @ b) + beta * c.
inline void gemm(ScalarType dtype, const GemmShape& shape, const Scalar& alpha, const Matrix& a,
                 const Matrix& b, const Scalar& beta, const Matrix& c) {
  gemm(dtype, shape, alpha, a, b, beta, c, c);
}

/// c = a @ b.
inline void gemm(ScalarType dtype, const GemmShape& shape, const Matrix& a, const Matrix& b,
                 const Matrix& c) {
  gemm(dtype, shape, 1, a, b, 0, c, c);
}

/// A request for a cache-sized block of one batch's `b`. Element (first_row + r, first_column + c)
/// goes to data[r * row_stride + c], in the product's dtype.
struct PanelRequest {
  void* data;
  int64_t row_stride;
  int64_t batch;
  int64_t first_row;
  int64_t rows;
  int64_t first_column;
  int64_t columns;
};

/// May be called from several threads at once.
using PanelPacker = FunctionRef<void(const PanelRequest&)>;

/// For a `b` that never exists whole, such as the unfolded input of a convolution.
void gemm(ScalarType dtype, const GemmShape& shape, const Scalar& alpha, const Matrix& a,
          PanelPacker b, const Scalar& beta, const Matrix& addend, const Matrix& c);

}  // namespace tensel::cpu
