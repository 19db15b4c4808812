// QR by Householder's reflections, and SVD and eigenvalues by Jacobi's rotations, of small
// matrices.
#include <limits>

#include "tensel/runtime/highway_targets.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensel/cpu/direct_decompositions.cpp"
#include <hwy/foreach_target.h>

#include "tensel/cpu/matrix_lanes.h"

HWY_BEFORE_NAMESPACE();
namespace tensel::cpu::HWY_NAMESPACE {
namespace {

/// Rotations converge quadratically, in about a fifth of this.
constexpr int kMaxSweeps = 40;

template <class T>
constexpr T kEpsilon = std::numeric_limits<T>::epsilon();

template <class T>
HWY_INLINE Vec<T> dot_of_columns(LaneMatrix<T> a, int64_t p, int64_t q) {
  Vec<T> sum = splat<T>(0);
  for (int64_t i = 0; i < a.rows; ++i) sum = hn::MulAdd(a(i, p), a(i, q), sum);
  return sum;
}

/// Divides by a power of two near the largest magnitude, which it returns, so that squares neither
/// overflow nor vanish.
template <class T>
Vec<T> normalise(LaneMatrix<T> a) {
  Vec<T> largest = splat(std::numeric_limits<T>::min());
  for (int64_t j = 0; j < a.columns; ++j) {
    for (int64_t i = 0; i < a.rows; ++i) largest = hn::Max(largest, hn::Abs(a(i, j)));
  }
  const Vec<T> scale = hn::And(largest, splat(std::numeric_limits<T>::infinity()));
  const Vec<T> inverse = splat<T>(1) / scale;
  for (int64_t j = 0; j < a.columns; ++j) {
    for (int64_t i = 0; i < a.rows; ++i) a(i, j) *= inverse;
  }
  return scale;
}

template <class T>
void check_finite(LaneMatrix<T> a, const Matrices& source, Group group) {
  Vec<T> zero = splat<T>(0);
  for (int64_t j = 0; j < a.columns; ++j) {
    for (int64_t i = 0; i < a.rows; ++i) zero += a(i, j) * splat<T>(0);
  }
  const int64_t lane = hn::FindFirstTrue(Tag<T>(), hn::IsNaN(zero));
  if (lane >= 0) refuse_non_finite(source, group.first + lane);
}

/// Applies I - tau v v^T to `target`, where v is the column `reflector` with 1 for its first
/// element.
template <class T>
void reflect(LaneMatrix<T> reflector, Vec<T> tau, LaneMatrix<T> target) {
  for (int64_t j = 0; j < target.columns; ++j) {
    Vec<T> along = target(0, j);
    for (int64_t i = 1; i < target.rows; ++i)
      along = hn::MulAdd(reflector(i, 0), target(i, j), along);
    along *= tau;
    target(0, j) -= along;
    for (int64_t i = 1; i < target.rows; ++i) {
      target(i, j) = hn::NegMulAdd(reflector(i, 0), along, target(i, j));
    }
  }
}

/// Replaces a with R and fills q, with the signs that LAPACK gives them.
template <class T>
void householder(LaneMatrix<T> a, LaneMatrix<T> q) {
  const int64_t steps = std::min(a.rows - 1, a.columns);
  Vec<T> taus[direct::kMaxSize];
  for (int64_t k = 0; k < steps; ++k) {
    const LaneMatrix<T> column = a.block(k, k, a.rows - k, 1);
    const Vec<T> scale = normalise(column);
    const Vec<T> head = column(0, 0);
    const Vec<T> tail = dot_of_columns(column.block(1, 0, column.rows - 1, 1), 0, 0);
    const Mask<T> done = tail == splat<T>(0);
    const Vec<T> length = hn::CopySign(hn::Sqrt(hn::MulAdd(head, head, tail)), head);
    taus[k] = hn::IfThenZeroElse(done, (head + length) / length);
    const Vec<T> inverse = hn::IfThenZeroElse(done, splat<T>(1) / (head + length));
    for (int64_t i = 1; i < column.rows; ++i) column(i, 0) *= inverse;
    column(0, 0) = hn::IfThenElse(done, head, hn::Neg(length)) * scale;
    reflect(column, taus[k], a.block(k, k + 1, column.rows, a.columns - k - 1));
  }
  q.set_identity();
  for (int64_t k = std::min(steps, q.columns) - 1; k >= 0; --k) {
    reflect(a.block(k, k, a.rows - k, 1), taus[k], q.block(k, k, q.rows - k, q.columns - k));
  }
  a.clear_below_diagonal();
}

/// The rotation that makes [[a, g], [g, b]] diagonal, in the lanes that need it.
template <class T>
struct Rotation {
  Mask<T> needed;
  Vec<T> tangent, cosine, sine;

