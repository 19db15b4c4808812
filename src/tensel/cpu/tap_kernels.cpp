#include "tensel/cpu/tap_kernels.h"

#include "tensel/runtime/highway_targets.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensel/cpu/tap_kernels.cpp"
#include <hwy/foreach_target.h>

#include "tensel/cpu/row_lanes.h"

HWY_BEFORE_NAMESPACE();
namespace tensel::cpu::HWY_NAMESPACE {
namespace {

// A rule says how a line's total starts, takes in a tap, and ends.

template <class T>
struct Weighted {
  HWY_INLINE Vec<T> start() const { return splat(initial); }
  HWY_INLINE Vec<T> weight(int64_t tap) const { return splat(weights[tap]); }
  HWY_INLINE Vec<T> add(Vec<T> total, Vec<T> value, Vec<T> weight) const {
    return hn::MulAdd(value, weight, total);
  }
  HWY_INLINE Vec<T> finish(Vec<T> total) const {
    return as_bytes ? hn::Min(hn::Max(hn::Floor(total), splat<T>(0)), splat<T>(255)) : total;
  }

  const T* weights;
  T initial;
  bool as_bytes;
};

template <class T>
struct Summed {
  HWY_INLINE Vec<T> start() const { return splat<T>(0); }
  HWY_INLINE int weight(int64_t /*tap*/) const { return 1; }
  HWY_INLINE Vec<T> add(Vec<T> total, Vec<T> value, int /*weight*/) const { return total + value; }
  HWY_INLINE Vec<T> finish(Vec<T> total) const { return total; }
};

template <class T>
struct Greatest : Summed<T> {
  HWY_INLINE Vec<T> start() const {
    return splat(std::is_integral_v<T> ? std::numeric_limits<T>::min() : -kInfinity<T>);
  }
  HWY_INLINE Vec<T> add(Vec<T> total, Vec<T> value, int /*weight*/) const {
    return lanes::maximum(total, value);
  }
};

/// Computes `Vectors` vectors of output line `o`, the first of which is `at`.
template <int Vectors, class T, class Rule, class Position>
HWY_INLINE void combine_vectors(const Taps& taps, const Rule& rule, int64_t o, Position at) {
  Vec<T> totals[Vectors];
#pragma GCC unroll 8
  for (int v = 0; v < Vectors; ++v) totals[v] = rule.start();
  for (int64_t t = taps.starts[o]; t < taps.starts[o + 1]; ++t) {
    const T* line = static_cast<const T*>(taps.in) + (taps.indices[t] - taps.origin) * taps.step;
    const auto weight = rule.weight(t);
#pragma GCC unroll 8
    for (int v = 0; v < Vectors; ++v) {
      totals[v] = rule.add(totals[v], at.load(line + v * kLanes<T>), weight);
    }
  }
  T* out = static_cast<T*>(taps.out) + o * taps.length;
#pragma GCC unroll 8
  for (int v = 0; v < Vectors; ++v) at.store(rule.finish(totals[v]), out + v * kLanes<T>);
}

/// The last group of a line overlaps the one before it.
template <class T, int Vectors = 8, class Rule>
HWY_INLINE void combine_lines(const Taps taps, const Rule rule) {
  constexpr int64_t kGroup = Vectors * kLanes<T>;
  if (taps.length >= kGroup &&
      (Vectors < 8 || taps.length % kGroup == 0 || taps.length > 2 * kGroup)) {
    for (int64_t o = 0; o < taps.outputs; ++o) {
      for (int64_t i = 0; i < taps.length; i += kGroup) {
        combine_vectors<Vectors, T>(taps, rule, o,
                                    WholeVector<T>{std::min(i, taps.length - kGroup)});
      }
    }
  } else if constexpr (Vectors > 1) {
    combine_lines<T, Vectors == 8 ? 4 : 1>(taps, rule);
  } else {
    for (int64_t o = 0; o < taps.outputs; ++o) {
      combine_vectors<1, T>(taps, rule, o, PartialVector<T>{0, taps.length});
    }
  }
}

template <class T>
void weigh_taps(const Taps& taps, const void* weights, double initial, bool as_bytes) {
  combine_lines<T>(taps,
                   Weighted<T>{static_cast<const T*>(weights), static_cast<T>(initial), as_bytes});
}

template <template <class> class Rule>
void fold_taps(ScalarType dtype, const Taps& taps) {
  if (dtype == kFloat) return combine_lines<float>(taps, Rule<float>());
  if (dtype == kDouble) return combine_lines<double, 4>(taps, Rule<double>());
  combine_lines<int64_t, 1>(taps, Rule<int64_t>());
}

void sum_taps(ScalarType dtype, const Taps& taps) { fold_taps<Summed>(dtype, taps); }
void max_taps(ScalarType dtype, const Taps& taps) { fold_taps<Greatest>(dtype, taps); }

}  // namespace
}  // namespace tensel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tensel::cpu {

void weigh_taps(ScalarType dtype, const Taps& taps, const void* weights, double initial,
                bool as_bytes) {
  if (dtype == kDouble)
    return TENSEL_FOR_TARGET(weigh_taps<double>)(taps, weights, initial, as_bytes);
  TENSEL_FOR_TARGET(weigh_taps<float>)(taps, weights, initial, as_bytes);
}

void sum_taps(ScalarType dtype, const Taps& taps) { TENSEL_FOR_TARGET(sum_taps)(dtype, taps); }

void max_taps(ScalarType dtype, const Taps& taps) { TENSEL_FOR_TARGET(max_taps)(dtype, taps); }

}  // namespace tensel::cpu
#endif
