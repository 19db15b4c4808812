// Loops over a contiguous row of any length, whose body is written once for whole and partial
// vectors.
#if defined(TENSEL_CPU_ROW_LANES_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TENSEL_CPU_ROW_LANES_H_
#undef TENSEL_CPU_ROW_LANES_H_
#else
#define TENSEL_CPU_ROW_LANES_H_
#endif

#include <algorithm>
#include <limits>

#include "tensel/cpu/convert_lanes.h"
#include "tensel/math/arithmetic.h"
#include "tensel/math/lanes.h"

HWY_BEFORE_NAMESPACE();
namespace tensel::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
namespace lanes = math::HWY_NAMESPACE;
using lanes::kLanes;
using lanes::splat;
using lanes::Tag;
using lanes::Vec;

template <class T>
constexpr T kInfinity = std::numeric_limits<T>::infinity();

/// Reads `count` 16-bit floats, at most a vector of them, and nothing beyond them.
template <class S>
HWY_NOINLINE Vec<float> load_few_narrow(const S* from, int64_t count, float fill) {
  const auto bits =
      lanes::load_partial<uint16_t>(reinterpret_cast<const uint16_t*>(from), count, 0);
  return hn::IfThenElse(hn::FirstN(Tag<float>(), static_cast<size_t>(count)),
                        decode<S>(hn::LowerHalf(hn::Half<Tag<uint16_t>>(), bits)), splat(fill));
}

template <class S>
HWY_NOINLINE void store_few_narrow(Vec<float> v, S* to, int64_t count) {
  const auto bits = encode<S>(v);
  lanes::store_partial(hn::Combine(Tag<uint16_t>(), bits, bits), reinterpret_cast<uint16_t*>(to),
                       count);
}

/// The vector at a position in rows, whose elements are a T or a narrower float.
template <class T>
struct WholeVector {
  template <class S>
  HWY_INLINE Vec<T> load(const S* row, T /*fill*/ = 0) const {
    if constexpr (is_float16_v<S>) {
      const auto* bits = reinterpret_cast<const uint16_t*>(row + index);
      return decode<S>(hn::LoadU(hn::Rebind<uint16_t, Tag<T>>(), bits));
    } else if constexpr (sizeof(S) < sizeof(T)) {
      return hn::PromoteTo(Tag<T>(), hn::LoadU(hn::Rebind<S, Tag<T>>(), row + index));
    } else {
      return lanes::load(row + index);
    }
  }
  template <class S>
  HWY_INLINE void store(Vec<T> v, S* row) const {
    if constexpr (is_float16_v<S>) {
      auto* bits = reinterpret_cast<uint16_t*>(row + index);
      hn::StoreU(encode<S>(v), hn::Rebind<uint16_t, Tag<T>>(), bits);
    } else {
      lanes::store(v, row + index);
    }
  }
  HWY_INLINE Vec<T> or_zero(Vec<T> v) const { return v; }
  int64_t index;
};

/// The last few elements of rows. The other lanes read as `fill`.
template <class T>
struct PartialVector {
  template <class S>
  HWY_INLINE Vec<T> load(const S* row, T fill = 0) const {
    if constexpr (is_float16_v<S>) {
      return load_few_narrow(row + index, count, fill);
    } else if constexpr (sizeof(S) < sizeof(T)) {
      const Vec<S> few = lanes::load_partial(row + index, count, static_cast<S>(fill));
      return hn::PromoteTo(Tag<T>(), hn::LowerHalf(hn::Half<Tag<S>>(), few));
    } else {
      return lanes::load_partial(row + index, count, fill);
    }
  }
  template <class S>
  HWY_INLINE void store(Vec<T> v, S* row) const {
    if constexpr (is_float16_v<S>) {
      store_few_narrow(v, row + index, count);
    } else {
      lanes::store_partial(v, row + index, count);
    }
  }
  /// Clears the other lanes.
  HWY_INLINE Vec<T> or_zero(Vec<T> v) const {
    return hn::IfThenElseZero(hn::FirstN(Tag<T>(), static_cast<size_t>(count)), v);
  }
  int64_t index;
  int64_t count;
};

