// LU, Cholesky and triangular solves of large matrices.
#include "tensel/cpu/lapack.h"

namespace tensel::cpu::lapack {

TENSEL_LAPACK(getrf, Size m, Size n, T* a, Size lda, int* pivots, int* info)
TENSEL_LAPACK(getrs, Text trans, Size n, Size nrhs, const T* a, Size lda, const int* pivots, T* b,
              Size ldb, int* info, size_t = 1)
TENSEL_LAPACK(potrf, Text uplo, Size n, T* a, Size lda, int* info, size_t = 1)
TENSEL_LAPACK(trsm, Text side, Text uplo, Text trans, Text diag, Size m, Size n, const T* alpha,
              const T* a, Size lda, T* b, Size ldb, size_t = 1, size_t = 1, size_t = 1, size_t = 1)

void solve(const System& system) {
  const Matrices& matrices = system.a;
  const int64_t n = matrices.rows;
  const int64_t columns = system.x.columns;
  visit_float_or_double(matrices.dtype, [&]<class T>() {
    const Scratch<T> a(n * n);
    const Scratch<int> pivots(n);
    const T one = 1;
    int info = 0;
    for (int64_t index = 0; index < matrices.count; ++index) {
      // A broadcast matrix is factorised once.
      if (index == 0 || matrices.at<T>(index) != matrices.at<T>(index - 1)) {
        copy_columns(a.data(), n, matrices, index);
        if (system.kind == Coefficients::General) getrf<T>(n, n, a.data(), n, pivots.data(), &info);
        if (info > 0) refuse_singular(matrices, index, info);
      }
      T* x = system.x.at<T>(index);
      if (system.b != nullptr) {
        copy_columns(x, n, *system.b, index);
      } else {
        std::fill_n(x, n * n, T{0});
        for (int64_t i = 0; i < n; ++i) x[i * (n + 1)] = 1;
      }
      if (system.kind == Coefficients::General) {
        getrs<T>("N", n, columns, a.data(), n, pivots.data(), x, n, &info);
        continue;
      }
      trsm<T>("L", system.kind == Coefficients::Upper ? "U" : "L", "N",
              system.unit_diagonal ? "U" : "N", n, columns, &one, a.data(), n, x, n);
      if (system.kind == Coefficients::Cholesky) {
        trsm<T>("L", "L", "T", "N", n, columns, &one, a.data(), n, x, n);
      }
    }
  });
}

void lu(const Matrices& a, LuVisitor visit) {
  visit_float_or_double(a.dtype, [&]<class T>() {
    const Scratch<T> factors(a.rows * a.columns);
    const Scratch<int> pivots(std::min(a.rows, a.columns));
    for (int64_t index = 0; index < a.count; ++index) {
      copy_columns(factors.data(), a.rows, a, index);
      int info = 0;
      getrf<T>(a.rows, a.columns, factors.data(), a.rows, pivots.data(), &info);
      visit(index, {factors.data(), 1, a.rows}, pivots.data());
    }
  });
}

void cholesky(const Matrices& a, bool upper, const Matrices& factor) {
  const int64_t n = a.rows;
  visit_float_or_double(a.dtype, [&]<class T>() {
    for (int64_t index = 0; index < a.count; ++index) {
      T* column = factor.at<T>(index);
      copy_columns(column, n, a, index);
      int info = 0;
      potrf<T>(upper ? "U" : "L", n, column, n, &info);
      for (int64_t j = 0; j < n; ++j, column += n) {
        // OpenBLAS lets NaN pass.
        if (j + 1 == info || std::isnan(column[j])) refuse_indefinite(a, index, j + 1);
        upper ? std::fill(column + j + 1, column + n, T{0}) : std::fill(column, column + j, T{0});
      }
    }
  });
}

}  // namespace tensel::cpu::lapack
