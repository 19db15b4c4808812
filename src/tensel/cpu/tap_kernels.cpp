#include "tensel/cpu/tap_kernels.h"

#include "tensel/runtime/highway_targets.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensel/cpu/tap_kernels.cpp"
#include <hwy/foreach_target.h>

#include "tensel/cpu/gemm_lanes.h"

HWY_BEFORE_NAMESPACE();
namespace tensel::cpu::HWY_NAMESPACE {
namespace {

// A rule says how a vector's total starts, takes in a tap, and is written. `from` is where a group
// of vectors begins in its line, and `at` is a vector's place in that group.

template <class T>
struct Weighted {
  HWY_INLINE Vec<T> start(int64_t /*from*/, auto /*at*/) const { return splat(initial); }
  HWY_INLINE Vec<T> add(Vec<T> total, Vec<T> value, int64_t tap, int64_t /*from*/,
                        auto /*at*/) const {
    return hn::MulAdd(value, splat(weights[tap]), total);
  }
  HWY_INLINE void write(Vec<T> total, T* out, auto at) const { at.store(total, out); }

  const T* weights;
  T initial;
};

template <class T>
struct WeightedByElement {
  HWY_INLINE Vec<T> start(int64_t from, auto at) const { return at.load(initial + from); }
  HWY_INLINE Vec<T> add(Vec<T> total, Vec<T> value, int64_t tap, int64_t from, auto at) const {
    return hn::MulAdd(value, at.load(weights_of(tap, from)), total);
  }
  HWY_INLINE void write(Vec<T> total, T* out, auto at) const { at.store(total, out); }
  HWY_INLINE const T* weights_of(int64_t tap, int64_t from) const {
    return opaque(weights + (numbers[tap] * length + from));
  }

  const T* weights;
  const int64_t* numbers;
  const T* initial;
  int64_t length;
};

template <class T>
struct Summed {
  HWY_INLINE Vec<T> start(int64_t /*from*/, auto /*at*/) const { return splat<T>(0); }
  HWY_INLINE Vec<T> add(Vec<T> total, Vec<T> value, auto... /*place*/) const {
    return total + value;
  }
  HWY_INLINE void write(Vec<T> total, T* out, auto at) const {
    if constexpr (std::is_floating_point_v<T>) {
      if (divisor != 1) total = total / splat(static_cast<T>(divisor));
    }
    at.store(total, out);
  }

  double divisor;
};

template <class T>
struct Greatest {
  HWY_INLINE Vec<T> start(int64_t /*from*/, auto /*at*/) const {
    return splat(std::is_integral_v<T> ? std::numeric_limits<T>::min() : -kInfinity<T>);
  }
  HWY_INLINE Vec<T> add(Vec<T> total, Vec<T> value, auto... /*place*/) const {
    return lanes::maximum(total, value);
  }
  HWY_INLINE void write(Vec<T> total, T* out, auto at) const { at.store(total, out); }
};

template <class T>
struct Winning {
  struct Total {
    Vec<T> value;
    Vec<T> tap;
  };

  HWY_INLINE Total start(int64_t /*from*/, auto /*at*/) const {
    return {splat(floor), splat<T>(-1)};
  }
  HWY_INLINE Total add(Total total, Vec<T> value, int64_t tap, auto... /*place*/) const {
    auto wins = hn::Gt(value, total.value);
    if constexpr (std::is_floating_point_v<T>) wins = hn::Or(wins, hn::IsNaN(value));
    return {hn::IfThenElse(wins, value, total.value),
            hn::IfThenElse(wins, splat(static_cast<T>(tap)), total.tap)};
  }
  HWY_INLINE void write(Total total, T* out, auto at) const {
    at.store(total.value, out);
    at.store(total.tap, winners + (out - maxima));
  }

