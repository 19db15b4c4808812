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

#include "tensel/math/arithmetic.h"
#include "tensel/math/lanes.h"

/// Follows the parameters of a lambda that handles vectors.
#define TENSEL_LANES HWY_ATTR __attribute__((always_inline))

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

/// The vector at a position in rows.
template <class T>
struct WholeVector {
  HWY_INLINE Vec<T> load(const T* row, T /*fill*/ = 0) const { return lanes::load(row + index); }
  HWY_INLINE void store(Vec<T> v, T* row) const { lanes::store(v, row + index); }
  HWY_INLINE Vec<T> or_zero(Vec<T> v) const { return v; }
  int64_t index;
};

/// The last few elements of rows. The other lanes read as `fill`.
template <class T>
struct PartialVector {
  HWY_INLINE Vec<T> load(const T* row, T fill = 0) const {
    return lanes::load_partial(row + index, count, fill);
  }
  HWY_INLINE void store(Vec<T> v, T* row) const { lanes::store_partial(v, row + index, count); }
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

template <class T>
HWY_INLINE T largest_of(const T* row, int64_t count) {
  return fold_row(count, -kInfinity<T>, Largest(),
                  [&](auto at) TENSEL_LANES { return at.load(row, -kInfinity<T>); });
}

}  // namespace
}  // namespace tensel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
