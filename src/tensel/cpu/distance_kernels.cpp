#include "tensel/cpu/distance_kernels.h"

#include <cmath>

#include "tensel/runtime/highway_targets.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensel/cpu/distance_kernels.cpp"
#include <hwy/foreach_target.h>

#include "tensel/cpu/row_lanes.h"
#include "tensel/math/power.h"

HWY_BEFORE_NAMESPACE();
namespace tensel::cpu::HWY_NAMESPACE {
namespace {

enum class Order : uint8_t { Zero, One, Two, Infinity, Other };

template <class T>
HWY_NOINLINE Vec<T> power(Vec<T> base, T exponent) {
  return lanes::pow(base, splat(exponent));
}

/// A p-norm, taken one element at a time from a total of zero.
template <class T, Order kOrder>
struct Norm {
  T p;

  HWY_INLINE Vec<T> add(Vec<T> total, Vec<T> element) const {
    if constexpr (kOrder == Order::Two) return hn::MulAdd(element, element, total);
    if constexpr (kOrder == Order::Other) return total + power(hn::Abs(element), p);
    if constexpr (kOrder == Order::Zero) {
      return total + hn::IfThenElse(hn::Abs(element) > splat<T>(0), splat<T>(1), element);
    }
    return join(total, hn::Abs(element));
  }
  HWY_INLINE Vec<T> join(Vec<T> a, Vec<T> b) const {
    return kOrder == Order::Infinity ? lanes::maximum(a, b) : a + b;
  }
  HWY_INLINE Vec<T> finish(Vec<T> total) const {
    if constexpr (kOrder == Order::Other) return power(total, 1 / p);
    return kOrder == Order::Two ? hn::Sqrt(total) : total;
  }
};

template <class T, Order kOrder>
void to_points(const Slab<T>& target, const Matrix& a, const Slab<T>& given, T p) {
  // Powers are calls, which would spill a taller tile.
  constexpr int64_t kRows = kOrder == Order::Other ? 1 : kDistanceRows;
  const Norm<T, kOrder> norm{p};
  const Slab<T> features = given;
  const int64_t step = a.column_stride;
  for (int64_t first = 0; first < target.count; first += kRows) {
    const Slab<T> out = target.from(first, 0);
    const T* rows[kRows];
    for (int64_t r = 0; r < kRows; ++r)
      rows[r] =
          static_cast<const T*>(a.data) + std::min(first + r, target.count - 1) * a.row_stride;
    for (int64_t j = 0; j < out.length; j += kLanes<T>) {
      Vec<T> totals[kRows];
#pragma GCC unroll 8
      for (Vec<T>& total : totals) total = splat<T>(0);
      for (int64_t k = 0; k < features.count; ++k) {
        const Vec<T> others = lanes::load(features[k] + j);
#pragma GCC unroll 8
        for (int64_t r = 0; r < kRows; ++r)
          totals[r] = norm.add(totals[r], splat(rows[r][k * step]) - others);
      }
      const bool is_whole = out.count >= kRows && j + kLanes<T> <= out.length;
      HWY_ALIGN T ragged[kRows * kLanes<T>];
      T* to = is_whole ? out.data + j : ragged;
      const int64_t stride = is_whole ? out.stride : kLanes<T>;
#pragma GCC unroll 8
      for (int64_t r = 0; r < kRows; ++r) lanes::store(norm.finish(totals[r]), to + r * stride);
      for (int64_t r = 0; !is_whole && r < std::min(kRows, out.count); ++r) {
        lanes::store_partial(lanes::load(ragged + r * kLanes<T>), out[r] + j,
                             std::min(kLanes<T>, out.length - j));
      }
    }
  }
}

template <class T, Order kOrder>
HWY_INLINE T distance(Norm<T, kOrder> norm, const T* x, const T* y, int64_t features) {
  Vec<T> even = splat<T>(0);
  Vec<T> odd = even;
  int64_t k = 0;
  for (; k + 2 * kLanes<T> <= features; k += 2 * kLanes<T>) {
    even = norm.add(even, lanes::load(x + k) - lanes::load(y + k));
    odd = norm.add(odd, lanes::load(x + k + kLanes<T>) - lanes::load(y + k + kLanes<T>));
  }
  for (; k < features; k += kLanes<T>) {
    const int64_t rest = std::min(kLanes<T>, features - k);
    even = norm.add(
        even, lanes::load_partial(x + k, rest, T{0}) - lanes::load_partial(y + k, rest, T{0}));
  }
  const auto join = [&](Vec<T> u, Vec<T> v) HWY_ATTR { return norm.join(u, v); };
  return hn::GetLane(norm.finish(splat(lanes::fold_lanes<T>(join(even, odd), join))));
}

template <class T, Order kOrder>
void to_rows(T* out, int64_t step, const T* x, const Slab<T>& given, T p) {
  const Slab<T> rows = given;
  for (int64_t r = 0; r < rows.count; ++r)
    out[r * step] = distance(Norm<T, kOrder>{p}, x, rows[r], rows.length);
}

template <class T>
void centre(const Slab<T>& target, T* squares, const T* rows, int64_t stride, const T* origin) {
  for (int64_t r = 0; r < target.count; ++r) {
    squares[r] = fold_row(target.length, T{0}, Sum(), [&](auto at) TENSEL_LANES {
      const Vec<T> offset = at.load(rows + r * stride) - at.load(origin);
      at.store(offset, target[r]);
      return offset * offset;
    });
  }
}

template <class T>
void finish_row(T* row, int64_t count, T own_square, const T* squares,
                FunctionRef<T(int64_t)> exact) {
  for_vectors<T>(0, count, [&](auto at) TENSEL_LANES {
    const Vec<T> sum = at.load(squares) + splat(own_square);
    const Vec<T> square = at.load(row) + sum;
    at.store(hn::Sqrt(square), row);
    const auto is_sound = square > sum * splat<T>(0.25);
    if (HWY_LIKELY(hn::AllTrue(Tag<T>(), is_sound))) return;
    T sound[kLanes<T>];
    lanes::store(hn::IfThenElseZero(is_sound, splat<T>(1)), sound);
    for (int64_t j = at.index; j < std::min(at.index + kLanes<T>, count); ++j) {
      if (sound[j - at.index] == 0) row[j] = exact(j);
    }
  });
}

template <class T, Order kOrder>
constexpr DistanceKernels<T> kKernels = {to_points<T, kOrder>, to_rows<T, kOrder>, centre<T>,
                                         finish_row<T>};

template <class T>
const DistanceKernels<T>& kernels_for(double p) {
  if (p == 2) return kKernels<T, Order::Two>;
  if (p == 1) return kKernels<T, Order::One>;
  if (p == 0) return kKernels<T, Order::Zero>;
  return std::isinf(p) ? kKernels<T, Order::Infinity> : kKernels<T, Order::Other>;
}

}  // namespace
}  // namespace tensel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tensel::cpu {

template <class T>
const DistanceKernels<T>& distance_kernels(double p) {
  return TENSEL_FOR_TARGET(kernels_for<T>)(p);
}

template const DistanceKernels<float>& distance_kernels(double p);
template const DistanceKernels<double>& distance_kernels(double p);

}  // namespace tensel::cpu
#endif
