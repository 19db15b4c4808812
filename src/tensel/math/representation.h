// Functions on the parts of a floating-point number. All are exact.
#if defined(TENSEL_MATH_REPRESENTATION_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TENSEL_MATH_REPRESENTATION_H_
#undef TENSEL_MATH_REPRESENTATION_H_
#else
#define TENSEL_MATH_REPRESENTATION_H_
#endif

#include "tensel/math/exponential.h"

HWY_BEFORE_NAMESPACE();
namespace tensel::math::HWY_NAMESPACE {

namespace detail {

template <class V>
HWY_INLINE auto is_positive_normal(V x) {
  return hn::And(ge(x, splat(Limits<V>::min())), le(x, splat(Limits<V>::max())));
}

/// A positive normal number as mantissa * 2^exponent.
template <class V>
struct Split {
  V mantissa;
  V exponent;
};

/// Puts the mantissa in [low, 2 * low), for `low` in [1/2, 1].
template <class V>
HWY_INLINE Split<V> split(V x, V low) {
  constexpr int kBits = kFractionBits<V>;
  const auto above = as_signed(x) - as_signed(low);
  const auto octaves = hn::And(above, as_signed(constant<V>(-Limits<V>::infinity())));
  const V mantissa = bits_as<Lane<V>>(as_signed(x) - octaves);
  if constexpr (kIsFloat<V>) {
    return {mantissa, hn::ConvertTo(Tag<float>(), hn::ShiftRight<kBits>(above))};
  } else {
    // Before AVX-512, 64-bit lanes have neither a signed shift nor a conversion.
    const V offset = constant<V>(0x1p52 + 0x800);
    const V field = bits_as<double>(hn::ShiftRight<kBits>(as_unsigned(above)));
    return {mantissa, hn::Xor(field, offset) - offset};
  }
}

}  // namespace detail

/// x * 2^exponent, for a whole, infinite or NaN exponent.
template <class V>
HWY_INLINE V ldexp(V x, V exponent) {
  using namespace detail;
  const V result = x * nearest_octave(exponent, constant<V>(1)).scale;
  const auto ordinary = lt(abs(exponent), constant<V>(kExponentBias<V>));
  return unless_rare<scalar::ldexp<Lane<V>>>(ordinary, result, x, exponent);
}

template <class V>
HWY_INLINE V frexp_mantissa(V x) {
  using namespace detail;
  const auto zero = eq(x, constant<V>(0));
  const V result = copysign(hn::IfThenZeroElse(zero, split(abs(x), constant<V>(0.5)).mantissa), x);
  return unless_rare<scalar::frexp_mantissa<Lane<V>>>(hn::Or(zero, is_positive_normal(abs(x))),
                                                      result, x);
}

/// 0 for zero, infinity and NaN.
template <class V>
HWY_INLINE V frexp_exponent(V x) {
  using namespace detail;
  const auto zero = eq(x, constant<V>(0));
  const V result = hn::IfThenZeroElse(zero, split(abs(x), constant<V>(0.5)).exponent);
  return unless_rare<scalar::frexp_exponent<Lane<V>>>(hn::Or(zero, is_positive_normal(abs(x))),
                                                      result, x);
}

template <class V>
HWY_INLINE V nextafter(V from, V toward) {
  using namespace detail;
  const V least = splat(Limits<V>::denorm_min());
  const auto step = as_signed(least);
  const V inward = bits_as<Lane<V>>(as_signed(from) - step);
  const V outward = bits_as<Lane<V>>(as_signed(from) + step);
  V next = where(hn::Xor(lt(toward, from), signbit(from)), inward, outward);
  next = where(eq(from, constant<V>(0)), copysign(least, toward), next);
  next = where(eq(from, toward), toward, next);
  return where(hn::Or(hn::IsNaN(from), hn::IsNaN(toward)), from + toward, next);
}

}  // namespace tensel::math::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
