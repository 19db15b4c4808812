// The factorisations of float and double matrices. `direct` is for small matrices, and gives each
// vector lane one. `blocked` is for larger ones. `lapack` is for least squares and the largest SVDs
// and eigenvalues, on one thread. No matrix is empty, and results lie column by column.
#pragma once

#include "tensel/core/function_ref.h"
#include "tensel/core/linalg_error.h"
#include "tensel/cpu/gemm.h"
#include "tensel/cpu/matrices.h"

namespace tensel::cpu {

/// What the `a` of a system is: any matrix, one triangle, or the L of L L^T.
enum class Coefficients : uint8_t { General, Lower, Upper, Cholesky };

/// a x = b.
struct System {
  Coefficients kind;
  bool unit_diagonal;
  const Matrices& a;
  const Matrices* b;  ///< Null for the identity.
  const Matrices& x;
};

/// Receives one matrix's LU factors and its pivots, which count from 1. May run on any thread.
using LuVisitor = FunctionRef<void(int64_t index, const Matrix& factors, const int32_t* pivots)>;

namespace direct {
inline constexpr int64_t kMaxSize = 32;

void solve(const System& system);
void lu(const Matrices& a, LuVisitor visit);
void cholesky(const Matrices& a, bool upper, const Matrices& factor);
/// `q` may have no columns. The sizes of `q` and `r` say whether the result is complete.
void qr(const Matrices& a, const Matrices& q, const Matrices& r);
/// `u` and `vh` are both null or both given; their sizes say whether they are full.
void svd(const Matrices& a, const Matrices* u, const Matrices& s, const Matrices* vh);
/// Reads the lower triangle.
void eigh(const Matrices& a, const Matrices& values, const Matrices* vectors);
}  // namespace direct

namespace blocked {
void solve(const System& system);
void lu(const Matrices& a, LuVisitor visit);
void cholesky(const Matrices& a, bool upper, const Matrices& factor);
void qr(const Matrices& a, const Matrices& q, const Matrices& r);
void svd(const Matrices& a, const Matrices* u, const Matrices& s, const Matrices* vh);
void eigh(const Matrices& a, const Matrices& values, const Matrices* vectors);
}  // namespace blocked

namespace lapack {
void svd(const Matrices& a, const Matrices* u, const Matrices& s, const Matrices* vh);
void eigh(const Matrices& a, const Matrices& values, const Matrices* vectors);

enum class LeastSquares : uint8_t { Qr, PivotedQr, Svd };
/// Only the Svd method fills `s`.
void least_squares(LeastSquares method, const Matrices& a, const Matrices& b, double rcond,
                   const Matrices& x, int64_t* ranks, const Matrices& s);
}  // namespace lapack

/// The largest sizes at which `direct` is the faster form. A batch fills the other lanes for free.
struct SmallSizes {
  int64_t alone;
  int64_t in_a_batch;

  bool include(const Matrices& a) const {
    return std::max(a.rows, a.columns) <=
           (a.count < 4 ? alone : std::min(in_a_batch, direct::kMaxSize));
  }
};

/// Throws a LinAlgError about one matrix of a batch.
template <class... Parts>
[[noreturn]] void refuse_matrix(const Matrices& a, int64_t index, const Parts&... parts) {
  if (a.count == 1) TENSEL_FAIL_AS(LinAlgError, "the matrix ", parts...);
  TENSEL_FAIL_AS(LinAlgError, "matrix ", index, " of the batch ", parts...);
}

[[noreturn]] inline void refuse_singular(const Matrices& a, int64_t index, int64_t pivot) {
  refuse_matrix(a, index, "is singular: pivot ", pivot, " is zero");
}

[[noreturn]] inline void refuse_indefinite(const Matrices& a, int64_t index, int64_t order) {
  refuse_matrix(a, index, "is not positive-definite, from its leading minor of order ", order);
}

[[noreturn]] inline void refuse_unconverged(const Matrices& a, int64_t index) {
  refuse_matrix(a, index, "is too ill-conditioned for the iterations to converge");
}

[[noreturn]] inline void refuse_non_finite(const Matrices& a, int64_t index) {
  refuse_matrix(a, index, "has non-finite values");
}

}  // namespace tensel::cpu
