#include "tensel/ops/kernels/products.h"

#include <algorithm>

#include "tensel/cpu/gemm.h"
#include "tensel/runtime/parallel.h"
#include "tensel/shape/product_layout.h"

namespace tensel::cpu {
namespace {

TENSEL_ALWAYS_INLINE Matrix matrix_of(const TensorBase& tensor,
                                      const ProductLayout::Strides& strides) {
  return {tensor.data_ptr(), strides.row, strides.column, strides.batch};
}

/// The matrices of one call to gemm: a, b, the addend and c.
using Matrices = std::array<Matrix, 4>;

TENSEL_NOINLINE void multiply_outer_batches(const ProductLayout& layout, const Matrices& matrices,
                                            ScalarType dtype, const Scalar& beta,
                                            const Scalar& alpha) {
  const GemmShape shape{layout.batches, layout.m, layout.n, layout.k};
  const int64_t count = layout.outer.count();
  const int64_t work = shape.batches * shape.m * shape.n * (1 + std::min(shape.k, kGrainSize) / 8);
  // A few large products are better shared among threads one at a time.
  const bool few = count < int64_t{4} * available_threads() && work > 2 * kGrainSize;
  parallel_for(0, count, few ? count : grain_for(work), [&](int64_t first, int64_t last) {
    for (int64_t index = first; index < last; ++index) {
      const auto offsets = layout.outer.offsets(index);
      Matrices at = matrices;
      for (size_t i = 0; i < at.size(); ++i) {
        at[i].data = static_cast<char*>(at[i].data) + offsets[i] * element_size(dtype);
      }
      gemm(dtype, shape, alpha, at[0], at[1], beta, at[2], at[3]);
    }
  });
}

TENSEL_ALWAYS_INLINE void multiply(const TensorBase& result, const TensorBase& a,
                                   const TensorBase& b, bool transposes_b, const TensorBase& addend,
                                   const Scalar& beta, const Scalar& alpha) {
  const ProductLayout layout(result, a, b, addend, transposes_b);
  const Matrices matrices = {matrix_of(a, layout.a), matrix_of(b, layout.b),
                             matrix_of(addend.defined() ? addend : result, layout.addend),
                             matrix_of(result, layout.c)};
  if (layout.outer.count() > 1) {
    return multiply_outer_batches(layout, matrices, result.dtype(), beta, alpha);
  }
  gemm(result.dtype(), {layout.batches, layout.m, layout.n, layout.k}, alpha, matrices[0],
       matrices[1], beta, matrices[2], matrices[3]);
}

constexpr Scalar kZero = 0;
constexpr Scalar kOne = 1;

TENSEL_NOINLINE void multiply_batches(const TensorBase& result, const TensorBase& a,
                                      const TensorBase& b) {
  multiply(result, a, b, false, TensorBase(), kZero, kOne);
}

}  // namespace

void matmul(const TensorBase& result, const TensorBase& self, const TensorBase& other) {
  const TensorImpl& a = self.impl();
  const TensorImpl& b = other.impl();
  if (a.dim() > 2 || b.dim() > 2) return multiply_batches(result, self, other);
  // Working out a layout would be a quarter of a tiny product's time.
  const int64_t n = b.dim() == 2 ? b.size(1) : 1;
  const Matrix c{result.data_ptr(), n, 1};
  gemm(a.dtype(), {1, a.dim() == 2 ? a.size(0) : 1, n, b.size(0)}, kOne,
       {a.data(), a.dim() == 2 ? a.stride(0) : 0, a.stride(a.dim() - 1)},
       {b.data(), b.stride(0), b.dim() == 2 ? b.stride(1) : 1}, kZero, c, c);
}

void add_product(const TensorBase& result, const TensorBase& self, const TensorBase& mat,
                 const TensorBase& vec, const Scalar& beta, const Scalar& alpha) {
  multiply(result, mat, vec, false, self, beta, alpha);
}

void linear(const TensorBase& result, const TensorBase& input, const TensorBase& weight,
            const TensorBase& bias) {
  multiply(result, input, weight, true, bias, bias.defined() ? kOne : kZero, kOne);
}

}  // namespace tensel::cpu
