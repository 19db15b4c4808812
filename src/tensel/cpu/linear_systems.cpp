#include "tensel/ops/kernels/linear_systems.h"

#include <cmath>

#include "tensel/cpu/factorisations.h"
#include "tensel/cpu/tile_copy.h"

namespace tensel::cpu {
namespace {

constexpr SmallSizes kSmallForLu = {11, 28};
constexpr SmallSizes kSmallForCholesky = {8, 32};

void solve(const System& system) {
  // One matrix with many right-hand sides would leave the other lanes idle.
  const bool small =
      kSmallForLu.include(system.a) && (system.x.columns <= 64 || system.x.count >= 4);
  small ? direct::solve(system) : blocked::solve(system);
}

/// Solves A X = B, or else the transpose of X A = B.
void solve(Coefficients kind, bool unit_diagonal, const TensorBase& A, const TensorBase& B,
           const TensorBase& X, bool left, int64_t inner_rank = 2) {
  const IntList batch = batch_sizes(X, inner_rank);
  Matrices a(A, batch);
  Matrices b(B, batch, inner_rank);
  Matrices x(X, batch, inner_rank);
  if (!left) {
    for (Matrices* matrices : {&a, &b, &x}) matrices->transpose();
  }
  solve({kind, unit_diagonal, a, &b, x});
}

void lu(const Matrices& a, LuVisitor visit) {
  if (a.rows == 0 || a.columns == 0) {
    for (int64_t index = 0; index < a.count; ++index) visit(index, {}, nullptr);
  } else {
    kSmallForLu.include(a) ? direct::lu(a, visit) : blocked::lu(a, visit);
  }
}

template <class T>
double diagonal_element(const Matrix& matrix, int64_t i) {
  return static_cast<const T*>(matrix.data)[i * (matrix.row_stride + matrix.column_stride)];
}

/// A product that neither overflows nor underflows on the way.
struct Determinant {
  double fraction = 1;
  int exponent = 0;

  template <class T>
  static Determinant of(const Matrix& factors, const int32_t* pivots, int64_t size) {
    Determinant product;
    for (int64_t i = 0; i < size; ++i) {
      const double pivot = product.moderated(diagonal_element<T>(factors, i));
      product.fraction =
          product.moderated(product.fraction * (pivots[i] == i + 1 ? pivot : -pivot));
    }
    return product;
  }

 private:
  double moderated(double value) {
    if ((std::abs(value) > 1e-100 && std::abs(value) < 1e100) || !std::isfinite(value))
      return value;
    int shift = 0;
    value = std::frexp(value, &shift);
    exponent += shift;
    return value;
  }
};

}  // namespace

void solution(const TensorBase& result, const TensorBase& A, const TensorBase& B, bool left) {
  solve(Coefficients::General, false, A, B, result, left, holds_vectors(B, A) ? 1 : 2);
}

void inversion(const TensorBase& result, const TensorBase& A) {
  solve({Coefficients::General, false, Matrices(A), nullptr, Matrices(result)});
}

void linalg_solve_triangular(const TensorBase& result, const TensorBase& self, const TensorBase& B,
                             bool upper, bool left, bool unitriangular) {
  solve(upper == left ? Coefficients::Upper : Coefficients::Lower, unitriangular, self, B, result,
        left);
}

void cholesky_solve(const TensorBase& result, const TensorBase& self, const TensorBase& input2,
                    bool upper) {
  Matrices lower(input2, batch_sizes(result));
  if (upper) lower.transpose();
  const Matrices b(self, batch_sizes(result));
  solve({Coefficients::Cholesky, false, lower, &b, Matrices(result)});
}

void cholesky_factor(const TensorBase& result, const TensorBase& A, bool upper) {
  const Matrices a(A);
  (kSmallForCholesky.include(a) ? direct::cholesky : blocked::cholesky)(a, upper, Matrices(result));
}

void linalg_lu_factor(const TensorBase& LU_out, const TensorBase& pivots_out, const TensorBase& A,
                      bool /*pivot*/) {
  const Matrices a(A);
  const int64_t steps = std::min(a.rows, a.columns);
  visit_float_or_double(a.dtype, [&]<class T>() {
    lu(a, [&](int64_t index, const Matrix& factors, const int32_t* pivots) {
      for (int64_t i = 0; i < steps; ++i) {
        if (diagonal_element<T>(factors, i) == 0) refuse_singular(a, index, i + 1);
      }
      constexpr int64_t kWidth = sizeof(T);
      copy_tile(
          {LU_out.impl().data() + index * a.rows * a.columns * kWidth, kWidth, a.rows * kWidth},
          {static_cast<char*>(factors.data), factors.row_stride * kWidth,
           factors.column_stride * kWidth},
          a.rows, a.columns, kWidth);
      std::copy_n(pivots, steps, pivots_out.data_ptr<int32_t>() + index * steps);
    });
  });
}

void linalg_det(const TensorBase& result, const TensorBase& A) {
  const Matrices a(A);
  visit_float_or_double(a.dtype, [&]<class T>() {
    lu(a, [size = a.rows, values = result.data_ptr<T>()](int64_t index, const Matrix& factors,
                                                         const int32_t* pivots) {
      const auto [fraction, exponent] = Determinant::of<T>(factors, pivots, size);
      values[index] = static_cast<T>(exponent == 0 ? fraction : std::ldexp(fraction, exponent));
    });
  });
}

void linalg_slogdet(const TensorBase& sign_out, const TensorBase& logabsdet_out,
                    const TensorBase& A) {
  const Matrices a(A);
  visit_float_or_double(a.dtype, [&]<class T>() {
    lu(a, [&](int64_t index, const Matrix& factors, const int32_t* pivots) {
      const auto [fraction, exponent] = Determinant::of<T>(factors, pivots, a.rows);
      sign_out.data_ptr<T>()[index] = static_cast<T>(int{fraction > 0} - int{fraction < 0});
      logabsdet_out.data_ptr<T>()[index] =
          static_cast<T>(std::log(std::abs(fraction)) + exponent * std::log(2.0));
    });
  });
}

}  // namespace tensel::cpu
