// QR, SVD and eigenvalues of larger matrices. Reflections bring a matrix to a triangle or a narrow
// band, and rotations then make the band diagonal.
#include <cmath>
#include <limits>

#include "tensel/cpu/factorisations.h"
#include "tensel/cpu/matrix_iterations.h"
#include "tensel/cpu/matrix_reflectors.h"

namespace tensel::cpu::blocked {
namespace {

template <class T>
void set_diagonal(const Slab<T>& zeros) {
  for (int64_t j = 0; j < zeros.count; ++j) zeros[j][j] = 1;
}

template <class T>
void clear_below_diagonal(const Slab<T>& columns, int64_t rows) {
  for (int64_t j = 0; j < std::min(columns.count, rows); ++j)
    std::fill(columns[j] + j + 1, columns[j] + rows, T{0});
}

/// Divides by a power of two near the largest magnitude, which it returns, so that squares neither
/// overflow nor vanish. Refuses what is not finite.
template <class T>
double normalise(const Slab<T>& lines, const Matrices& source, int64_t index) {
  T* values = lines.data;
  const int64_t count = lines.count * lines.stride;
  T largest = std::numeric_limits<T>::min();
  T zero = 0;
#pragma omp simd reduction(max : largest) reduction(+ : zero)
  for (int64_t i = 0; i < count; ++i) {
    largest = std::abs(values[i]) > largest ? std::abs(values[i]) : largest;
    zero += values[i] * 0;
  }
  if (zero != 0) refuse_non_finite(source, index);
  const T scale = std::ldexp(T{1}, std::ilogb(largest));
  const T inverse = 1 / scale;
#pragma omp simd
  for (int64_t i = 0; i < count; ++i) values[i] *= inverse;
  return scale;
}

/// A band, and the vectors that its rotations make.
template <class T>
class Spectrum {
 public:
  Spectrum(int64_t size, int64_t sides)
      : size_(size), diagonal_(size), beside_(size), vectors_(sides * size, size), order_(size) {
    for (int64_t side = 0; side < sides; ++side) set_diagonal(vectors(side));
  }

  NarrowBand band() const {
    return {diagonal_.data(), beside_.data(), size_, std::numeric_limits<T>::epsilon()};
  }

  auto turner(int64_t side) const {
    return [this, side](int64_t first, int64_t count, const Rotation* rotations) {
      if (vectors_.count == 0) return;
      matrix_kernels<T>().rotate(vectors(side).from(first, 0).first(count + 1, size_), rotations);
    };
  }

  /// Writes the diagonal times `scale`, rising, or else its magnitudes, falling.
  void sort_into(T* values, double scale, bool magnitudes) const {
    const auto key = [&](int64_t i) { return magnitudes ? -std::abs(diagonal_[i]) : diagonal_[i]; };
    for (int64_t i = 0; i < size_; ++i) {
      int64_t place = i;
      for (; place > 0 && key(order_[place - 1]) > key(i); --place)
        order_[place] = order_[place - 1];
      order_[place] = i;
    }
    for (int64_t i = 0; i < size_; ++i)
      values[i] = static_cast<T>(key(order_[i]) * (magnitudes ? -scale : scale));
  }

  /// Copies one side's vectors in the values' order. With `signs`, those of negative values are
  /// negated.
  void copy_vectors(const Slab<T>& target, int64_t side, bool signs) const {
    for (int64_t j = 0; j < size_; ++j) {
      const T* from = vectors(side)[order_[j]];
      const T sign = signs && diagonal_[order_[j]] < 0 ? -1 : 1;
#pragma omp simd
      for (int64_t i = 0; i < size_; ++i) target[j][i] = from[i] * sign;
    }
  }

 private:
  Slab<T> vectors(int64_t side) const { return vectors_.from(side * size_, 0).first(size_, size_); }

