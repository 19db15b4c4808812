#include "tensel/cpu/matrix_reflectors.h"

#include <cmath>
#include <limits>

namespace tensel::cpu {

template <class T>
Reflectors<T>::Reflectors(int64_t count, int64_t length, int64_t offset)
    : kernels_(matrix_kernels<T>()), vectors_(count, length), taus_(count), offset_(offset) {}

template <class T>
T Reflectors<T>::make(int64_t k, const T* x, int64_t stride) {
  using Limits = std::numeric_limits<T>;
  const int64_t place = k + offset_;
  const int64_t length = vectors_.length;
  T* v = vectors_[k];
  if (stride == 1) {
    std::copy(x + place + 1, x + length, v + place + 1);
  } else {
    for (int64_t i = place + 1; i < length; ++i) v[i] = x[i * stride];
  }
  const auto squares = [&] {
    return kernels_.dot(v + start_of(k), v + start_of(k), length - start_of(k));
  };
  T head = x[place * stride];
  T tail = squares();
  int exponent = 0;
  if (tail < Limits::min() / Limits::epsilon() || !std::isfinite(head * head + tail)) {
    T largest = std::abs(head);
    for (int64_t i = place + 1; i < length; ++i) largest = std::max(largest, std::abs(v[i]));
    if (std::isfinite(largest)) std::frexp(largest, &exponent);
    for (int64_t i = place + 1; i < length; ++i) v[i] = std::ldexp(v[i], -exponent);
    head = std::ldexp(head, -exponent);
    tail = squares();
  }
  const T norm = std::copysign(std::sqrt(head * head + tail), head);
  const T scale = tail == 0 ? 0 : 1 / (head + norm);
#pragma omp simd
  for (int64_t i = place + 1; i < length; ++i) v[i] *= scale;
  v[place] = 1;
  taus_[k] = tail == 0 ? 0 : (head + norm) / norm;
  const T value = tail == 0 ? head : -norm;
  return exponent == 0 ? value : std::ldexp(value, exponent);
}

/// How many reflections are applied as one, by matrix products. Few columns do not repay that.
template <class T>
int64_t Reflectors<T>::block_size(int64_t columns) const {
  if (columns < 24 || columns * vectors_.length * int64_t{sizeof(T)} < (64 << 10))
    return vectors_.count;
  return columns < 256 ? 16 : 32;
}

/// The reflections together are I - V W V^T, where W is triangular.
template <class T>
void Reflectors<T>::reflect_block(int64_t first, int64_t count, bool in_order,
                                  const Slab<T>& columns) const {
  const Slab<T> c = columns.from(0, first + offset_);
  const Slab<T> v = vectors_.from(first, first + offset_);
  const OwnSlab<T> dots(count, count);
  const OwnSlab<T> w(count, count);
  gemm(dtype_of<T>, {1, count, count, v.length}, v.as_rows(), v.as_columns(), dots.as_rows());
  for (int64_t j = 0; j < count; ++j) {
    for (int64_t i = 0; i < j; ++i) dots[j][i] *= -taus_[first + j];
    kernels_.combine(w[j], w.first(j, count), dots[j]);
    w[j][j] = taus_[first + j];
  }
  const OwnSlab<T> along(c.count, count);
  const OwnSlab<T> amounts(c.count, count);
  gemm(dtype_of<T>, {1, c.count, count, c.length}, c.as_rows(), v.as_columns(), along.as_rows());
  gemm(dtype_of<T>, {1, c.count, count, count}, along.as_rows(),
       in_order ? w.as_columns() : w.as_rows(), amounts.as_rows());
  gemm(dtype_of<T>, {1, c.count, c.length, count}, -1, amounts.as_rows(), v.as_rows(), 1,
       c.as_rows());
}

template <class T>
void Reflectors<T>::triangulate(const Slab<T>& columns) {
  for (int64_t first = 0, count = 0; first < vectors_.count; first += count) {
    const int64_t size = block_size(columns.count - first);
    count = std::min(size, vectors_.count - first);
    const int64_t end = size == vectors_.count ? columns.count : first + count;
    for (int64_t k = first; k < first + count; ++k) {
      columns[k][k] = make(k, columns[k]);
      reflect(k, columns.first(end, columns.length).from(k + 1, 0));
    }
    if (end < columns.count) reflect_block(first, count, true, columns.from(end, 0));
  }
}

template <class T>
void Reflectors<T>::multiply(const Slab<T>& columns, bool are_identity) const {
  const auto changed_by = [&](int64_t k) {
    return columns.from(are_identity ? k + offset_ : 0, 0);
  };
  const int64_t size = block_size(columns.count);
  for (int64_t last = vectors_.count, first = 0; last > 0; last = first) {
    first = (last - 1) / size * size;
    if (block_size(changed_by(first).count) < vectors_.count) {
      reflect_block(first, last - first, false, changed_by(first));
    } else {
      for (int64_t k = last - 1; k >= first; --k) reflect(k, changed_by(k));
    }
  }
}

template class Reflectors<float>;
template class Reflectors<double>;

}  // namespace tensel::cpu