  T floor;
  const T* maxima;
  T* winners;
};

/// One output line.
template <class T>
struct Line {
  /// Computes `Vectors` vectors, the first of which is `first`.
  template <int Vectors, class Rule, class Position>
  HWY_INLINE void combine(const Rule& rule, Position first) const {
    const int64_t from = first.index;
    decltype(rule.start(from, first)) totals[Vectors];
    Position at[Vectors];
#pragma GCC unroll 8
    for (int v = 0; v < Vectors; ++v) {
      at[v] = first;
      at[v].index = v * kLanes<T>;
      totals[v] = rule.start(from, at[v]);
    }
    for (int64_t t = first_tap; t < last_tap; ++t) {
      const T* line = opaque(in + (indices[t] * step + shift + from));
#pragma GCC unroll 8
      for (int v = 0; v < Vectors; ++v)
        totals[v] = rule.add(totals[v], at[v].load(line), t, from, at[v]);
    }
#pragma GCC unroll 8
    for (int v = 0; v < Vectors; ++v) rule.write(totals[v], out + from, at[v]);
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
    if constexpr (std::is_same_v<T, float> && !std::is_same_v<Rule, Winning<T>>) {
      for (; i + 8 * kStep <= length; i += 8 * kStep)
        line.template combine<8>(rule, WholeVector<T>{i});
    }
    if constexpr (std::is_floating_point_v<T>) {
      for (; i + 2 * kStep < length && length >= 4 * kStep; i += 4 * kStep) {
        line.template combine<4>(rule, WholeVector<T>{std::min(i, length - 4 * kStep)});
      }
    }
    for (; i < length; i += kStep)
      line.template combine<1>(rule, WholeVector<T>{std::min(i, length - kStep)});
  }
}

/// An output line whose few taps stay in registers. It is at least a vector long.
template <int Count, class T>
HWY_INLINE void weigh_line(T* out, const Taps& taps, const int64_t* indices, const T* weights) {
  const T* lines[Count];
  Vec<T> factors[Count];
#pragma GCC unroll 4
  for (int t = 0; t < Count; ++t) {
    lines[t] = static_cast<const T*>(taps.in) + (indices[t] - taps.origin) * taps.step;
    factors[t] = splat(weights[t]);
  }
  const auto weigh = [&](int64_t i) TENSEL_LANES {
    Vec<T> total = splat<T>(0);
#pragma GCC unroll 4
    for (int t = 0; t < Count; ++t)
      total = hn::MulAdd(lanes::load(lines[t] + i), factors[t], total);
    lanes::store(total, out + i);
  };
  const int64_t last = taps.length - kLanes<T>;
  for (int64_t i = 0; i < last; i += kLanes<T>) weigh(i);
  weigh(last);
}

template <class T>
void weigh_taps(const Taps& given, const void* weights) {
  const Weighted<T> rule{static_cast<const T*>(weights), 0};
  if (given.length < kLanes<T>) return combine_lines<T>(given, rule);
  const Taps taps = given;
  T* out = static_cast<T*>(taps.out);
  for (int64_t o = 0; o < taps.outputs; ++o, out += taps.length) {
    const int64_t first = taps.starts[o];
    const int64_t count = taps.starts[o + 1] - first;
    if (count == 2) {
      weigh_line<2>(out, taps, taps.indices + first, rule.weights + first);
    } else if (count == 4) {
      weigh_line<4>(out, taps, taps.indices + first, rule.weights + first);
    } else if (count == 1) {
      weigh_line<1>(out, taps, taps.indices + first, rule.weights + first);
    } else {
      combine_lines<T>(
          {out, taps.in, taps.length, 1, taps.starts + o, taps.indices, taps.origin, taps.step},
          rule);
    }
  }
}

template <class T>
void weigh_short_taps(const Taps& taps, int64_t pairs, const void* factors) {
  const auto* in = static_cast<const T*>(taps.in);
  const auto* weights = static_cast<const T*>(factors);
  auto* out = static_cast<T*>(taps.out);
  const int64_t* indices = taps.indices;
  const int64_t length = taps.length;
  int64_t o = 0;
  for (; length == 1 && o + kLanes<T> <= pairs; o += kLanes<T>) {
    const auto terms = [&](int64_t tap) TENSEL_LANES {
      return load_runs<2, 2>(Tag<T>(), in, indices + tap) * lanes::load(weights + tap);
    };
    const Vec<T> lower = terms(2 * o);
    const Vec<T> upper = terms(2 * o + kLanes<T>);
    lanes::store(hn::ConcatEven(Tag<T>(), upper, lower) + hn::ConcatOdd(Tag<T>(), upper, lower),
                 out + o);
  }
  if (const hn::CappedTag<T, 4> d; length > 1 && hn::MaxLanes(d) == 4) {
    // A vector runs on into the next line, so it stops short of the last.
    const int64_t last_input = indices[taps.starts[taps.outputs] - 1];
    for (; o < std::min(pairs, taps.outputs - 1) && indices[2 * o + 1] < last_input; ++o) {
      const T* left = in + indices[2 * o] * length;
      hn::StoreU(hn::LoadU(d, left) * hn::Set(d, weights[2 * o]) +
                     hn::LoadU(d, left + length) * hn::Set(d, weights[2 * o + 1]),
                 d, out + o * length);
    }
  }
  for (; o < taps.outputs; ++o) {
    const int64_t first = taps.starts[o];
    for (int64_t i = 0; i < length; ++i) {
      T sum = in[indices[first] * length + i] * weights[first];
      for (int64_t t = first + 1; t < taps.starts[o + 1]; ++t)
        sum += in[indices[t] * length + i] * weights[t];
      out[o * length + i] = sum;
    }
  }
}

/// Computes `Vectors` vectors of `Outputs` successive outputs, which share each load of a weight.
template <int Outputs, int Vectors, class T>
HWY_INLINE void weigh_neighbours(const Taps& taps, const WeightedByElement<T>& rule, int64_t first,
                                 int64_t from) {
  Vec<T> totals[Outputs][Vectors];
  const T* lines[Outputs];
#pragma GCC unroll 8
  for (int o = 0; o < Outputs; ++o) {
    lines[o] =
        opaque(static_cast<const T*>(taps.in) + ((first + o) * taps.advance.value_or(0) + from));
#pragma GCC unroll 2
    for (int v = 0; v < Vectors; ++v)
      totals[o][v] = lanes::load(rule.initial + from + v * kLanes<T>);
  }
  for (int64_t t = 0, count = taps.starts[1]; t < count; ++t) {
#pragma GCC unroll 2
    for (int v = 0; v < Vectors; ++v) {
      const Vec<T> factor = load_once(Tag<T>(), rule.weights_of(t, from) + v * kLanes<T>);
#pragma GCC unroll 8
      for (int o = 0; o < Outputs; ++o)
        totals[o][v] = hn::MulAdd(lanes::load(lines[o] + taps.indices[t] + v * kLanes<T>), factor,
                                  totals[o][v]);
    }
  }
  T* out = static_cast<T*>(taps.out) + first * taps.length + from;
#pragma GCC unroll 8
  for (int i = 0; i < Outputs * Vectors; ++i)
    lanes::store(totals[i / Vectors][i % Vectors],
                 out + i / Vectors * taps.length + i % Vectors * kLanes<T>);
}

/// The last group of outputs, or of vectors, may overlap the one before it.
template <class T>
void weigh_taps_by_element(const Taps& given, const void* weights, const int64_t* numbers,
                           const void* initial) {
  constexpr int64_t kStep = kLanes<T>;
  const Taps taps = given;
  const WeightedByElement<T> rule{static_cast<const T*>(weights), numbers,
                                  static_cast<const T*>(initial), taps.length};
  const bool in_pairs =
      taps.length % (2 * kStep) == 0 || taps.length > 8 * kStep || taps.outputs < 8;
  if (taps.outputs < 4 || taps.length < (in_pairs ? 2 : 1) * kStep)
    return combine_lines<T>(given, rule);
  for (int64_t o = 0; in_pairs && o < taps.outputs; o += 4) {
    for (int64_t i = 0; i < taps.length; i += 2 * kStep)
      weigh_neighbours<4, 2>(taps, rule, std::min(o, taps.outputs - 4),
                             std::min(i, taps.length - 2 * kStep));
  }
  for (int64_t o = 0; !in_pairs && o < taps.outputs; o += 8) {
    for (int64_t i = 0; i < taps.length; i += kStep)
      weigh_neighbours<8, 1>(taps, rule, std::min(o, taps.outputs - 8),
                             std::min(i, taps.length - kStep));
  }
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

template <class T>
void argmax_taps(const Taps& taps, const Scalar& floor, void* winners) {
  combine_lines<T>(
      taps, Winning<T>{floor.cast<T>(), static_cast<const T*>(taps.out), static_cast<T*>(winners)});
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
      const T bias = bank.biases == nullptr ? 0 : static_cast<const T*>(bank.biases)[f];
      combine_lines<T>(one,
                       Weighted<T>{static_cast<const T*>(bank.weights) + f * taps.starts[1], bias});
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
  if (dtype == kDouble) return TENSEL_FOR_TARGET(weigh_taps<double>)(taps, weights);
  TENSEL_FOR_TARGET(weigh_taps<float>)(taps, weights);
}

void weigh_short_taps(ScalarType dtype, const Taps& taps, int64_t pairs, const void* weights) {
  if (dtype == kDouble) return TENSEL_FOR_TARGET(weigh_short_taps<double>)(taps, pairs, weights);
  TENSEL_FOR_TARGET(weigh_short_taps<float>)(taps, pairs, weights);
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

void argmax_taps(ScalarType dtype, const Taps& taps, const Scalar& floor, void* winners) {
  if (dtype == kFloat) return TENSEL_FOR_TARGET(argmax_taps<float>)(taps, floor, winners);
  if (dtype == kDouble) return TENSEL_FOR_TARGET(argmax_taps<double>)(taps, floor, winners);
  TENSEL_FOR_TARGET(argmax_taps<int64_t>)(taps, floor, winners);
}

}  // namespace tensel::cpu
#endif
