// Exponentials, and the hyperbolic and logistic functions made from them.
#if defined(TENSEL_MATH_EXPONENTIAL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TENSEL_MATH_EXPONENTIAL_H_
#undef TENSEL_MATH_EXPONENTIAL_H_
#else
#define TENSEL_MATH_EXPONENTIAL_H_
#endif

#include "tensel/math/approximation.h"

HWY_BEFORE_NAMESPACE();
namespace tensel::math::HWY_NAMESPACE {

namespace detail {

/// log(2) in two parts. The first is short enough that its product with an exponent is exact.
template <class V>
HWY_INLINE V ln2_high() {
  return constant<V>(0x1.62e4p-1, 0x1.62e42fefa4p-1);
}

template <class V>
HWY_INLINE V ln2_low() {
  return constant<V>(0x1.7f7d1cp-20, -0x1.8432a1b0e2634p-43);
}

/// Within this of zero, exp is a normal number.
template <class V>
HWY_INLINE V exp_limit() {
  return constant<V>(86, 707);
}

/// A whole number n, and 2^n if that is normal.
template <class V>
struct Octave {
  V n;
  V scale;
};

/// The octave nearest to x * factor. Its scale is further multiplied by 2^kBoost.
template <int kBoost = 0, class V>
HWY_INLINE Octave<V> nearest_octave(V x, V factor) {
  const V rounder = constant<V>(kRounder<V> + kExponentBias<V> + kBoost);
  const V biased = fma(x, factor, rounder);
  return {biased - rounder, bits_as<Lane<V>>(hn::ShiftLeft<kFractionBits<V>>(as_unsigned(biased)))};
}

/// expm1(r), for r within log(2) / 2 of zero.
template <class V>
HWY_INLINE V small_expm1(V r) {
  return fma(r * r, polynomial(r, Fits<V>::kExpm1), r);
}

/// exp(x) as scale * (1 + excess).
template <class V>
struct ExpParts {
  V scale;
  V excess;
};

template <int kBoost = 0, class V>
HWY_INLINE ExpParts<V> exp_parts(V x) {
  const auto [n, scale] = nearest_octave<kBoost>(x, constant<V>(std::numbers::log2e));
  const V r = hn::NegMulAdd(n, ln2_low<V>(), hn::NegMulAdd(n, ln2_high<V>(), x));
  return {scale, small_expm1(r)};
}

/// exp(x + low) * 2^kBoost, where `low` is under 1/4 and the result is normal. Results that the
/// type can hold come out exact.
template <int kBoost = 0, class V>
HWY_INLINE V exp_of_sum(V x, V low) {
  const auto [n, scale] = nearest_octave<kBoost>(x + low, constant<V>(std::numbers::log2e));
  const V head = hn::NegMulAdd(n, ln2_high<V>(), x);
  const V tail = hn::NegMulAdd(n, ln2_low<V>(), low);
  const V r = head + tail;
  return fma(head + fma(r * r, polynomial(r, Fits<V>::kExpm1), tail), scale, scale);
}

template <int kBoost = 0, class V>
HWY_INLINE V ordinary_exp(V x) {
  const auto [scale, excess] = exp_parts<kBoost>(x);
  return fma(excess, scale, scale);
}

/// A lane that underflows takes several times as long. Times 2^kSafeBoost, any exp that does not
/// round to zero is normal; and at kVanishing the scale has an exponent field of 0, so it is zero.
template <class V>
inline constexpr int kSafeBoost = Limits<V>::digits + 8;
template <class V>
inline constexpr double kUnboost = 1.0 / (int64_t{1} << kSafeBoost<V>);
template <class V>
inline constexpr double kVanishing = -(kExponentBias<V> + kSafeBoost<V>)*std::numbers::ln2;

/// exp(x) * 2^kSafeBoost for x <= 0, with no rare lanes.
template <class V>
HWY_INLINE V boosted_exp(V x) {
  return ordinary_exp<kSafeBoost<V>>(at_least(x, constant<V>(kVanishing<V>)));
}

template <class V>
HWY_INLINE V ordinary_expm1(V x) {
  const auto [scale, excess] = exp_parts(x);
  return fma(excess, scale, scale - constant<V>(1));
}

/// x * 2^n in two steps, for x near 1 and a whole n up to twice the largest exponent. At the
/// lowest n both steps are zero, which is much quicker than underflowing.
template <class V>
HWY_INLINE V scale_far(V x, V n) {
  const auto half = nearest_octave(n, constant<V>(0.5));
  return x * half.scale * nearest_octave(n - half.n, constant<V>(1)).scale;
}

template <class V>
HWY_INLINE V clamp_magnitude(V x, V limit) {
  return copysign(at_most(abs(x), limit), x);
}

/// Stays in vectors, because a logsumexp of masked scores is full of such lanes.
template <class V>
V extreme_exp(V x) {
  x = clamp_magnitude(x, constant<V>(176, 1418.2));
  const V n = nearest_octave(x, constant<V>(std::numbers::log2e)).n;
  return scale_far(exp_parts(x).excess + constant<V>(1), n);
}

template <class V>
HWY_INLINE V small_exp2m1(V r) {
  return small_expm1(r * constant<V>(std::numbers::ln2));
}

template <class V>
V extreme_exp2(V x) {
  x = clamp_magnitude(x, constant<V>(2 * kExponentBias<V>));
  const V n = round(x);
  return scale_far(small_exp2m1(x - n) + constant<V>(1), n);
}

template <class V>
V extreme_expm1(V x) {
  return extreme_exp(x) - constant<V>(1);
}

template <class V>
V extreme_sigmoid(V x) {
  return extreme_exp(at_most(x, constant<V>(0)));
}

}  // namespace detail

template <class V>
HWY_INLINE V exp(V x) {
  using namespace detail;
  return unless_rare<extreme_exp<V>>(lt(abs(x), exp_limit<V>()), ordinary_exp(x), x);
}

template <class V>
HWY_INLINE V exp2(V x) {
  using namespace detail;
  const auto [n, scale] = nearest_octave(x, constant<V>(1));
  const auto ordinary = lt(abs(x), constant<V>(kExponentBias<V> - 3));
  return unless_rare<extreme_exp2<V>>(ordinary, fma(small_exp2m1(x - n), scale, scale), x);
}

template <class V>
HWY_INLINE V expm1(V x) {
  using namespace detail;
  const V result = hn::Or(ordinary_expm1(x), sign_of(x));
  return unless_rare<extreme_expm1<V>>(lt(abs(x), exp_limit<V>()), result, x);
}

template <class V>
HWY_INLINE V sigmoid(V x) {
  using namespace detail;
  const V one = constant<V>(1);
  const auto [scale, excess] = exp_parts(neg(x));
  const V result = one / fma(excess, scale, scale + one);
  return unless_rare<extreme_sigmoid<V>>(lt(abs(x), exp_limit<V>()), result, x);
}

template <class V>
HWY_INLINE V tanh(V x) {
  using namespace detail;
  const V a = at_most(abs(x), constant<V>(10, 20));
  const V grown = ordinary_expm1(a + a);
  return hn::Or(grown / (grown + constant<V>(2)), sign_of(x));
}

template <class V>
V sinh(V x) {
  using namespace detail;
  const V grown = ordinary_expm1(abs(x));
  const V result = (grown + (grown / (grown + constant<V>(1)))) * copysign(constant<V>(0.5), x);
  return unless_rare<scalar::sinh<Lane<V>>>(lt(abs(x), exp_limit<V>()), result, x);
}

template <class V>
V cosh(V x) {
  using namespace detail;
  const V half = constant<V>(0.5);
  const V grown = ordinary_exp(abs(x));
  const V result = fma(grown, half, half / grown);
  return unless_rare<scalar::cosh<Lane<V>>>(lt(abs(x), exp_limit<V>()), result, x);
}

}  // namespace tensel::math::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