  HWY_INLINE Rotation(Mask<T> where, Vec<T> a, Vec<T> b, Vec<T> g) : needed(where) {
    const Vec<T> gap = (b - a) * splat<T>(0.5);
    const Vec<T> run = gap + hn::CopySign(hn::Sqrt(hn::MulAdd(gap, gap, g * g)), gap);
    tangent = g / hn::IfThenElse(needed, run, splat<T>(1));
    cosine = splat<T>(1) / hn::Sqrt(hn::MulAdd(tangent, tangent, splat<T>(1)));
    sine = cosine * tangent;
  }

  HWY_INLINE void turn_columns(LaneMatrix<T> a, int64_t p, int64_t q) const {
    for (int64_t i = 0; i < a.rows; ++i) {
      const Vec<T> x = a(i, p);
      const Vec<T> y = a(i, q);
      a(i, p) = hn::IfThenElse(needed, hn::NegMulAdd(sine, y, cosine * x), x);
      a(i, q) = hn::IfThenElse(needed, hn::MulAdd(sine, x, cosine * y), y);
    }
  }
};

/// Calls `rotate(p, q)` on every pair of columns, until it finds nothing to do for any.
template <class Rotate>
HWY_INLINE void sweep_until_settled(int64_t columns, const Rotate& rotate) {
  bool rotated = true;
  for (int sweep = 0; rotated && sweep < kMaxSweeps; ++sweep) {
    rotated = false;
    // By diagonals, so that successive pairs mostly share no column and overlap in time.
    for (int64_t gap = 1; gap < columns; ++gap) {
      for (int64_t start = 0; start < 2 * gap; start += gap) {
        for (int64_t run = start; run + gap < columns; run += 2 * gap) {
          for (int64_t p = run; p < run + gap && p + gap < columns; ++p)
            rotated |= rotate(p, p + gap);
        }
      }
    }
  }
}

/// Orders the columns by the last row, rising.
template <class T>
void sort_columns(LaneMatrix<T> a) {
  for (int64_t end = 1; end < a.columns; ++end) {
    for (int64_t j = end; j > 0; --j) {
      const Mask<T> falls = a(a.rows - 1, j) < a(a.rows - 1, j - 1);
      if (hn::AllFalse(Tag<T>(), falls)) break;
      a.transposed().swap_rows(j - 1, j, falls);
    }
  }
}

template <class T>
void qr(const Matrices& matrices, const Matrices& q_out, const Matrices& r_out) {
  const int64_t m = matrices.rows;
  const int64_t n = matrices.columns;
  for_each_group<T>(matrices.count, m * (m + n + 1), 8 * m * (m + n) * (n + kLanes<T>),
                    [&](Group group, Workspace<T> space) HWY_ATTR {
                      const LaneMatrix<T> a = space.take(m, n);
                      const LaneMatrix<T> q = space.take(m, q_out.columns);
                      a.load(matrices, group);
                      householder(a, q);
                      if (q.columns > 0) q.store(q_out, group);
                      a.block(0, 0, r_out.rows, n).store(r_out, group);
                    });
}

/// Rotates the columns of a tall matrix until they are orthogonal; the rotations make V. QR then
/// gives an orthonormal U even where a column has vanished.
template <class T>
void svd(const Matrices& matrices, const Matrices* u_out, const Matrices& s_out,
         const Matrices* vh_out) {
  const bool wide = matrices.rows < matrices.columns;
  const int64_t m = std::max(matrices.rows, matrices.columns);
  const int64_t n = std::min(matrices.rows, matrices.columns);
  const int64_t v_rows = u_out != nullptr ? n : 0;
  for_each_group<T>(matrices.count, (m + n + 1) * n + m * m, 200 * m * n * n,
                    [&](Group group, Workspace<T> space) HWY_ATTR {
                      const LaneMatrix<T> stack = space.take(m + v_rows + 1, n);
                      const LaneMatrix<T> a = stack.block(0, 0, m, n);
                      const LaneMatrix<T> v = stack.block(m, 0, v_rows, n);
                      const LaneMatrix<T> values = stack.block(m + v_rows, 0, 1, n);
                      (wide ? a.transposed() : a).load(matrices, group);
                      check_finite(a, matrices, group);
                      const Vec<T> scale = normalise(a);
                      v.set_identity();
                      sweep_until_settled(n, [&](int64_t p, int64_t q) HWY_ATTR {
                        const Vec<T> first = dot_of_columns(a, p, p);
                        const Vec<T> second = dot_of_columns(a, q, q);
                        const Vec<T> g = dot_of_columns(a, p, q);
                        // A column that is only rounding error counts as being that long, or it
                        // would never settle.
                        const Vec<T> noise = splat(kEpsilon<T> * kEpsilon<T>);
                        const Mask<T> needed = g * g > splat<T>(2) * noise * hn::Max(first, noise) *
                                                           hn::Max(second, noise);
                        if (hn::AllFalse(Tag<T>(), needed)) return false;
                        Rotation<T>(needed, first, second, g)
                            .turn_columns(stack.block(0, 0, m + v_rows, n), p, q);
                        return true;
                      });
                      for (int64_t j = 0; j < n; ++j) {
                        const LaneMatrix<T> column = a.block(0, j, m, 1);
                        const Vec<T> column_scale = normalise(column);
                        values(0, j) =
                            hn::Sqrt(dot_of_columns(column, 0, 0)) * column_scale * scale;
                      }
                      sort_columns(stack.transposed().upside_down().transposed());
                      values.transposed().store(s_out, group);
                      if (u_out == nullptr) return;

                      const LaneMatrix<T> u = space.take(m, wide ? vh_out->rows : u_out->columns);
                      householder(a, u);
                      for (int64_t j = 0; j < n; ++j) {
                        for (int64_t i = 0; i < m; ++i)
                          u(i, j) *= hn::CopySign(splat<T>(1), a(j, j));
                      }
                      (wide ? v : u).store(*u_out, group);
                      (wide ? u : v).transposed().store(*vh_out, group);
                    });
}

template <class T>
void eigh(const Matrices& matrices, const Matrices& values_out, const Matrices* vectors_out) {
  const int64_t n = matrices.rows;
  const int64_t v_rows = vectors_out != nullptr ? n : 0;
  for_each_group<T>(
      matrices.count, (2 * n + 1) * n, 200 * n * n * n,
      [&](Group group, Workspace<T> space) HWY_ATTR {
        const LaneMatrix<T> stack = space.take(n + v_rows + 1, n);
        const LaneMatrix<T> a = stack.block(0, 0, n, n);
        const LaneMatrix<T> v = stack.block(n, 0, v_rows, n);
        const LaneMatrix<T> values = stack.block(n + v_rows, 0, 1, n);
        a.load(matrices, group);
        for (int64_t j = 1; j < n; ++j) {
          for (int64_t i = 0; i < j; ++i) a(i, j) = a(j, i);
        }
        check_finite(a, matrices, group);
        const Vec<T> scale = normalise(a);
        v.set_identity();
        sweep_until_settled(n, [&](int64_t p, int64_t q) HWY_ATTR {
          const Vec<T> first = a(p, p);
          const Vec<T> second = a(q, q);
          const Vec<T> g = a(p, q);
          const Vec<T> noise = splat(kEpsilon<T> * kEpsilon<T>);
          const Mask<T> needed = g * g > noise * hn::Max(hn::Abs(first * second), noise);
          if (hn::AllFalse(Tag<T>(), needed)) return false;
          const Rotation<T> rotation(needed, first, second, g);
          rotation.turn_columns(stack.block(0, 0, n + v_rows, n), p, q);
          for (int64_t i = 0; i < n; ++i) {
            a(p, i) = a(i, p);
            a(q, i) = a(i, q);
          }
          a(p, p) = hn::IfThenElse(needed, hn::NegMulAdd(rotation.tangent, g, first), first);
          a(q, q) = hn::IfThenElse(needed, hn::MulAdd(rotation.tangent, g, second), second);
          a(p, q) = a(q, p) = hn::IfThenZeroElse(needed, g);
          return true;
        });
        for (int64_t j = 0; j < n; ++j) values(0, j) = a(j, j) * scale;
        sort_columns(stack.block(n, 0, v_rows + 1, n));
        values.transposed().store(values_out, group);
        if (vectors_out != nullptr) v.store(*vectors_out, group);
      });
}

}  // namespace
}  // namespace tensel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tensel::cpu {

void direct::qr(const Matrices& a, const Matrices& q, const Matrices& r) {
  visit_float_or_double(a.dtype, [&]<class T>() { TENSEL_FOR_TARGET(qr<T>)(a, q, r); });
}

void direct::svd(const Matrices& a, const Matrices* u, const Matrices& s, const Matrices* vh) {
  visit_float_or_double(a.dtype, [&]<class T>() { TENSEL_FOR_TARGET(svd<T>)(a, u, s, vh); });
}

void direct::eigh(const Matrices& a, const Matrices& values, const Matrices* vectors) {
  visit_float_or_double(a.dtype,
                        [&]<class T>() { TENSEL_FOR_TARGET(eigh<T>)(a, values, vectors); });
}

}  // namespace tensel::cpu
#endif
