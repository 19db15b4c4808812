// LU, Cholesky and triangular solves of small matrices.
#include "tensel/runtime/highway_targets.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensel/cpu/direct_systems.cpp"
#include <hwy/foreach_target.h>

#include "tensel/cpu/matrix_lanes.h"

HWY_BEFORE_NAMESPACE();
namespace tensel::cpu::HWY_NAMESPACE {
namespace {

/// Swaps row k with the row that each lane's pivot names.
template <class T>
HWY_INLINE void swap_with_pivot(LaneMatrix<T> matrix, int64_t k, Vec<T> pivot) {
  Vec<T> row = splat(static_cast<T>(k));
  for (int64_t i = k + 1; i < matrix.rows; ++i) {
    row += splat<T>(1);
    const Mask<T> chosen = pivot == row;
    if (!hn::AllFalse(Tag<T>(), chosen)) matrix.swap_rows(k, i, chosen);
  }
}

/// LU with partial pivoting, in place. Pivots count from 0.
template <class T>
void eliminate(LaneMatrix<T> a, Vec<T>* pivots) {
  for (int64_t k = 0; k < std::min(a.rows, a.columns); ++k) {
    Vec<T> largest = hn::Abs(a(k, k));
    Vec<T> row = splat(static_cast<T>(k));
    Vec<T> pivot = row;
    for (int64_t i = k + 1; i < a.rows; ++i) {
      row += splat<T>(1);
      const Mask<T> larger = hn::Abs(a(i, k)) > largest;
      largest = hn::IfThenElse(larger, hn::Abs(a(i, k)), largest);
      pivot = hn::IfThenElse(larger, row, pivot);
    }
    pivots[k] = pivot;
    swap_with_pivot(a, k, pivot);

    const Vec<T> divisor = hn::IfThenElse(largest == splat<T>(0), splat<T>(1), a(k, k));
    for (int64_t i = k + 1; i < a.rows; ++i) {
      const Vec<T> factor = a(i, k) = a(i, k) / divisor;
      for (int64_t j = k + 1; j < a.columns; ++j) a(i, j) = hn::NegMulAdd(factor, a(k, j), a(i, j));
    }
  }
}

/// Replaces x with the solution for the lower triangle of a.
template <class T>
HWY_INLINE void substitute(LaneMatrix<T> a, LaneMatrix<T> x, bool unit_diagonal) {
  for (int64_t i = 0; i < a.rows; ++i) {
    for (int64_t j = 0; j < x.columns; ++j) {
      Vec<T> rest = x(i, j);
      for (int64_t k = 0; k < i; ++k) rest = hn::NegMulAdd(a(i, k), x(k, j), rest);
      x(i, j) = unit_diagonal ? rest : rest / a(i, i);
    }
  }
}

template <class T>
void solve(const System& system) {
  const int64_t n = system.a.rows;
  const int64_t columns = system.x.columns;
  const int64_t width = std::min(columns, direct::kMaxSize);
  const Coefficients kind = system.kind;
  const int64_t cost = 4 * n * (n + kLanes<T>)*(n + columns);
  for_each_group<T>(
      system.x.count, n * (n + 1 + width), cost, [&](Group group, Workspace<T> space) HWY_ATTR {
        const LaneMatrix<T> a = space.take(n, n);
        Vec<T>* pivots = space.take(n, 1).data;
        LaneMatrix<T> x = space.take(n, width);
        a.load(system.a, group);
        if (kind == Coefficients::General) {
          eliminate(a, pivots);
          for (int64_t k = 0; k < n; ++k) {
            const int64_t lane = hn::FindFirstTrue(Tag<T>(), a(k, k) == splat<T>(0));
            if (lane >= 0) refuse_singular(system.a, group.first + lane, k + 1);
          }
        }
        for (int64_t first = 0; first < columns; first += width) {
          x.columns = std::min(width, columns - first);
          system.b != nullptr ? x.load(*system.b, group, first) : x.set_identity();
          if (kind == Coefficients::General) {
            for (int64_t k = 0; k < n; ++k) swap_with_pivot(x, k, pivots[k]);
          }
          if (kind != Coefficients::Upper) {
            substitute(a, x, system.unit_diagonal || kind == Coefficients::General);
          }
          if (kind != Coefficients::Lower) {
            const LaneMatrix<T> upper = kind == Coefficients::Cholesky ? a.transposed() : a;
            substitute(upper.reversed(), x.upside_down(), system.unit_diagonal);
          }
          x.store(system.x, group, first);
        }
      });
}

template <class T>
void lu(const Matrices& matrices, LuVisitor visit) {
  const int64_t steps = std::min(matrices.rows, matrices.columns);
  const int64_t area = matrices.rows * matrices.columns;
  for_each_group<T>(matrices.count, area + steps, 4 * area * (steps + kLanes<T>),
                    [&](Group group, Workspace<T> space) HWY_ATTR {
                      const LaneMatrix<T> a = space.take(matrices.rows, matrices.columns);
                      a.load(matrices, group);
                      eliminate(a, space.next);
                      for (int64_t lane = 0; lane < group.count; ++lane) {
                        int32_t pivots[direct::kMaxSize];
                        for (int64_t k = 0; k < steps; ++k) {
                          pivots[k] = static_cast<int32_t>(a.lanes_of(space.next[k])[lane]) + 1;
                        }
                        visit(group.first + lane,
                              {a.lanes_of(a(0, 0)) + lane, kLanes<T>, a.rows * kLanes<T>}, pivots);
                      }
                    });
}

template <class T>
void cholesky(const Matrices& matrices, bool upper, const Matrices& factor) {
  const int64_t n = matrices.rows;
  for_each_group<T>(matrices.count, n * n, 4 * n * n * (n + kLanes<T>),
                    [&](Group group, Workspace<T> space) HWY_ATTR {
                      const LaneMatrix<T> whole = space.take(n, n);
                      whole.load(matrices, group);
                      const LaneMatrix<T> a = upper ? whole.transposed() : whole;
                      for (int64_t j = 0; j < n; ++j) {
                        for (int64_t i = j; i < n; ++i) {
                          Vec<T> rest = a(i, j);
                          for (int64_t k = 0; k < j; ++k)
                            rest = hn::NegMulAdd(a(i, k), a(j, k), rest);
                          a(i, j) = i == j ? hn::Sqrt(rest) : rest / a(j, j);
                        }
                        const int64_t lane =
                            hn::FindFirstTrue(Tag<T>(), hn::Not(a(j, j) > splat<T>(0)));
                        if (lane >= 0) refuse_indefinite(matrices, group.first + lane, j + 1);
                      }
                      a.transposed().clear_below_diagonal();
                      whole.store(factor, group);
                    });
}

}  // namespace
}  // namespace tensel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tensel::cpu {

void direct::solve(const System& system) {
  visit_float_or_double(system.a.dtype, [&]<class T>() { TENSEL_FOR_TARGET(solve<T>)(system); });
}

void direct::lu(const Matrices& a, LuVisitor visit) {
  visit_float_or_double(a.dtype, [&]<class T>() { TENSEL_FOR_TARGET(lu<T>)(a, visit); });
}

void direct::cholesky(const Matrices& a, bool upper, const Matrices& factor) {
  visit_float_or_double(a.dtype,
                        [&]<class T>() { TENSEL_FOR_TARGET(cholesky<T>)(a, upper, factor); });
}

}  // namespace tensel::cpu
#endif
