// LU, Cholesky and triangular solves of larger matrices. Each halves its matrix until a kernel
// takes it, so that most of the work is matrix products. They work on rows, which pivots swap
// whole.
#include <cmath>

#include "tensel/cpu/factorisations.h"
#include "tensel/cpu/matrix_kernels.h"

namespace tensel::cpu::blocked {
namespace {

/// Matrices are split at multiples of this, so that kernels, which write whole vectors, overrun
/// only the right edge.
constexpr int64_t kLeaf = kMostLanes;

int64_t half_of(int64_t size) { return ceil_div(size, 2 * kLeaf) * kLeaf; }

template <class T>
Matrix corner_of(const Matrix& matrix, int64_t row, int64_t column) {
  return part_of(matrix, sizeof(T), 0, row, column);
}

/// c -= a @ b.
template <class T>
void subtract_product(const Slab<T>& c, const Matrix& a, const Slab<T>& b) {
  gemm(dtype_of<T>, {1, c.count, c.length, b.count}, -1, a, b.as_rows(), 1, c.as_rows());
}

/// Replaces x with the solution for one triangle of `a`.
template <class T>
void solve_triangle(const Matrix& a, bool upper, bool unit_diagonal, const Slab<T>& x) {
  const int64_t n = x.count;
  if (n <= kLeaf) {
    if (!upper) return matrix_kernels<T>().substitute(x, a, unit_diagonal);
    const Matrix reversed{corner_of<T>(a, n - 1, n - 1).data, -a.row_stride, -a.column_stride};
    return matrix_kernels<T>().substitute({x[n - 1], -x.stride, n, x.length}, reversed,
                                          unit_diagonal);
  }
  const int64_t half = half_of(n);
  const int64_t first = upper ? half : 0;
  const int64_t second = upper ? 0 : half;
  const Slab<T> top = x.first(half, x.length);
  const Slab<T> bottom = x.from(half, 0);
  solve_triangle(corner_of<T>(a, first, first), upper, unit_diagonal, upper ? bottom : top);
  subtract_product(upper ? top : bottom, corner_of<T>(a, second, first), upper ? bottom : top);
  solve_triangle(corner_of<T>(a, second, second), upper, unit_diagonal, upper ? top : bottom);
}

/// One thread's room for LU with partial pivoting.
template <class T>
class Elimination {
 public:
  Elimination(int64_t height, int64_t width)
      : rows(height, width), pivots(std::min(height, width)), panel_(kLeaf, height + kMostLanes) {
    TENSEL_CHECK(height <= INT32_MAX, "pivots have 32 bits, too few for ", height, " rows");
  }

  void factorise(const Matrix& a) {
    copy_matrix<T>(rows.as_rows(), a, rows.count, rows.length);
    factorise(0, rows.length);
  }

  OwnSlab<T> rows;
  Scratch<int32_t> pivots;  ///< They count from 1.

 private:
  /// The block of `width` columns that begins at an element of the diagonal.
  void factorise(int64_t first, int64_t width) {
    const Slab<T> block = rows.from(first, first).first(rows.count - first, width);
    const int64_t steps = std::min(block.count, width);
    const int64_t left = steps <= kLeaf ? std::min(width, kLeaf) : half_of(steps);
    steps <= kLeaf ? factorise_panel(first, left) : factorise(first, left);
    if (left == width) return;
    const Slab<T> top = block.from(0, left).first(std::min(left, steps), width - left);
    solve_triangle(block.as_rows(), false, true, top);
    if (steps <= kLeaf) return;
    subtract_product(block.from(left, left), block.from(left, 0).as_rows(), top);
    factorise(first + left, width - left);
  }

  void factorise_panel(int64_t first, int64_t width) {
    const Slab<T> columns = panel_.first(width, rows.count - first);
    const Matrix home = rows.from(first, first).as_rows();
    for (int64_t j = 0; j < width; ++j) std::fill_n(columns[j] + columns.length, kMostLanes, T{0});
    copy_matrix<T>(columns.as_columns(), home, columns.length, width);
    matrix_kernels<T>().eliminate(columns, &pivots[first]);
    for (int64_t k = first; k < std::min(first + width, rows.count); ++k) {
      T* row = rows[k];
      T* other = rows[first + pivots[k]];
      pivots[k] += static_cast<int32_t>(first + 1);
      if (other == row) continue;
#pragma omp simd
      for (int64_t j = 0; j < rows.length; ++j) other[j] = std::exchange(row[j], other[j]);
    }
    copy_matrix<T>(home, columns.as_columns(), columns.length, width);
  }

