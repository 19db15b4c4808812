// The error function, its complement and inverse, and the normal distribution.
#if defined(TENSEL_MATH_ERROR_FUNCTION_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TENSEL_MATH_ERROR_FUNCTION_H_
#undef TENSEL_MATH_ERROR_FUNCTION_H_
#else
#define TENSEL_MATH_ERROR_FUNCTION_H_
#endif

#include "tensel/math/logarithm.h"

HWY_BEFORE_NAMESPACE();
namespace tensel::math::HWY_NAMESPACE {

namespace detail {

/// exp(-rate * a^2) / (start + slope * a + a P(a) / Q(a)), for a >= 0 and a rate that is a power of
/// two. The ratio only corrects, so its rounding counts for little.
/// Callers clamp `a` where the exponent reaches kVanishing.
template <class V, size_t kTerms, size_t kDivisorTerms>
HWY_INLINE V gaussian_tail(V a, double rate, double start, double slope, const Lane<V> (&p)[kTerms],
                           const Lane<V> (&q)[kDivisorTerms]) {
  const V correction = fma(a, polynomial(a, p) / polynomial(a, q), constant<V>(start));
  const V scaled = a * constant<V>(-rate);
  const V power = a * scaled;
  const V boosted = exp_of_sum<kSafeBoost<V>>(power, product_error(a, scaled, power));
  return boosted / fma(a, constant<V>(slope), correction) * constant<V>(kUnboost<V>);
}

}  // namespace detail

template <class V>
HWY_INLINE V erf(V x) {
  using namespace detail;
  if constexpr (kIsFloat<V>) {
    // One formula for the whole range: the quotient saturates, and damps the error of u as it does.
    const V a = at_most(abs(x), constant<V>(4));
    const V u = fma(a, polynomial(a * a, Fits<V>::kErf), a);
    return hn::Or(u / sqrt(fma(u, u, constant<V>(1))), sign_of(x));
  } else {
    const V a = at_most(abs(x), constant<V>(6));
    return copysign(ordinary_expm1(hn::NegMulSub(a, polynomial(a, Fits<V>::kErf), a)), x);
  }
}

template <class V>
HWY_INLINE V erfc(V x) {
  using namespace detail;
  const V a = at_most(abs(x), constant<V>(10.498, 27.411));
  const V tail =
      gaussian_tail(a, 1, 1, 1.7724538509055160273, Fits<V>::kErfc, Fits<V>::kErfcDivisor);
  return where(lt(x, constant<V>(0)), constant<V>(2) - tail, tail);
}

/// The probability that a standard normal variable is below x.
template <class V>
HWY_INLINE V normal_cdf(V x) {
  using namespace detail;
  const V a = at_most(abs(x), constant<V>(14.847, 38.765));
  const V tail = gaussian_tail(a, 0.5, 2, 2.5066282746310005024, Fits<V>::kNormalTail,
                               Fits<V>::kNormalTailDivisor);
  return where(gt(x, constant<V>(0)), constant<V>(1) - tail, tail);
}

/// x * normal_cdf(x), about twice as fast for floats. As in PyTorch, the error is small beside x,
/// but not beside the tiny results of very negative x.
template <class V>
HWY_INLINE V gelu(V x) {
  using namespace detail;
  const V one = constant<V>(1);
  if constexpr (kIsFloat<V>) {
    // relu(x) - a * normal_cdf(-a), where the second term is dropped once it is negligible.
    const V a = hn::IfThenElseZero(lt(abs(x), constant<V>(6)), abs(x));
    const V slope = polynomial(a, Fits<V>::kGelu);
    const auto [n, scale] = nearest_octave<-1>(a, slope);
    const V growth = polynomial(hn::MulSub(a, slope, n), Fits<V>::kExp2);
    return hn::NegMulAdd(a * scale, growth, x * hn::IfThenElseZero(gt(x, constant<V>(0)), one));
  } else {
    return x * constant<V>(0.5) * (one + erf(x * constant<V>(std::numbers::sqrt2 / 2)));
  }
}

template <class V>
HWY_NOINLINE V erfinv(V x) {
  using namespace detail;
  const V one = constant<V>(1);
  const V w = neg(log((one - x) * (one + x)));
  const auto in_tail = ge(w, constant<V>(6.25));
  const V excess = offset_polynomial(w - constant<V>(2), Fits<V>::kErfinvCentral);
  const V central = hn::Or(fma(x, excess, x), sign_of(x));
  if (HWY_LIKELY(all_of<V>(hn::Not(in_tail)))) return central;
  const V tail = offset_polynomial(sqrt(w) - constant<V>(4), Fits<V>::kErfinvTail);
  return where(in_tail, fma(x, where(eq(abs(x), one), w, tail), x), central);
}

}  // namespace tensel::math::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
