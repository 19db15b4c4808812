// Least squares, and the SVD and eigenvalues of the largest matrices.
#include "tensel/cpu/lapack.h"

namespace tensel::cpu::lapack {

TENSEL_LAPACK(geqrf, Size m, Size n, T* a, Size lda, T* tau, T* work, Size lwork, int* info)
TENSEL_LAPACK(gesdd, Text jobz, Size m, Size n, T* a, Size lda, T* s, T* u, Size ldu, T* vt,
              Size ldvt, T* work, Size lwork, int* iwork, int* info, size_t = 1)
TENSEL_LAPACK(syevd, Text jobz, Text uplo, Size n, T* a, Size lda, T* w, T* work, Size lwork,
              int* iwork, Size liwork, int* info, size_t = 1, size_t = 1)
TENSEL_LAPACK(gels, Text trans, Size m, Size n, Size nrhs, T* a, Size lda, T* b, Size ldb, T* work,
              Size lwork, int* info, size_t = 1)
TENSEL_LAPACK(gelsy, Size m, Size n, Size nrhs, T* a, Size lda, T* b, Size ldb, int* jpvt,
              const T* rcond, int* rank, T* work, Size lwork, int* info)
TENSEL_LAPACK(gelsd, Size m, Size n, Size nrhs, T* a, Size lda, T* b, Size ldb, T* s,
              const T* rcond, int* rank, T* work, Size lwork, int* iwork, int* info)

namespace {

/// The iterations may never end on such values, or may print a complaint.
template <class T>
void check_finite(const T* values, int64_t count, const Matrices& source, int64_t index) {
  T zero = 0;
#pragma omp simd reduction(+ : zero)
  for (int64_t i = 0; i < count; ++i) zero += values[i] * 0;
  if (zero != 0) refuse_non_finite(source, index);
}

/// Replaces a tall matrix with the R of its QR, and returns how many rows then matter. R has the
/// same singular values and least squares, and spares the drivers a slow scan of every element.
template <class T>
int64_t shorten(T* a, int64_t rows, int64_t columns) {
  if (rows < 4 * columns) return rows;
  // The drivers rescale a matrix whose norm would overflow, and QR does not.
  T squares = 0;
#pragma omp simd reduction(+ : squares)
  for (int64_t i = 0; i < rows * columns; ++i) squares += a[i] * a[i];
  if (!std::isnormal(squares)) return rows;
  const Scratch<T> taus(columns);
  int info = 0;
  with_workspace<T>([&](T* work, int64_t length) {
    geqrf<T>(rows, columns, a, rows, taus.data(), work, length, &info);
  });
  for (int64_t j = 0; j < columns; ++j) std::fill_n(a + j * (rows + 1) + 1, columns - j - 1, T{0});
  return columns;
}

}  // namespace

void svd(const Matrices& a, const Matrices* u, const Matrices& s, const Matrices* vh) {
  const int64_t m = a.rows;
  const int64_t n = a.columns;
  const bool vectors = u != nullptr;
  const bool full = vectors && u->columns == m && vh->rows == n;
  visit_float_or_double(a.dtype, [&]<class T>() {
    const Scratch<T> copy(m * n);
    const Scratch<int> integers(8 * s.rows);
    int info = 0;
    for (int64_t index = 0; index < a.count; ++index) {
      copy_columns(copy.data(), m, a, index);
      check_finite(copy.data(), m * n, a, index);
      const int64_t rows = vectors ? m : shorten(copy.data(), m, n);
      with_workspace<T>([&](T* work, int64_t length) {
        gesdd<T>(vectors ? (full ? "A" : "S") : "N", rows, n, copy.data(), m, s.at<T>(index),
                 vectors ? u->at<T>(index) : nullptr, m, vectors ? vh->at<T>(index) : nullptr,
                 vectors ? vh->rows : 1, work, length, integers.data(), &info);
      });
      if (info != 0) refuse_unconverged(a, index);
    }
  });
}

void eigh(const Matrices& a, const Matrices& values, const Matrices* vectors) {
  const int64_t n = a.rows;
  visit_float_or_double(a.dtype, [&]<class T>() {
    const Scratch<T> spare(vectors != nullptr ? 1 : n * n);
    const int64_t integer_count = 5 * n + 3;
    const Scratch<int> integers(integer_count);
    int info = 0;
    for (int64_t index = 0; index < a.count; ++index) {
      T* copy = vectors != nullptr ? vectors->at<T>(index) : spare.data();
      copy_columns(copy, n, a, index);
      for (int64_t j = 0; j < n; ++j) check_finite(copy + j * (n + 1), n - j, a, index);
      with_workspace<T>([&](T* work, int64_t length) {
        syevd<T>(vectors != nullptr ? "V" : "N", "L", n, copy, n, values.at<T>(index), work, length,
                 integers.data(), integer_count, &info);
      });
      if (info != 0) refuse_unconverged(a, index);
    }
  });
}

namespace {

/// One system for LAPACK's drivers. `b` follows `a` in memory, and has room for the solution.
template <class T>
struct Fit {
  T* a;
  T* b;
  int64_t rows, columns, sides;
  int64_t lda = rows;
  int64_t ldb = std::max(rows, columns);

