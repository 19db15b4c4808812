#include "tensel/ops/kernels/linear_systems.h"

#include "tensel/shape/matrices.h"

namespace tensel::shape {
namespace {

/// X in A X = B or X A = B, where B holds matrices. X or its transpose lies column by column.
Spec unknown_matrices(const TensorBase& a, const TensorBase& b, bool left) {
  check_square("the coefficients", a);
  check_matrices("the right-hand side", b);
  TENSEL_CHECK(b.size(left ? -2 : -1) == a.size(-1), "sizes ", a.sizes(), " and ", b.sizes(),
               " do not fit the equation ", left ? "A X = B" : "X A = B");
  DimVector sizes = broadcast_shapes(batch_sizes(a), batch_sizes(b));
  if (left) return column_major_spec(sizes, b.size(-2), b.size(-1), a.dtype());
  sizes.append({b.size(-2), b.size(-1)});
  return {sizes, a.dtype()};
}

}  // namespace

Spec solution_shape(const TensorBase& A, const TensorBase& B, bool left) {
  check_square("A", A);
  if (!holds_vectors(B, A)) return unknown_matrices(A, B, left);
  TENSEL_CHECK(left, "left=false needs matrices in B, not vectors of size ", B.sizes());
  TENSEL_CHECK(B.size(-1) == A.size(-1), "sizes ", A.sizes(), " and ", B.sizes(),
               " do not fit the equation A X = B");
  return {batch_sizes(A, 1), A.dtype()};
}

Spec inversion_shape(const TensorBase& A) {
  check_square("A", A);
  return column_major_spec(batch_sizes(A), A.size(-1), A.size(-1), A.dtype());
}

Spec cholesky_factor_shape(const TensorBase& A, bool /*upper*/) { return inversion_shape(A); }

Spec linalg_solve_triangular_shape(const TensorBase& self, const TensorBase& B, bool /*upper*/,
                                   bool left, bool /*unitriangular*/) {
  return unknown_matrices(self, B, left);
}

Spec cholesky_solve_shape(const TensorBase& self, const TensorBase& input2, bool /*upper*/) {
  return unknown_matrices(input2, self, true);
}

std::array<Spec, 2> linalg_lu_factor_shape(const TensorBase& A, bool /*pivot*/) {
  check_matrices("A", A);
  return {column_major_spec(batch_sizes(A), A.size(-2), A.size(-1), A.dtype()),
          vectors_spec(batch_sizes(A), std::min(A.size(-2), A.size(-1)), kInt)};
}

Spec linalg_det_shape(const TensorBase& A) {
  check_square("A", A);
  return {batch_sizes(A), A.dtype()};
}

std::array<Spec, 2> linalg_slogdet_shape(const TensorBase& A) {
  return {linalg_det_shape(A), linalg_det_shape(A)};
}

}  // namespace tensel::shape
