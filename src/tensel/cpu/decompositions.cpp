#include "tensel/ops/kernels/decompositions.h"

#include <cstring>

#include "tensel/cpu/factorisations.h"

namespace tensel::cpu {
namespace {

constexpr SmallSizes kSmallForQr = {7, 24};
constexpr SmallSizes kSmallForJacobi = {5, 16};

/// Whether rotations are faster than LAPACK's dividing and conquering.
bool suits_rotations(const Matrices& a, bool vectors) {
  return std::min(a.rows, a.columns) <= (vectors ? 180 : 300);
}

/// For a dense result.
void clear(const TensorBase& result) {
  if (result.numel() > 0) std::memset(result.data_ptr(), 0, result.nbytes());
}

/// An empty matrix's orthogonal factor, which is square or empty.
void set_identity(const TensorBase& result) {
  if (result.numel() == 0) return;
  clear(result);
  const Matrices square(result);
  visit_float_or_double(square.dtype, [&]<class T>() {
    for (int64_t index = 0; index < square.count; ++index) {
      for (int64_t i = 0; i < square.rows; ++i) square.at<T>(index)[i * (square.rows + 1)] = 1;
    }
  });
}

void svd(const Matrices& a, const Matrices* u, const Matrices& s, const Matrices* vh) {
  if (kSmallForJacobi.include(a)) return direct::svd(a, u, s, vh);
  (suits_rotations(a, u != nullptr) ? blocked::svd : lapack::svd)(a, u, s, vh);
}

void eigh(const TensorBase& A, std::string_view triangle, const TensorBase& values,
          const Matrices* vectors) {
  Matrices a(A);
  if (triangle == "U" || triangle == "u") a.transpose();
  if (kSmallForJacobi.include(a)) return direct::eigh(a, Matrices(values, 1), vectors);
  (suits_rotations(a, vectors != nullptr) ? blocked::eigh : lapack::eigh)(a, Matrices(values, 1),
                                                                          vectors);
}

}  // namespace

void linalg_qr(const TensorBase& Q_out, const TensorBase& R_out, const TensorBase& A,
               std::string_view mode) {
  if (A.numel() == 0) return set_identity(Q_out);
  const Matrices a(A);
  Matrices q(mode == "r" ? R_out : Q_out);
  if (mode == "r") q.columns = 0;
  (kSmallForQr.include(a) ? direct::qr : blocked::qr)(a, q, Matrices(R_out));
}

void linalg_svd(const TensorBase& U_out, const TensorBase& S_out, const TensorBase& Vh_out,
                const TensorBase& A, bool /*full_matrices*/,
                std::optional<std::string_view> /*driver*/) {
  if (A.numel() == 0) {
    set_identity(U_out);
    set_identity(Vh_out);
    return;
  }
  const Matrices u(U_out);
  const Matrices vh(Vh_out);
  svd(Matrices(A), &u, Matrices(S_out, 1), &vh);
}

void singular_values(const TensorBase& result, const TensorBase& A) {
  Matrices tall(A);
  if (tall.rows < tall.columns) tall.transpose();
  svd(tall, nullptr, Matrices(result, 1), nullptr);
}

void linalg_eigh(const TensorBase& eigenvalues_out, const TensorBase& eigenvectors_out,
                 const TensorBase& self, std::string_view UPLO) {
  const Matrices vectors(eigenvectors_out);
  eigh(self, UPLO, eigenvalues_out, &vectors);
}

void symmetric_eigenvalues(const TensorBase& result, const TensorBase& A, std::string_view UPLO) {
  eigh(A, UPLO, result, nullptr);
}

void least_squares(const TensorBase& solution_out, const TensorBase& rank_out,
                   const TensorBase& singular_values_out, const TensorBase& A, const TensorBase& B,
                   double rcond, std::string_view driver) {
  if (A.numel() == 0) {
    clear(solution_out);
    clear(rank_out);
    return;
  }
  using enum lapack::LeastSquares;
  const auto method = driver == "gels" ? Qr : (driver == "gelsy" ? PivotedQr : Svd);
  lapack::least_squares(method, Matrices(A, rank_out.sizes()), Matrices(B, rank_out.sizes()), rcond,
                        Matrices(solution_out), rank_out.data_ptr<int64_t>(),
                        Matrices(singular_values_out, 1));
}

}  // namespace tensel::cpu
