// Powers and the hypotenuse.
#if defined(TENSEL_MATH_POWER_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TENSEL_MATH_POWER_H_
#undef TENSEL_MATH_POWER_H_
#else
#define TENSEL_MATH_POWER_H_
#endif

#include "tensel/math/logarithm.h"

HWY_BEFORE_NAMESPACE();
namespace tensel::math::HWY_NAMESPACE {

namespace detail {

template <class V>
HWY_NOINLINE V integer_pow(V base, V exponent) {
  const V zero = constant<V>(0);
  const V one = constant<V>(1);
  const auto negative = lt(exponent, zero);
  V result = hn::IfThenZeroElse(hn::And(negative, ne(abs(base), one)), one);
  for (V bits = where(negative, hn::And(exponent, one), exponent);; base = mul(base, base)) {
    result = where(hn::TestBit(bits, one), mul(result, base), result);
    bits = bits_as<Lane<V>>(hn::ShiftRight<1>(as_unsigned(bits)));
    if (all_of<V>(eq(bits, zero))) return result;
  }
}

template <class V>
struct Sum {
  V high;
  V low;
};

/// The logarithm of a positive normal number. Only `low`, which is under 1/256, has been rounded.
template <class V>
HWY_INLINE Sum<V> precise_log(V x) {
  const V one = constant<V>(1);
  const auto [mantissa, exponent] = split_around_one(x);
  const V f = mantissa - one;
  const V s = f / (mantissa + one);
  const V square = s * s;
  const V twice = s + s;
  // The division's remainder adds remainder / (1 + s) to the logarithm.
  const V overshoot = product_error(s, f, f - twice);
  const V octaves = exponent * ln2_high<V>();
  const V high = octaves + twice;
  const V lost = fma(exponent, ln2_low<V>(), octaves - high + twice);
  const V small = hn::NegMulAdd(overshoot, one - s + square, lost);
  return {high, fma(s * square, polynomial(square, Fits<V>::kLogRatio), small)};
}

/// Completes pow, given |x|^y in the lanes that are `known`. Negative and zero bases are common
/// enough to stay in vectors, as are results far out of range.
template <class M, class V>
HWY_NOINLINE V finish_pow(M known, V magnitude, V power, V x, V y) {
  const V zero = constant<V>(0);
  const auto zero_base = eq(x, zero);
  const auto far = hn::And(is_positive_normal(abs(x)), gt(abs(power), constant<V>(110, 770)));
  const auto saturates = hn::Or(far, hn::And(zero_base, gt(abs(y), zero)));
  const V limit = hn::IfThenElseZero(gt(power, zero), splat(Limits<V>::infinity()));
  V result = where(saturates, limit, magnitude);
  const V half = y * constant<V>(0.5);
  const auto whole = eq(trunc(y), y);
  result = where(hn::And(whole, ne(trunc(half), half)), copysign(result, x), result);
  result = where(hn::AndNot(whole, lt(x, zero)), splat(Limits<V>::quiet_NaN()), result);
  return unless_rare<scalar::pow<Lane<V>>>(hn::Or(known, saturates), result, x, y);
}

template <class V>
HWY_NOINLINE V floating_pow(V x, V y) {
  const auto [high, low] = precise_log(abs(x));
  const V power = y * high;
  const V correction = fma(y, low, product_error(y, high, power));
  const V magnitude = exp_of_sum(power, correction);
  // A large correction has magnified the rounding of `low`.
  const auto accurate =
      hn::And(lt(abs(power), exp_limit<V>()), lt(abs(correction), constant<V>(0.25)));
  if (HWY_LIKELY(all_of<V>(hn::And(accurate, is_positive_normal(x))))) return magnitude;
  return finish_pow(hn::And(accurate, is_positive_normal(abs(x))), magnitude, power, x, y);
}

}  // namespace detail

/// For every lane type. An integer to a negative power is 0, unless the base is 1 or -1.
template <class V>
HWY_INLINE V pow(V base, V exponent) {
  if constexpr (kIsFloating<V>) {
    return detail::floating_pow(base, exponent);
  } else {
    return detail::integer_pow(base, exponent);
  }
}

template <class V>
HWY_INLINE V hypot(V a, V b) {
  using namespace detail;
  const V sum = fma(a, a, b * b);
  const auto in_range =
      hn::And(gt(sum, constant<V>(0x1p-120, 0x1p-1000)), le(sum, splat(Limits<V>::max())));
  const auto ordinary = hn::Or(in_range, eq(hn::Or(a, b), constant<V>(0)));
  return unless_rare<scalar::hypot<Lane<V>>>(ordinary, sqrt(sum), a, b);
}

}  // namespace tensel::math::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