  int64_t size_;
  Scratch<double> diagonal_;
  Scratch<double> beside_;
  OwnSlab<T> vectors_;
  Scratch<int64_t> order_;
};

template <class T>
void qr_of_one(const Matrices& matrices, const Matrices& q_out, const Matrices& r_out,
               int64_t index) {
  const int64_t m = matrices.rows;
  const int64_t n = matrices.columns;
  Reflectors<T> reflectors(std::min(m - 1, n), m);
  {
    const OwnSlab<T> a(n, m);
    copy_matrix<T>(a.as_columns(), matrix_at<T>(matrices, index), m, n);
    reflectors.triangulate(a);
    clear_below_diagonal<T>(a, r_out.rows);
    copy_matrix<T>(matrix_at<T>(r_out, index), a.as_columns(), r_out.rows, n);
  }
  if (q_out.columns == 0) return;
  const OwnSlab<T> q(q_out.columns, m);
  set_diagonal<T>(q);
  reflectors.multiply(q, true);
  copy_matrix<T>(matrix_at<T>(q_out, index), q.as_columns(), m, q.count);
}

template <class T>
void eigh_of_one(const Matrices& matrices, const Matrices& values, const Matrices* vectors,
                 int64_t index) {
  const MatrixKernels<T>& kernels = matrix_kernels<T>();
  const int64_t n = matrices.rows;
  const OwnSlab<T> a(n, n);
  copy_matrix<T>(a.as_columns(), matrix_at<T>(matrices, index), n, n);
  for (int64_t j = 1; j < n; ++j) {
    for (int64_t i = 0; i < j; ++i) a[j][i] = a[i][j];
  }
  const double scale = normalise<T>(a, matrices, index);
  Spectrum<T> spectrum(n, vectors != nullptr ? 1 : 0);
  Reflectors<T> reflectors(n - 1, n, 1);
  const OwnSlab<T> image(1, n);
  for (int64_t k = 0; k < n; ++k) {
    spectrum.band().diagonal[k] = a[k][k];
    if (k + 1 == n) break;
    spectrum.band().beside[k] = reflectors.make(k, a[k]);
    // Reflecting both sides takes away v w^T + w v^T.
    const int64_t start = reflectors.start_of(k);
    const Slab<T> rest = a.from(k + 1, start);
    const T* v = reflectors.vector(k);
    const T tau = reflectors.tau(k);
    T* w = image.data;
    kernels.combine(w + start, rest, v + k + 1);
    const T along = tau / 2 * kernels.dot(w + start, v + start, rest.length);
#pragma omp simd
    for (int64_t i = start; i < n; ++i) w[i] = tau * (w[i] - along * v[i]);
    kernels.subtract_outer(rest, v + start, w + k + 1, w + start, v + k + 1);
  }
  if (!diagonalise_symmetric(spectrum.band(), spectrum.turner(0)))
    refuse_unconverged(matrices, index);
  spectrum.sort_into(values.at<T>(index), scale, false);
  if (vectors == nullptr) return;
  spectrum.copy_vectors(a, 0, false);
  reflectors.multiply(a);
  copy_matrix<T>(matrix_at<T>(*vectors, index), a.as_columns(), n, n);
}

/// Spoils `a`, which is no wider than tall. `u` and `v` hold zeros, or both have no columns.
template <class T>
bool decompose(const Slab<T>& a, double scale, const Slab<T>& u, T* values, const Slab<T>& v) {
  const MatrixKernels<T>& kernels = matrix_kernels<T>();
  const int64_t m = a.length;
  const int64_t n = a.count;
  for (int64_t j = n; j < u.count; ++j) u[j][j] = 1;
  Reflectors<T> left(n, m);
  if (m >= 2 * n) {  // A triangle has the same values, and is reached with half the work.
    left.triangulate(a);
    const OwnSlab<T> r(n, n);
    clear_below_diagonal(a, n);
    copy_matrix<T>(r.as_rows(), a.as_rows(), n, n);
    if (!decompose<T>(r, scale, u.first(v.count, n), values, v)) return false;
    if (u.count > 0) left.multiply(u);
    return true;
  }
  Spectrum<T> spectrum(n, v.count > 0 ? 2 : 0);
  Reflectors<T> right(n - 1, n, 1);
  const OwnSlab<T> image(1, m);
  for (int64_t k = 0; k < n; ++k) {
    spectrum.band().diagonal[k] = left.make(k, a[k]);
    if (k + 1 == n) break;
    left.reflect(k, a.from(k + 1, 0));
    spectrum.band().beside[k] = right.make(k, a.data + k, a.stride);
    const Slab<T> rest = a.from(k + 1, right.start_of(k));
    const T* weights = right.vector(k) + k + 1;
    const T tau = right.tau(k);
    T* w = image.data;
    kernels.combine(w, rest, weights);
#pragma omp simd
    for (int64_t i = 0; i < rest.length; ++i) w[i] *= tau;
    kernels.subtract_outer(rest, w, weights, nullptr, nullptr);
  }
  if (!diagonalise_upper(spectrum.band(), spectrum.turner(0), spectrum.turner(1))) return false;
  spectrum.sort_into(values, scale, true);
  if (v.count == 0) return true;
  spectrum.copy_vectors(u, 0, false);
  spectrum.copy_vectors(v, 1, true);
  left.multiply(u);
  right.multiply(v);
  return true;
}

template <class T>
void svd_of_one(const Matrices& matrices, const Matrices* u_out, const Matrices& s,
                const Matrices* vh_out, int64_t index) {
  const bool wide = matrices.rows < matrices.columns;
  const int64_t m = std::max(matrices.rows, matrices.columns);
  const int64_t n = std::min(matrices.rows, matrices.columns);
  const OwnSlab<T> a(n, m);
  copy_matrix<T>(wide ? a.as_rows() : a.as_columns(), matrix_at<T>(matrices, index), matrices.rows,
                 matrices.columns);
  const double scale = normalise<T>(a, matrices, index);
  const OwnSlab<T> u(u_out == nullptr ? 0 : wide ? vh_out->rows : u_out->columns, m);
  const OwnSlab<T> v(u_out == nullptr ? 0 : n, n);
  if (!decompose<T>(a, scale, u, s.at<T>(index), v)) refuse_unconverged(matrices, index);
  if (u_out == nullptr) return;
  copy_matrix<T>(matrix_at<T>(*u_out, index), (wide ? v : u).as_columns(), u_out->rows,
                 u_out->columns);
  copy_matrix<T>(matrix_at<T>(*vh_out, index), (wide ? u : v).as_rows(), vh_out->rows,
                 vh_out->columns);
}

/// Calls `body(index)` for each matrix of a batch, which is worth `passes` over it for each step.
void for_each_matrix(const Matrices& a, double passes, FunctionRef<void(int64_t)> body) {
  const auto steps = static_cast<double>(std::min(a.rows, a.columns));
  const double work = passes * steps * (static_cast<double>(a.rows * a.columns) + 1024);
  parallel_for(0, a.count, batch_grain(a.count, work), [&](int64_t first, int64_t last) {
    for (; first < last; ++first) body(first);
  });
}

}  // namespace

void qr(const Matrices& a, const Matrices& q, const Matrices& r) {
  const auto one = a.dtype == kDouble ? qr_of_one<double> : qr_of_one<float>;
  for_each_matrix(a, 0.5, [&](int64_t index) { one(a, q, r, index); });
}

void svd(const Matrices& a, const Matrices* u, const Matrices& s, const Matrices* vh) {
  const auto one = a.dtype == kDouble ? svd_of_one<double> : svd_of_one<float>;
  for_each_matrix(a, 4, [&](int64_t index) { one(a, u, s, vh, index); });
}

void eigh(const Matrices& a, const Matrices& values, const Matrices* vectors) {
  const auto one = a.dtype == kDouble ? eigh_of_one<double> : eigh_of_one<float>;
  for_each_matrix(a, 2, [&](int64_t index) { one(a, values, vectors, index); });
}

}  // namespace tensel::cpu::blocked
