#include "tensel/cpu/tap_kernels.h"

#include "tensel/runtime/highway_targets.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensel/cpu/tap_kernels.cpp"
#include <hwy/foreach_target.h>

#include "tensel/cpu/gemm_lanes.h"
#include "tensel/cpu/row_lanes.h"

HWY_BEFORE_NAMESPACE();
namespace tensel::cpu::HWY_NAMESPACE {
namespace {

// A rule says how a line's total starts, takes in a tap, and ends.

template <class T>
struct Weighted {
  HWY_INLINE Vec<T> start(auto /*at*/) const { return splat(initial); }
  HWY_INLINE Vec<T> add(Vec<T> total, Vec<T> value, int64_t tap, auto /*at*/) const {
    return hn::MulAdd(value, splat(weights[tap]), total);
  }
  HWY_INLINE Vec<T> finish(Vec<T> total) const { return total; }

  const T* weights;
  T initial;
};

template <class T>
struct WeightedByElement {
  HWY_INLINE Vec<T> start(auto at) const { return at.load(initial); }
  HWY_INLINE Vec<T> add(Vec<T> total, Vec<T> value, int64_t tap, auto at) const {
    return hn::MulAdd(value, at.load(weights + numbers[tap] * length), total);
  }
  HWY_INLINE Vec<T> finish(Vec<T> total) const { return total; }

  const T* weights;
  const int64_t* numbers;
  const T* initial;
  int64_t length;
};

template <class T>
struct Summed {
  HWY_INLINE Vec<T> start(auto /*at*/) const { return splat<T>(0); }
  HWY_INLINE Vec<T> add(Vec<T> total, Vec<T> value, int64_t /*tap*/, auto /*at*/) const {
    return total + value;
  }
  HWY_INLINE Vec<T> finish(Vec<T> total) const {
    if constexpr (std::is_floating_point_v<T>) {
      if (divisor != 1) return total / splat(static_cast<T>(divisor));
    }
    return total;
  }

  double divisor;
};

template <class T>
struct Greatest {
  HWY_INLINE Vec<T> start(auto /*at*/) const {
    return splat(std::is_integral_v<T> ? std::numeric_limits<T>::min() : -kInfinity<T>);
  }
  HWY_INLINE Vec<T> add(Vec<T> total, Vec<T> value, int64_t /*tap*/, auto /*at*/) const {
    return lanes::maximum(total, value);
  }
  HWY_INLINE Vec<T> finish(Vec<T> total) const { return total; }
};

/// One output line.
template <class T>
struct Line {
  /// Computes `Vectors` vectors, the first of which is `first`.
  template <int Vectors, class Rule, class Position>
  HWY_INLINE void combine(const Rule& rule, Position first) const {
    Vec<T> totals[Vectors];
    Position at[Vectors];
#pragma GCC unroll 8
    for (int v = 0; v < Vectors; ++v) {
      at[v] = first;
      at[v].index += v * kLanes<T>;
      totals[v] = rule.start(at[v]);
    }
    for (int64_t t = first_tap; t < last_tap; ++t) {
      const T* line = in + (indices[t] * step + shift + first.index);
      Position start = first;
      start.index = 0;
#pragma GCC unroll 8
      for (int v = 0; v < Vectors; ++v)
        totals[v] = rule.add(totals[v], start.load(line + v * kLanes<T>), t, at[v]);
    }
#pragma GCC unroll 8
    for (int v = 0; v < Vectors; ++v) at[v].store(rule.finish(totals[v]), out);
  }

