// Trigonometric functions and their inverses.
#if defined(TENSEL_MATH_TRIGONOMETRY_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TENSEL_MATH_TRIGONOMETRY_H_
#undef TENSEL_MATH_TRIGONOMETRY_H_
#else
#define TENSEL_MATH_TRIGONOMETRY_H_
#endif

#include "tensel/math/approximation.h"

HWY_BEFORE_NAMESPACE();
namespace tensel::math::HWY_NAMESPACE {

namespace detail {

/// pi / 2, and what rounding takes from it.
template <class V>
HWY_INLINE V half_pi() {
  return constant<V>(std::numbers::pi / 2);
}

template <class V>
HWY_INLINE V half_pi_low() {
  return constant<V>(-0x1.777a5cp-25, 0x1.1a62633145c07p-54);
}

/// A whole number of quarter turns, held in the low bits of `quarters`, and at most pi / 4 more.
template <class V>
struct Angle {
  V quarters;
  V rest;
};

/// Below this, reduce_radians is accurate.
template <class V>
HWY_INLINE V radians_limit() {
  return constant<V>(HWY_NATIVE_FMA ? 0x1p17 : 0x1p12, 0x1p23);
}

template <class V>
HWY_INLINE Angle<V> reduce_radians(V x) {
  const V rounder = constant<V>(kRounder<V>);
  const V quarters = fma(x, constant<V>(2 / std::numbers::pi), rounder);
  const V n = quarters - rounder;
  if constexpr (HWY_NATIVE_FMA) {
    x = hn::NegMulAdd(n, half_pi_low<V>(), hn::NegMulAdd(n, half_pi<V>(), x));
    return {quarters, hn::NegMulAdd(n, constant<V>(-0x1.ee59dap-50, -0x1.f1976b7ed8fbcp-110), x)};
  } else {
    // pi / 2 in parts whose products with n are exact, but for the last.
    x = hn::NegMulAdd(n, constant<V>(0x1.922p0, 0x1.921fb548p0), x);
    x = hn::NegMulAdd(n, constant<V>(-0x1.2aep-18, -0x1.de973dc8p-31), x);
    x = hn::NegMulAdd(n, constant<V>(-0x1.deap-31, -0x1.9d9cceb8p-62), x);
    return {quarters, hn::NegMulAdd(n, constant<V>(0x1.184698p-44, -0x1.1fc8f8cbb5bf7p-93), x)};
  }
}

/// The angle pi * x.
template <class V>
HWY_INLINE Angle<V> reduce_half_turns(V x) {
  const V rounder = constant<V>(kRounder<V>);
  const V half = constant<V>(0.5);
  const V within_turn = x - (round(x * half) * constant<V>(2));
  const V quarters = within_turn + within_turn + rounder;
  return {quarters,
          hn::NegMulAdd(quarters - rounder, half, within_turn) * constant<V>(std::numbers::pi)};
}

/// Moves one bit of the count of quarter turns to the sign's place.
template <int kBit, class V>
HWY_INLINE V quarter_bit(Angle<V> angle) {
  return bits_as<Lane<V>>(
      hn::ShiftLeft<(8 * sizeof(Lane<V>)) - 1 - kBit>(as_unsigned(angle.quarters)));
}

template <class V>
HWY_INLINE V sine(Angle<V> angle) {
  const V square = angle.rest * angle.rest;
  const V cosine = fma(square, polynomial(square, Fits<V>::kCos), constant<V>(1));
  const V value =
      where(signbit(quarter_bit<0>(angle)), cosine, odd_polynomial(angle.rest, Fits<V>::kSin));
  return hn::Xor(value, sign_of(quarter_bit<1>(angle)));
}

/// asin(a) where `small` holds, which is for a up to 1/2; elsewhere acos(a) / 2.
template <class M, class V>
HWY_INLINE V folded_asin(M small, V a) {
  const V half = constant<V>(0.5);
  const V square = where(small, a * a, hn::NegMulAdd(a, half, half));
  const V root = where(small, a, sqrt(square));
  return fma(root * square, polynomial(square, Fits<V>::kAsin), root);
}

}  // namespace detail

template <class V>
HWY_INLINE V sin(V x) {
  using namespace detail;
  const V result = hn::Xor(sine(reduce_radians(abs(x))), sign_of(x));
  return unless_rare<scalar::sin<Lane<V>>>(lt(abs(x), radians_limit<V>()), result, x);
}

template <class V>
HWY_INLINE V cos(V x) {
  using namespace detail;
  const auto [quarters, rest] = reduce_radians(abs(x));
  const V result = sine(Angle<V>{quarters + constant<V>(1), rest});
  return unless_rare<scalar::cos<Lane<V>>>(lt(abs(x), radians_limit<V>()), result, x);
}

template <class V>
V tan(V x) {
  using namespace detail;
  const auto angle = reduce_radians(abs(x));
  const V value = odd_polynomial(angle.rest, Fits<V>::kTan);
  const V result =
      hn::Xor(where(signbit(quarter_bit<0>(angle)), constant<V>(-1) / value, value), sign_of(x));
  return unless_rare<scalar::tan<Lane<V>>>(lt(abs(x), radians_limit<V>()), result, x);
}

/// sin(pi * x).
template <class V>
V sinpi(V x) {
  using namespace detail;
  // Adding zero clears the sign of a zero, which then takes that of x.
  return hn::Xor(sine(reduce_half_turns(abs(x))) + constant<V>(0), sign_of(x));
}

template <class V>
V asin(V x) {
  using namespace detail;
  const auto small = le(abs(x), constant<V>(0.5));
  const V folded = folded_asin(small, abs(x));
  const V unfolded = fma(folded, constant<V>(-2), half_pi<V>()) + half_pi_low<V>();
  return copysign(where(small, folded, unfolded), x);
}

template <class V>
V acos(V x) {
  using namespace detail;
  const auto small = le(abs(x), constant<V>(0.5));
  const V folded = copysign(folded_asin(small, abs(x)), x);
  const V start = hn::IfThenElseZero(lt(x, constant<V>(0)), constant<V>(std::numbers::pi));
  return where(small, half_pi<V>() - folded, start + (folded + folded));
}

template <class V>
V atan(V x) {
  using namespace detail;
  const V one = constant<V>(1);
  const V a = abs(x);
  const auto steep = gt(a, one);
  const V angle = odd_polynomial(where(steep, one / a, a), Fits<V>::kAtan);
  return hn::Or(where(steep, half_pi<V>() - angle, angle), sign_of(x));
}

template <class V>
HWY_INLINE V atan2(V y, V x) {
  using namespace detail;
  const auto steep = gt(abs(y), abs(x));
  // The floor on the divisor makes 0 / 0 give 0. Two infinities and any NaN are left for libm.
  const V larger = hn::Max(hn::Max(abs(y), abs(x)), splat(Limits<V>::denorm_min()));
  const V ratio = where(steep, abs(x), abs(y)) / larger;
  V angle = odd_polynomial(ratio, Fits<V>::kAtan);
  angle = where(steep, half_pi<V>() - angle, angle);
  angle = where(signbit(x), constant<V>(std::numbers::pi) - angle, angle);
  const auto ordinary = hn::And(eq(ratio, ratio), eq(x, x));
  return unless_rare<scalar::atan2<Lane<V>>>(ordinary, hn::Or(angle, sign_of(y)), y, x);
}

}  // namespace tensel::math::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
