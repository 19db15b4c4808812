// Logarithms, and the inverse hyperbolic functions made from them.
#if defined(TENSEL_MATH_LOGARITHM_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TENSEL_MATH_LOGARITHM_H_
#undef TENSEL_MATH_LOGARITHM_H_
#else
#define TENSEL_MATH_LOGARITHM_H_
#endif

#include "tensel/math/representation.h"

HWY_BEFORE_NAMESPACE();
namespace tensel::math::HWY_NAMESPACE {

namespace detail {

/// Splits so that the mantissa's logarithm is as small as can be.
template <class V>
HWY_INLINE Split<V> split_around_one(V x) {
  return split(x, constant<V>(std::numbers::sqrt2 / 2));
}

/// log1p(f), for 1 + f within a factor sqrt(2) of 1.
template <class V>
HWY_INLINE V small_log1p(V f) {
  if constexpr (kIsFloat<V>) {
    return fma(f * f, polynomial(f, Fits<V>::kLog1p), f);
  } else {
    // 2s = f - s f, and starting from the exact f hides the rounding of s.
    const V s = f / (f + constant<V>(2));
    const V square = s * s;
    return fma(s, hn::MulSub(square, polynomial(square, Fits<V>::kLogRatio), f), f);
  }
}

enum class Base : uint8_t { E, Two, Ten };

/// The logarithm of (1 + f) * 2^exponent.
template <Base kBase, class V>
HWY_INLINE V assemble_log(V f, V exponent) {
  const V natural = small_log1p(f);
  if constexpr (kBase == Base::E) {
    return fma(exponent, constant<V>(std::numbers::ln2), natural);
  } else if constexpr (kBase == Base::Two) {
    return fma(natural, constant<V>(std::numbers::log2e), exponent);
  } else {
    // log10(2) in two parts, so that powers of ten give whole numbers.
    const V low = exponent * constant<V>(0x1.3509f8p-18, -0x1.80433b83b532ap-44);
    return fma(exponent, constant<V>(0x1.344p-2, 0x1.34413509f8p-2),
               fma(natural, constant<V>(std::numbers::log10e), low));
  }
}

/// For all but the positive normal numbers.
template <Base kBase, class V>
V extreme_log(V x) {
  const V zero = constant<V>(0);
  const V infinity = splat(Limits<V>::infinity());
  const V special =
      where(eq(x, zero), neg(infinity), where(lt(x, zero), splat(Limits<V>::quiet_NaN()), x));
  const auto denormal = hn::And(gt(x, zero), lt(x, splat(Limits<V>::min())));
  if (all_of<V>(hn::Not(denormal))) return special;
  const auto [mantissa, exponent] = split_around_one(x * constant<V>(0x1p64));
  return where(denormal, assemble_log<kBase>(mantissa - constant<V>(1), exponent - constant<V>(64)),
               special);
}

template <Base kBase, class V>
HWY_INLINE V logarithm(V x) {
  const auto [mantissa, exponent] = split_around_one(x);
  const V result = assemble_log<kBase>(mantissa - constant<V>(1), exponent);
  return unless_rare<extreme_log<kBase, V>>(is_positive_normal(x), result, x);
}

template <class V>
V extreme_log1p(V x) {
  return logarithm<Base::E>(x + constant<V>(1));
}

/// Below this, squares stay finite.
inline constexpr double kSquarable = 0x1p60;

}  // namespace detail

template <class V>
HWY_INLINE V log(V x) {
  return detail::logarithm<detail::Base::E>(x);
}

template <class V>
HWY_INLINE V log2(V x) {
  return detail::logarithm<detail::Base::Two>(x);
}

template <class V>
HWY_INLINE V log10(V x) {
  return detail::logarithm<detail::Base::Ten>(x);
}

template <class V>
HWY_INLINE V log1p(V x) {
  using namespace detail;
  const V one = constant<V>(1);
  const V sum = x + one;
  const auto [mantissa, exponent] = split_around_one(sum);
  // The sum has lost bits of x, so it only chooses the scale, which is mantissa / sum.
  const V scale = bits_as<Lane<V>>(as_signed(mantissa) - as_signed(sum) + as_signed(one));
  const V result = hn::Or(assemble_log<Base::E>(fma(x, scale, scale - one), exponent), sign_of(x));
  const auto ordinary = hn::And(gt(x, neg(one)), lt(x, constant<V>(kSquarable)));
  return unless_rare<extreme_log1p<V>>(ordinary, result, x);
}

template <class V>
V asinh(V x) {
  using namespace detail;
  const V one = constant<V>(1);
  const V a = abs(x);
  const V result = hn::Or(log1p(a + (a * a / (one + sqrt(fma(a, a, one))))), sign_of(x));
  return unless_rare<scalar::asinh<Lane<V>>>(lt(a, constant<V>(kSquarable)), result, x);
}

template <class V>
V acosh(V x) {
  using namespace detail;
  // Lanes outside the domain are computed as if inside, so that log1p finds none rare.
  const V one = constant<V>(1);
  const V above = at_least(x - one, constant<V>(0));
  const V inside = log1p(above + sqrt(fma(above, above, above + above)));
  const V result = where(lt(x, one), splat(Limits<V>::quiet_NaN()), inside);
  return unless_rare<scalar::acosh<Lane<V>>>(lt(x, constant<V>(kSquarable)), result, x);
}

template <class V>
V atanh(V x) {
  using namespace detail;
  const V a = abs(x);
  return log1p((a + a) / (constant<V>(1) - a)) * copysign(constant<V>(0.5), x);
}

}  // namespace tensel::math::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
