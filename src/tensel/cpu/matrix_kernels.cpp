#include "tensel/cpu/matrix_kernels.h"

#include "tensel/runtime/highway_targets.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensel/cpu/matrix_kernels.cpp"
#include <hwy/foreach_target.h>

#include "tensel/cpu/row_lanes.h"

HWY_BEFORE_NAMESPACE();
namespace tensel::cpu::HWY_NAMESPACE {
namespace {

using lanes::load;
using lanes::store;

/// Calls `step(size, first)` for groups that cover [0, count): fours, and then ones.
template <class Step>
HWY_INLINE void in_fours(int64_t count, Step step) {
  int64_t i = 0;
  for (; i + 4 <= count; i += 4) step(std::integral_constant<int, 4>(), i);
  for (; i < count; ++i) step(std::integral_constant<int, 1>(), i);
}

template <class T>
HWY_INLINE int64_t vectors_in(int64_t length) {
  return (length + kLanes<T> - 1) / kLanes<T>;
}

/// The dot products of `N` lines with `v`. They are summed in runs, which keeps long ones accurate.
template <int N, class T>
HWY_INLINE void dots(T (&totals)[N], const T* lines, int64_t stride, const T* v, int64_t length) {
  constexpr int64_t kRun = 256 * kLanes<T>;
  for (int64_t first = 0; first < length; first += kRun) {
    Vec<T> sums[N];
#pragma GCC unroll 4
    for (Vec<T>& sum : sums) sum = splat<T>(0);
    for (int64_t i = first, end = std::min(length, first + kRun); i < end; i += kLanes<T>) {
#pragma GCC unroll 4
      for (int n = 0; n < N; ++n)
        sums[n] = hn::MulAdd(load(lines + n * stride + i), load(v + i), sums[n]);
    }
#pragma GCC unroll 4
    for (int n = 0; n < N; ++n) totals[n] += lanes::fold_lanes<T>(sums[n], Sum());
  }
}

template <class T>
T dot(const T* x, const T* y, int64_t length) {
  T total[1] = {};
  dots(total, x, 0, y, length);
  return total[0];
}

template <class T>
void combine(T* sum, const Slab<T>& given, const T* weights) {
  const Slab<T> lines = given;
  for (int64_t i = 0; i < lines.length; i += kLanes<T>) store(splat<T>(0), sum + i);
  in_fours(lines.count, [&](auto group, int64_t first) TENSEL_LANES {
    constexpr int kCount = decltype(group)::value;
    Vec<T> factors[kCount];
#pragma GCC unroll 4
    for (int n = 0; n < kCount; ++n) factors[n] = splat(weights[first + n]);
    for (int64_t i = 0; i < lines.length; i += kLanes<T>) {
      Vec<T> part = load(lines[first] + i) * factors[0];
#pragma GCC unroll 4
      for (int n = 1; n < kCount; ++n)
        part = hn::MulAdd(load(lines[first + n] + i), factors[n], part);
      store(load(sum + i) + part, sum + i);
    }
  });
}

/// Takes x[n] * u, and with `kTwice` y[n] * v, from each of `N` lines.
template <int N, bool kTwice = false, class T>
HWY_INLINE void subtract(const Slab<T>& lines, const T* u, const T* x, const T* v = nullptr,
                         const T* y = nullptr) {
  Vec<T> factors[N][2];
#pragma GCC unroll 4
  for (int n = 0; n < N; ++n) {
    factors[n][0] = splat(x[n]);
    factors[n][1] = splat(kTwice ? y[n] : 0);
  }
  for (int64_t i = 0; i < lines.length; i += kLanes<T>) {
    const Vec<T> first = load(u + i);
    const Vec<T> second = kTwice ? load(v + i) : first;
#pragma GCC unroll 4
    for (int n = 0; n < N; ++n) {
      const Vec<T> rest = hn::NegMulAdd(first, factors[n][0], load(lines[n] + i));
      store(kTwice ? hn::NegMulAdd(second, factors[n][1], rest) : rest, lines[n] + i);
    }
  }
}

template <class T>
HWY_NOINLINE void subtract_outer(const Slab<T>& given, const T* u, const T* x, const T* v,
                                 const T* y) {
  const Slab<T> lines = given;
  in_fours(lines.count, [&](auto group, int64_t first) TENSEL_LANES {
    constexpr int kCount = decltype(group)::value;
    v == nullptr ? subtract<kCount>(lines.from(first, 0), u, x + first)
                 : subtract<kCount, true>(lines.from(first, 0), u, x + first, v, y + first);
  });
}

template <class T>
void reflect(const Slab<T>& given, const T* v, T tau) {
  const Slab<T> lines = given;
  in_fours(lines.count, [&](auto group, int64_t first) TENSEL_LANES {
    constexpr int kCount = decltype(group)::value;
    T along[kCount] = {};
    dots(along, lines[first], lines.stride, v, lines.length);
#pragma GCC unroll 4
    for (T& each : along) each *= tau;
    subtract<kCount>(lines.from(first, 0), v, along);
  });
}

template <class T>
void rotate(const Slab<T>& given, const Rotation* rotations) {
  const Slab<T> lines = given;
  const Scratch<T> factors(2 * lines.count);
  for (int64_t i = 0; i + 1 < lines.count; ++i) {
    factors[2 * i] = static_cast<T>(rotations[i].cosine);
    factors[2 * i + 1] = static_cast<T>(rotations[i].sine);
  }
  in_fours(vectors_in<T>(lines.length), [&](auto group, int64_t first) TENSEL_LANES {
    constexpr int kCount = decltype(group)::value;
    T* line = lines.data + first * kLanes<T>;
    Vec<T> carried[kCount];
#pragma GCC unroll 4
    for (int n = 0; n < kCount; ++n) carried[n] = load(line + n * kLanes<T>);
    const T* factor = factors.data();
    for (int64_t i = 1; i < lines.count; ++i, line += lines.stride, factor += 2) {
      const Vec<T> cosine = splat(factor[0]);
      const Vec<T> sine = splat(factor[1]);
#pragma GCC unroll 4
      for (int n = 0; n < kCount; ++n) {
        const Vec<T> next = load(line + lines.stride + n * kLanes<T>);
        store(hn::MulAdd(cosine, carried[n], sine * next), line + n * kLanes<T>);
        carried[n] = hn::NegMulAdd(sine, carried[n], cosine * next);
      }
    }
#pragma GCC unroll 4
    for (int n = 0; n < kCount; ++n) store(carried[n], line + n * kLanes<T>);
  });
}

template <class T>
void substitute(const Slab<T>& given, const Matrix& a, bool unit_diagonal) {
  const Slab<T> rows = given;
  const Matrix triangle = a;
  in_fours(vectors_in<T>(rows.length), [&](auto group, int64_t first) TENSEL_LANES {
    constexpr int kCount = decltype(group)::value;
    const Slab<T> x = rows.from(0, first * kLanes<T>);
    for (int64_t i = 0; i < rows.count; ++i) {
      const T* factors = static_cast<const T*>(triangle.data) + i * triangle.row_stride;
      Vec<T> rest[kCount];
#pragma GCC unroll 4
      for (int n = 0; n < kCount; ++n) rest[n] = load(x[i] + n * kLanes<T>);
      for (int64_t k = 0; k < i; ++k) {
        const Vec<T> factor = splat(factors[k * triangle.column_stride]);
#pragma GCC unroll 4
        for (int n = 0; n < kCount; ++n)
          rest[n] = hn::NegMulAdd(factor, load(x[k] + n * kLanes<T>), rest[n]);
      }
#pragma GCC unroll 4
      for (int n = 0; n < kCount; ++n) {
        if (!unit_diagonal) rest[n] = rest[n] / splat(factors[i * triangle.column_stride]);
        store(rest[n], x[i] + n * kLanes<T>);
      }
    }
  });
}

/// Where the first of the largest magnitudes is. Zeros follow the line.
template <class T>
HWY_INLINE int64_t find_pivot(const T* line, int64_t length) {
  Vec<T> largest = splat<T>(0);
  for (int64_t i = 0; i < length; i += kLanes<T>)
    largest = hn::Max(hn::Abs(load(line + i)), largest);
  largest = splat(lanes::fold_lanes<T>(largest, Largest()));
  for (int64_t i = 0; i < length; i += kLanes<T>) {
    const int64_t lane = hn::FindFirstTrue(Tag<T>(), hn::Eq(hn::Abs(load(line + i)), largest));
    if (lane >= 0) return i + lane < length ? i + lane : 0;
  }
  return 0;
}

template <class T>
void eliminate(const Slab<T>& given, int32_t* pivots) {
  const Slab<T> columns = given;
  for (int64_t k = 0; k < std::min(columns.count, columns.length); ++k) {
    const int64_t pivot = k + find_pivot(columns[k] + k, columns.length - k);
    pivots[k] = static_cast<int32_t>(pivot);
    T row[kMostLanes];
    for (int64_t j = 0; j < columns.count; ++j) {
      row[j] = std::exchange(columns[j][pivot], columns[j][k]);
      columns[j][k] = row[j];
    }
    if (row[k] == 0) continue;
    const Slab<T> rest = columns.from(k + 1, k + 1);
    T* factors = columns[k] + k + 1;
    for (int64_t i = 0; i < rest.length; i += kLanes<T>)
      store(load(factors + i) / splat(row[k]), factors + i);
    subtract_outer<T>(rest, factors, row + k + 1, nullptr, nullptr);
  }
}

template <class T>
constexpr MatrixKernels<T> kKernels = {kLanes<T>,  dot<T>,    combine<T>,    subtract_outer<T>,
                                       reflect<T>, rotate<T>, substitute<T>, eliminate<T>};

}  // namespace
}  // namespace tensel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tensel::cpu {

template <class T>
const MatrixKernels<T>& matrix_kernels() {
  return TENSEL_FOR_TARGET(kKernels<T>);
}

template const MatrixKernels<float>& matrix_kernels();
template const MatrixKernels<double>& matrix_kernels();

}  // namespace tensel::cpu
#endif
