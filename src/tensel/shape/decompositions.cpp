#include "tensel/ops/kernels/decompositions.h"

#include "tensel/shape/matrices.h"

namespace tensel::shape {

std::array<Spec, 2> linalg_qr_shape(const TensorBase& A, std::string_view mode) {
  check_matrices("A", A);
  const int64_t inner = mode == "complete" ? A.size(-2) : std::min(A.size(-2), A.size(-1));
  return {mode == "r" ? Spec({0}, A.dtype())
                      : column_major_spec(batch_sizes(A), A.size(-2), inner, A.dtype()),
          column_major_spec(batch_sizes(A), inner, A.size(-1), A.dtype())};
}

Spec singular_values_shape(const TensorBase& A) {
  check_matrices("A", A);
  return vectors_spec(batch_sizes(A), std::min(A.size(-2), A.size(-1)), A.dtype());
}

std::array<Spec, 3> linalg_svd_shape(const TensorBase& A, bool full_matrices,
                                     std::optional<std::string_view> /*driver*/) {
  const Spec values = singular_values_shape(A);
  const int64_t m = A.size(-2);
  const int64_t n = A.size(-1);
  return {column_major_spec(batch_sizes(A), m, full_matrices ? m : std::min(m, n), A.dtype()),
          values,
          column_major_spec(batch_sizes(A), full_matrices ? n : std::min(m, n), n, A.dtype())};
}

Spec symmetric_eigenvalues_shape(const TensorBase& A, std::string_view /*UPLO*/) {
  check_square("self", A);
  return {batch_sizes(A, 1), A.dtype()};
}

std::array<Spec, 2> linalg_eigh_shape(const TensorBase& self, std::string_view UPLO) {
  return {symmetric_eigenvalues_shape(self, UPLO),
          column_major_spec(batch_sizes(self), self.size(-1), self.size(-1), self.dtype())};
}

std::array<Spec, 3> least_squares_shape(const TensorBase& A, const TensorBase& B, double /*rcond*/,
                                        std::string_view driver) {
  TENSEL_CHECK(A.dim() == B.dim() && A.size(-2) == B.size(-2),
               "self and b must have as many dimensions and rows, but have sizes ", A.sizes(),
               " and ", B.sizes());
  const DimVector batch = broadcast_shapes(batch_sizes(A), batch_sizes(B));
  const bool uses_svd = driver == "gelsd" || driver == "gelss";
  return {column_major_spec(batch, A.size(-1), B.size(-1), A.dtype()), Spec(batch, kLong),
          uses_svd ? vectors_spec(batch, std::min(A.size(-2), A.size(-1)), A.dtype())
                   : Spec({0}, A.dtype())};
}

}  // namespace tensel::shape
