// The logarithm of the gamma function and its derivative. Both cancel badly in places, so floats
// are computed as doubles.
#if defined(TENSEL_MATH_GAMMA_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TENSEL_MATH_GAMMA_H_
#undef TENSEL_MATH_GAMMA_H_
#else
#define TENSEL_MATH_GAMMA_H_
#endif

#include "tensel/math/logarithm.h"
#include "tensel/math/trigonometry.h"

HWY_BEFORE_NAMESPACE();
namespace tensel::math::HWY_NAMESPACE {

namespace detail {

/// From here up, the asymptotic series hold.
inline constexpr double kGammaAsymptotic = 7.5;

/// Relates a small positive x to 2 + t, with t within 1/2 of zero: gamma(x) is gamma(2 + t) divided
/// by `product` for x under 3/2, and otherwise multiplied by it.
template <class V>
struct GammaShift {
  V t;
  V product;
  V derivative;  ///< Of the product.
};

template <class V>
HWY_INLINE GammaShift<V> shift_to_two(V x) {
  const V one = constant<V>(1);
  const V whole = round(x);
  const auto lowest = lt(whole, one);
  const auto low = le(whole, one);
  V product = where(lowest, x * (x + one), where(low, x, one));
  V derivative = where(lowest, x + x + one, hn::IfThenElseZero(low, one));
#pragma GCC unroll 8
  for (int step = 1; step <= 5; ++step) {
    const auto applies = ge(whole, constant<V>(step + 2));
    const V factor = where(applies, x - constant<V>(step), one);
    derivative = fma(derivative, factor, hn::IfThenElseZero(applies, product));
    product = product * factor;
  }
  return {x - whole, product, derivative};
}

template <class V>
HWY_INLINE V positive_lgamma(V x) {
  const auto small = lt(x, constant<V>(kGammaAsymptotic));
  const auto shift = shift_to_two(x);
  // Stirling's log(x) - 1 loses less as log(x / 8) + (log(8) - 1).
  const V logged = log(where(small, shift.product, x * constant<V>(0.125)));
  const V shifted = fma(shift.t, polynomial(shift.t, Fits<V>::kLgamma),
                        where(lt(x, constant<V>(1.5)), neg(logged), logged));
  if (all_of<V>(small)) return shifted;
  const V inverse = constant<V>(1) / x;
  const V constant_term = constant<V>(0.41893853320467274178);  // (log(2 pi) - 1) / 2
  const V series = fma(inverse, polynomial(inverse * inverse, Fits<V>::kStirling), constant_term);
  return where(small, shifted,
               fma(x - constant<V>(0.5), logged + constant<V>(1.07944154167983592825), series));
}

template <class V>
HWY_NOINLINE V double_lgamma(V x) {
  const V a = abs(x);
  const V direct = positive_lgamma(a);
  // Next to zero, both sides are -log|x|.
  const auto reflects = hn::And(lt(x, constant<V>(-0x1p-60)), le(a, splat(Limits<V>::max())));
  if (all_of<V>(hn::Not(reflects))) return direct;
  const V inverse = log(abs(x * sinpi(x)) * constant<V>(std::numbers::inv_pi));
  return where(reflects, neg(inverse) - where(eq(round(x), x), constant<V>(0), direct), direct);
}

template <class V>
HWY_INLINE V positive_digamma(V x) {
  const auto small = lt(x, constant<V>(kGammaAsymptotic));
  const auto shift = shift_to_two(x);
  const V steps = shift.derivative / shift.product;
  const V shifted = offset_polynomial(shift.t, Fits<V>::kDigamma) +
                    where(lt(x, constant<V>(1.5)), neg(steps), steps);
  if (all_of<V>(small)) return shifted;
  const V inverse = constant<V>(1) / x;
  const V series =
      fma(inverse, polynomial(inverse * inverse, Fits<V>::kDigammaTail), constant<V>(0.5));
  return where(small, shifted, hn::NegMulAdd(inverse, series, log(x)));
}

template <class V>
HWY_NOINLINE V double_digamma(V x) {
  const V zero = constant<V>(0);
  const auto reflects = lt(x, zero);
  const V direct = positive_digamma(where(reflects, constant<V>(1) - x, x));
  if (all_of<V>(hn::Not(reflects))) return direct;
  const V r = x - round(x);
  const V reflected =
      hn::NegMulAdd(r, offset_polynomial(r * r, Fits<V>::kCot), direct) - (constant<V>(1) / r);
  return where(reflects, where(eq(r, zero), splat(Limits<V>::quiet_NaN()), reflected), direct);
}

template <auto kFunction, class V>
HWY_INLINE V in_doubles(V x) {
  if constexpr (kIsFloat<V>) {
    const hn::Half<Tag<float>> half;
    const auto low = kFunction(hn::PromoteTo(Tag<double>(), hn::LowerHalf(half, x)));
    const auto high = kFunction(hn::PromoteTo(Tag<double>(), hn::UpperHalf(half, x)));
    return hn::Combine(Tag<float>(), hn::DemoteTo(half, high), hn::DemoteTo(half, low));
  } else {
    return kFunction(x);
  }
}

/// Vec<double>, named so that only a use instantiates it.
template <class V>
using Doubles = hn::Vec<hn::Repartition<double, hn::DFromV<V>>>;

}  // namespace detail

template <class V>
V lgamma(V x) {
  return detail::in_doubles<detail::double_lgamma<detail::Doubles<V>>>(x);
}

/// As in PyTorch, -1/x at zero and NaN at the negative integers.
template <class V>
V digamma(V x) {
  return detail::in_doubles<detail::double_digamma<detail::Doubles<V>>>(x);
}

}  // namespace tensel::math::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