  OwnSlab<T> panel_;
};

/// Takes u^T u from the upper triangle of `square`, and spoils some of the lower.
template <class T>
void subtract_gram(const Slab<T>& square, const Slab<T>& u) {
  if (square.count <= 4 * kLeaf) return subtract_product(square, u.as_columns(), u);
  const int64_t half = half_of(square.count);
  const Slab<T> right = u.from(0, half);
  subtract_gram(square.first(half, half), u.first(u.count, half));
  subtract_product(square.from(0, half).first(half, right.length), u.as_columns(), right);
  subtract_gram(square.from(half, half), right);
}

/// Replaces the upper triangle with the U of U^T U. Returns the order of the first leading minor
/// that is not positive, or 0.
template <class T>
int64_t factorise_definite(const Slab<T>& square) {
  if (square.count <= kLeaf) {
    for (int64_t i = 0; i < square.count; ++i) {
      T* row = square[i];
      if (!(row[i] > 0)) return i + 1;
      const T root = std::sqrt(row[i]);
#pragma omp simd
      for (int64_t j = 0; j < kLeaf; ++j) row[j] /= root;
      matrix_kernels<T>().subtract_outer(square.from(i + 1, 0), row, row + i + 1, nullptr, nullptr);
      row[i] = root;
    }
    return 0;
  }
  const int64_t half = half_of(square.count);
  if (const int64_t order = factorise_definite(square.first(half, half))) return order;
  const Slab<T> right = square.from(0, half).first(half, square.count - half);
  solve_triangle(square.as_columns(), false, false, right);
  subtract_gram(square.from(half, half), right);
  const int64_t order = factorise_definite(square.from(half, half));
  return order == 0 ? 0 : half + order;
}

/// Solves for the columns of one system from `first` on, in `x`. A general `a` has been factorised.
template <class T>
void solve_columns(const System& system, int64_t index, const Matrix& a, const int32_t* pivots,
                   int64_t first, const Slab<T>& x) {
  const int64_t n = x.count;
  if (system.b != nullptr) {
    copy_matrix<T>(x.as_rows(), corner_of<T>(matrix_at<T>(*system.b, index), 0, first), n,
                   x.length);
  } else {
    std::fill_n(x.data, n * x.stride, T{0});
    for (int64_t j = 0; j < x.length; ++j) x[first + j][j] = 1;
  }
  const Coefficients kind = system.kind;
  for (int64_t k = 0; kind == Coefficients::General && k < n; ++k) {
    if (pivots[k] != k + 1) std::swap_ranges(x[k], x[k] + x.length, x[pivots[k] - 1]);
  }
  if (kind != Coefficients::Upper)
    solve_triangle(a, false, system.unit_diagonal || kind == Coefficients::General, x);
  if (kind != Coefficients::Lower)
    solve_triangle(kind == Coefficients::Cholesky ? a.transposed() : a, true, system.unit_diagonal,
                   x);
  copy_matrix<T>(corner_of<T>(matrix_at<T>(system.x, index), 0, first), x.as_rows(), n, x.length);
}

double work_of(int64_t a, int64_t b, int64_t c) {
  return static_cast<double>(a) * static_cast<double>(b) * static_cast<double>(c + 64) / 8;
}

template <class T>
void solve_all(const System& system) {
  constexpr int64_t kMostColumns = 256;
  const int64_t n = system.a.rows;
  const int64_t columns = system.x.columns;
  const int64_t parts = ceil_div(columns, kMostColumns);
  const int64_t step = std::min(columns, ceil_div(columns, parts * kLeaf) * kLeaf);
  const bool is_general = system.kind == Coefficients::General;
  const int64_t grain = batch_grain(system.x.count, work_of(n, n, columns + (is_general ? n : 0)));
  parallel_for(0, system.x.count, grain, [&](int64_t begin, int64_t end) {
    Elimination<T> lu(is_general ? n : 0, is_general ? n : 0);
    for (int64_t index = begin; index < end; ++index) {
      const Matrix given = matrix_at<T>(system.a, index);
      // A broadcast matrix is factorised once.
      if (is_general && (index == begin || given.data != system.a.at<T>(index - 1))) {
        lu.factorise(given);
        for (int64_t k = 0; k < n; ++k) {
          if (lu.rows[k][k] == 0) refuse_singular(system.a, index, k + 1);
        }
      }
      const Matrix a = is_general ? lu.rows.as_rows() : given;
      parallel_for(0, ceil_div(columns, step), batch_grain(parts, work_of(n, n, step)),
                   [&](int64_t part, int64_t last) {
                     const OwnSlab<T> x(n, step);
                     for (int64_t first = part * step; part < last; ++part, first += step) {
                       solve_columns(system, index, a, lu.pivots.data(), first,
                                     x.first(n, std::min(step, columns - first)));
                     }
                   });
    }
  });
}

}  // namespace

void solve(const System& system) {
  visit_float_or_double(system.a.dtype, [&]<class T>() { solve_all<T>(system); });
}

void lu(const Matrices& a, LuVisitor visit) {
  const int64_t grain =
      batch_grain(a.count, work_of(a.rows, a.columns, std::min(a.rows, a.columns)));
  parallel_for(0, a.count, grain, [&](int64_t first, int64_t last) {
    visit_float_or_double(a.dtype, [&]<class T>() {
      Elimination<T> lu(a.rows, a.columns);
      for (int64_t index = first; index < last; ++index) {
        lu.factorise(matrix_at<T>(a, index));
        visit(index, lu.rows.as_rows(), lu.pivots.data());
      }
    });
  });
}

void cholesky(const Matrices& a, bool upper, const Matrices& factor) {
  const int64_t n = a.rows;
  parallel_for(0, a.count, batch_grain(a.count, work_of(n, n, n / 2)),
               [&](int64_t first, int64_t last) {
                 visit_float_or_double(a.dtype, [&]<class T>() {
                   const OwnSlab<T> u(n, n);
                   const Matrix triangle = upper ? u.as_rows() : u.as_columns();
                   for (int64_t index = first; index < last; ++index) {
                     copy_matrix<T>(triangle, matrix_at<T>(a, index), n, n);
                     if (const int64_t order = factorise_definite<T>(u))
                       refuse_indefinite(a, index, order);
                     for (int64_t i = 1; i < n; ++i) std::fill_n(u[i], i, T{0});
                     copy_matrix<T>(matrix_at<T>(factor, index), triangle, n, n);
                   }
                 });
               });
}

}  // namespace tensel::cpu::blocked