  T* out;
  const T* in;
  const int64_t* indices;
  int64_t step;
  int64_t shift;
  int64_t first_tap;
  int64_t last_tap;
};

/// Takes the widest groups of vectors that fit. The last may overlap the one before it.
template <class T, class Rule>
HWY_NOINLINE void combine_lines(const Taps& given, const Rule rule) {
  constexpr int64_t kStep = kLanes<T>;
  const Taps taps = given;
  const int64_t length = taps.length;
  Line<T> line{static_cast<T*>(taps.out),
               static_cast<const T*>(taps.in),
               taps.indices,
               taps.step,
               -taps.origin * taps.step,
               0,
               0};
  for (int64_t o = 0; o < taps.outputs;
       ++o, line.out += length, line.shift += taps.advance.value_or(0)) {
    line.first_tap = taps.starts[taps.advance ? 0 : o];
    line.last_tap = taps.starts[taps.advance ? 1 : o + 1];
    if (length < kStep) {
      line.template combine<1>(rule, PartialVector<T>{0, length});
      continue;
    }
    int64_t i = 0;
    if constexpr (std::is_same_v<T, float>) {
      for (; i + 8 * kStep <= length; i += 8 * kStep)
        line.template combine<8>(rule, WholeVector<T>{i});
    }
    for (; i + 2 * kStep < length && length >= 4 * kStep; i += 4 * kStep) {
      line.template combine<4>(rule, WholeVector<T>{std::min(i, length - 4 * kStep)});
    }
    for (; i < length; i += kStep)
      line.template combine<1>(rule, WholeVector<T>{std::min(i, length - kStep)});
  }
}

template <class T>
void weigh_taps(const Taps& taps, const void* weights, T initial) {
  combine_lines<T>(taps, Weighted<T>{static_cast<const T*>(weights), initial});
}

template <class T>
void weigh_taps_by_element(const Taps& taps, const void* weights, const int64_t* numbers,
                           const void* initial) {
  combine_lines<T>(taps, WeightedByElement<T>{static_cast<const T*>(weights), numbers,
                                              static_cast<const T*>(initial), taps.length});
}

void sum_taps(ScalarType dtype, const Taps& taps, double divisor) {
  if (dtype == kFloat) return combine_lines<float>(taps, Summed<float>{divisor});
  if (dtype == kDouble) return combine_lines<double>(taps, Summed<double>{divisor});
  combine_lines<int64_t>(taps, Summed<int64_t>{divisor});
}

void max_taps(ScalarType dtype, const Taps& taps) {
  if (dtype == kFloat) return combine_lines<float>(taps, Greatest<float>());
  if (dtype == kDouble) return combine_lines<double>(taps, Greatest<double>());
  combine_lines<int64_t>(taps, Greatest<int64_t>());
}

/// The vectors of a line that a few filters keep in registers.
constexpr int kBankVectors = kRegisters / 8;

/// Applies `Filters` filters, from `first` on, to the vectors from element `i` on.
template <class T, int Filters>
HWY_NOINLINE void filter_vectors(const Taps& taps, const FilterBank& bank, int64_t first,
                                 int64_t i) {
  constexpr int Vectors = kBankVectors;
  const int64_t count = taps.starts[1];
  const auto* biases = static_cast<const T*>(bank.biases);
  Vec<T> sums[Filters][Vectors];
#pragma GCC unroll 32
  for (int n = 0; n < Filters * Vectors; ++n) {
    sums[n / Vectors][n % Vectors] = splat<T>(biases == nullptr ? 0 : biases[first + n / Vectors]);
  }
  const T* in = static_cast<const T*>(taps.in) + i;
  const T* weights = static_cast<const T*>(bank.weights) + first * count;
  const int64_t* indices = taps.indices;
  for (int64_t t = 0; t < count; ++t) {
    Vec<T> values[Vectors];
#pragma GCC unroll 4
    for (int v = 0; v < Vectors; ++v)
      values[v] = load_once(Tag<T>(), in + indices[t] + v * kLanes<T>);
#pragma GCC unroll 8
    for (int f = 0; f < Filters; ++f) {
      const Vec<T> weight = splat(weights[f * count + t]);
#pragma GCC unroll 4
      for (int v = 0; v < Vectors; ++v) sums[f][v] = hn::MulAdd(values[v], weight, sums[f][v]);
    }
  }
  T* out = static_cast<T*>(taps.out) + first * bank.spacing + i;
  const int64_t spacing = bank.spacing;
#pragma GCC unroll 32
  for (int n = 0; n < Filters * Vectors; ++n) {
    lanes::store(sums[n / Vectors][n % Vectors],
                 out + n / Vectors * spacing + n % Vectors * kLanes<T>);
  }
}

template <class T>
void apply_filters(const Taps& taps, const FilterBank& bank) {
  constexpr int64_t kGroup = kBankVectors * kLanes<T>;
  if (bank.count < 3 || taps.length < kGroup) {
    Taps one = taps;
    for (int64_t f = 0; f < bank.count; ++f) {
      one.out = static_cast<T*>(taps.out) + f * bank.spacing;
      weigh_taps<T>(one, static_cast<const T*>(bank.weights) + f * taps.starts[1],
                    bank.biases == nullptr ? 0 : static_cast<const T*>(bank.biases)[f]);
    }
    return;
  }
  for (int64_t next = 0; next < taps.length; next += kGroup) {
    const int64_t i = std::min(next, taps.length - kGroup);
    for (int64_t f = 0; f < bank.count;) {
      // Sixes, then fours and threes to make up the count.
      const int64_t left = bank.count - f;
      const int64_t filters = left == 3 ? 3 : left == 6 || left > 8 ? 6 : 4;
      const auto apply = filters == 6   ? filter_vectors<T, 6>
                         : filters == 4 ? filter_vectors<T, 4>
                                        : filter_vectors<T, 3>;
      apply(taps, bank, std::min(f, bank.count - filters), i);
      f += filters;
    }
  }
}

}  // namespace
}  // namespace tensel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tensel::cpu {

void weigh_taps(ScalarType dtype, const Taps& taps, const void* weights) {
  if (dtype == kDouble) return TENSEL_FOR_TARGET(weigh_taps<double>)(taps, weights, 0);
  TENSEL_FOR_TARGET(weigh_taps<float>)(taps, weights, 0);
}

void weigh_taps_by_element(ScalarType dtype, const Taps& taps, const void* weights,
                           const int64_t* numbers, const void* initial) {
  if (dtype == kDouble)
    return TENSEL_FOR_TARGET(weigh_taps_by_element<double>)(taps, weights, numbers, initial);
  TENSEL_FOR_TARGET(weigh_taps_by_element<float>)(taps, weights, numbers, initial);
}

void apply_filters(ScalarType dtype, const Taps& taps, const FilterBank& filters) {
  if (dtype == kDouble) return TENSEL_FOR_TARGET(apply_filters<double>)(taps, filters);
  TENSEL_FOR_TARGET(apply_filters<float>)(taps, filters);
}

void sum_taps(ScalarType dtype, const Taps& taps, double divisor) {
  TENSEL_FOR_TARGET(sum_taps)(dtype, taps, divisor);
}

void max_taps(ScalarType dtype, const Taps& taps) { TENSEL_FOR_TARGET(max_taps)(dtype, taps); }

}  // namespace tensel::cpu
#endif