  /// Leaves the solution in `b`, and returns LAPACK's verdict.
  int solve(LeastSquares method, T rcond, int* rank, T* singular_values) const {
    // gelsd needs 11 integers for each singular value, and 3 more for each time it halves them.
    const Scratch<int> integers(std::max(columns, (11 + 3 * 32) * std::min(rows, columns)));
    std::fill_n(integers.data(), columns, 0);
    int info = 0;
    with_workspace<T>([&](T* work, int64_t length) {
      if (method == LeastSquares::Qr) {
        gels<T>("N", rows, columns, sides, a, lda, b, ldb, work, length, &info);
      } else if (method == LeastSquares::PivotedQr) {
        gelsy<T>(rows, columns, sides, a, lda, b, ldb, integers.data(), &rcond, rank, work, length,
                 &info);
      } else {
        gelsd<T>(rows, columns, sides, a, lda, b, ldb, singular_values, &rcond, rank, work, length,
                 integers.data(), &info);
      }
    });
    return info;
  }
};

}  // namespace

void least_squares(LeastSquares method, const Matrices& a, const Matrices& b, double rcond,
                   const Matrices& x, int64_t* ranks, const Matrices& s) {
  const int64_t m = a.rows;
  const int64_t n = a.columns;
  const int64_t height = std::max(m, n);
  // Without a right-hand side, LAPACK would not find the rank.
  const int64_t sides = std::max<int64_t>(b.columns, 1);
  visit_float_or_double(a.dtype, [&]<class T>() {
    const Scratch<T> memory(checked_add(m * n, checked_mul(height, sides)));
    for (int64_t index = 0; index < a.count; ++index) {
      Fit<T> fit = {memory.data(), memory.data() + m * n, m, n, sides};
      copy_columns(fit.a, m, a, index);
      check_finite(fit.a, m * n, a, index);
      std::fill_n(fit.b, height * sides, T{0});
      copy_columns(fit.b, height, b, index);
      check_finite(fit.b, height * sides, b, index);
      if (sides <= n) fit.rows = shorten(fit.a, m, n + sides) < m ? n : m;
      auto rank = static_cast<int>(std::min(m, n));
      const int info = fit.solve(method, static_cast<T>(rcond), &rank, s.at<T>(index));
      if (method == LeastSquares::Qr && info > 0)
        refuse_matrix(a, index, "does not have full rank");
      if (info != 0) refuse_unconverged(a, index);
      copy_columns(x.at<T>(index), n, fit.b, 1, height, n, b.columns);
      ranks[index] = rank;
    }
  });
}

}  // namespace tensel::cpu::lapack