/// Calls `step` with each WholeVector or PartialVector in [first, last).
template <class T, class Step>
HWY_INLINE void for_vectors(int64_t first, int64_t last, Step step) {
  for (; first + kLanes<T> <= last; first += kLanes<T>) step(WholeVector<T>{first});
  if (first < last) step(PartialVector<T>{first, last - first});
}

/// Writes `value(at)` to a row. The last vector overlaps its neighbour, which is much faster than a
/// partial one.
template <class T, class S, class Value>
HWY_INLINE void write_row(S* out, int64_t count, Value value) {
  if (count < kLanes<T>) {
    const PartialVector<T> at{0, count};
    return at.store(value(at), out);
  }
  // It is read first, as the row may be its own input.
  const WholeVector<T> last{count - kLanes<T>};
  const Vec<T> tail = value(last);
  for (WholeVector<T> at{0}; at.index < last.index; at.index += kLanes<T>) at.store(value(at), out);
  last.store(tail, out);
}

/// A vector of the `Run` elements at each `Step`th offset. Gather instructions are no faster than
/// this, and on many processors much slower.
template <size_t Run, size_t Step = 1, class D, class Offset>
HWY_INLINE hn::Vec<D> load_runs(D d, const hn::TFromD<D>* from, const Offset* offsets) {
  if constexpr (hn::MaxLanes(D()) == Run) {
    return hn::LoadU(d, from + *offsets);
  } else {
    const hn::Half<D> half;
    return hn::Combine(d,
                       load_runs<Run, Step>(half, from, offsets + hn::MaxLanes(half) / Run * Step),
                       load_runs<Run, Step>(half, from, offsets));
  }
}

struct Sum {
  template <class V>
  HWY_INLINE V operator()(V a, V b) const {
    return a + b;
  }
};

/// May or may not pass on a NaN.
struct Largest {
  template <class V>
  HWY_INLINE V operator()(V a, V b) const {
    return hn::Max(a, b);
  }
};

/// Combines a cheap `term` of each vector in [0, count), in four chains that hide its latency.
template <class T, class Combine, class Term>
HWY_INLINE T fold_row(int64_t count, T identity, Combine combine, Term term) {
  constexpr int64_t kStep = kLanes<T>;
  Vec<T> total = splat(identity);
  int64_t i = 0;
  if (count >= 4 * kStep) {
    Vec<T> second = total;
    Vec<T> third = total;
    Vec<T> fourth = total;
    for (; i + 4 * kStep <= count; i += 4 * kStep) {
      total = combine(total, term(WholeVector<T>{i}));
      second = combine(second, term(WholeVector<T>{i + kStep}));
      third = combine(third, term(WholeVector<T>{i + 2 * kStep}));
      fourth = combine(fourth, term(WholeVector<T>{i + 3 * kStep}));
    }
    total = combine(combine(total, second), combine(third, fourth));
  }
  for_vectors<T>(i, count, [&](auto at) TENSEL_LANES { total = combine(total, term(at)); });
  return lanes::fold_lanes<T>(total, combine);
}

/// The last vector overlaps its neighbour.
template <class T>
HWY_INLINE T largest_of(const T* row, int64_t count) {
  if (count < kLanes<T>)
    return lanes::fold_lanes<T>(lanes::load_partial(row, count, -kInfinity<T>), Largest());
  Vec<T> even = lanes::load(row + count - kLanes<T>);
  Vec<T> odd = lanes::load(row + std::max<int64_t>(count - 2 * kLanes<T>, 0));
  for (int64_t i = 0; i + 2 * kLanes<T> < count; i += 2 * kLanes<T>) {
    even = hn::Max(even, lanes::load(row + i));
    odd = hn::Max(odd, lanes::load(row + i + kLanes<T>));
  }
  return lanes::fold_lanes<T>(hn::Max(even, odd), Largest());
}

}  // namespace
}  // namespace tensel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
