// Division with a whole quotient, on vectors of every lane type. The results are those of the
// scalar functions: an integer divided by 0 gives 0, and the lowest integer divided by -1 wraps.
#if defined(TENSEL_MATH_DIVISION_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TENSEL_MATH_DIVISION_H_
#undef TENSEL_MATH_DIVISION_H_
#else
#define TENSEL_MATH_DIVISION_H_
#endif

#include <limits>

#include "tensel/math/approximation.h"

HWY_BEFORE_NAMESPACE();
namespace tensel::math::HWY_NAMESPACE {

namespace detail {

/// The truncated quotient of integers of at most 16 bits, which floats divide exactly. The even and
/// the odd lanes are each widened in place.
template <class V>
HWY_INLINE V narrow_quotient(V a, V b) {
  using T = Lane<V>;
  if constexpr (sizeof(T) == 4) {
    const Tag<float> d;
    return hn::ConvertTo(Tag<int32_t>(),
                         hn::Div(hn::ConvertTo(d, as_signed(a)), hn::ConvertTo(d, as_signed(b))));
  } else {
    constexpr int kBits = 8 * sizeof(T);
    const auto x = bits_as<hwy::MakeWide<T>>(a);
    const auto y = bits_as<hwy::MakeWide<T>>(b);
    const auto even = narrow_quotient(as_signed(hn::ShiftRight<kBits>(hn::ShiftLeft<kBits>(x))),
                                      as_signed(hn::ShiftRight<kBits>(hn::ShiftLeft<kBits>(y))));
    const auto odd =
        narrow_quotient(as_signed(hn::ShiftRight<kBits>(x)), as_signed(hn::ShiftRight<kBits>(y)));
    return hn::OddEven(bits_as<T>(hn::ShiftLeft<kBits>(odd)), bits_as<T>(even));
  }
}

template <class V>
HWY_INLINE V int32_quotient(V a, V b) {
  const hn::Half<hn::DFromV<V>> half;
  const Tag<double> d;
  const auto low =
      hn::Div(hn::PromoteTo(d, hn::LowerHalf(half, a)), hn::PromoteTo(d, hn::LowerHalf(half, b)));
  const auto high =
      hn::Div(hn::PromoteTo(d, hn::UpperHalf(half, a)), hn::PromoteTo(d, hn::UpperHalf(half, b)));
  const V quotient =
      hn::Combine(hn::DFromV<V>(), hn::DemoteTo(half, high), hn::DemoteTo(half, low));
  return where(eq(b, constant<V>(-1)), neg(a), quotient);  // DemoteTo saturates.
}

template <class V>
struct Division {
  V quotient;
  V remainder;
};

template <class V>
HWY_INLINE Division<V> with_remainder(V a, V b, V quotient) {
  return {quotient, sub(a, mul(quotient, b))};
}

/// Integers within 2^51 of zero convert to and from doubles by adding this one's bits or value.
inline constexpr double kInt64Bridge = 0x1.8p52;

template <class V>
HWY_INLINE Division<V> divide_int64(V a, V b) {
  const V limit = constant<V>(int64_t{1} << 50);
  const V excess = hn::And(hn::Or(add(a, limit), add(b, limit)), constant<V>(-(int64_t{1} << 51)));
  if (HWY_UNLIKELY(!all_of<V>(eq(excess, constant<V>(0))))) {
    const auto none = hn::FirstN(hn::DFromV<V>(), 0);
    return with_remainder(a, b, map_other_lanes<scalar::trunc_div<Lane<V>>>(none, a, a, b));
  }
  const auto bridge = splat(kInt64Bridge);
  const V bridge_bits = as_signed(bridge);
  const auto x = sub(bits_as<double>(add(a, bridge_bits)), bridge);
  const auto y = sub(bits_as<double>(add(b, bridge_bits)), bridge);
  const auto quotient = trunc(div(x, y));
  const auto remainder = hn::NegMulAdd(quotient, y, x);
  return {sub(as_signed(add(quotient, bridge)), bridge_bits),
          sub(as_signed(add(remainder, bridge)), bridge_bits)};
}

template <class V>
HWY_INLINE Division<V> divide_toward_zero(V a, V b) {
  if constexpr (sizeof(Lane<V>) == 8) {
    return divide_int64(a, b);
  } else if constexpr (sizeof(Lane<V>) == 4) {
    return with_remainder(a, b, int32_quotient(a, b));
  } else {
    return with_remainder(a, b, narrow_quotient(a, b));
  }
}

/// Integer division, toward zero or toward minus infinity.
template <bool kFloor, class V>
HWY_INLINE Division<V> divide(V a, V b) {
  const V zero = constant<V>(0);
  Division<V> result = divide_toward_zero(a, b);
  if constexpr (kFloor && std::is_signed_v<Lane<V>>) {
    const auto rounded_up =
        hn::AndNot(eq(result.remainder, zero), lt(hn::Xor(result.remainder, b), zero));
    const V minus_one = hn::VecFromMask(hn::DFromV<V>(), rounded_up);
    result = {add(result.quotient, minus_one), add(result.remainder, hn::And(minus_one, b))};
  }
  const auto by_zero = eq(b, zero);
  return {hn::IfThenZeroElse(by_zero, result.quotient),
          hn::IfThenZeroElse(by_zero, result.remainder)};
}

/// Exact. The rounded quotient is right or one too large while it is small; libm takes the rest.
template <class V>
HWY_INLINE V floating_fmod(V a, V b) {
  using T = Lane<V>;
  constexpr int kQuotientBits = (std::numeric_limits<T>::digits - 1) / (HWY_NATIVE_FMA ? 1 : 2);
  const V x = abs(a);
  const V y = abs(b);
  const V quotient = trunc(div(x, y));
  V rest;
  if constexpr (HWY_NATIVE_FMA) {
    rest = hn::NegMulAdd(quotient, y, x);
  } else {
    const V high = high_half(y);
    rest = hn::NegMulAdd(quotient, sub(y, high), hn::NegMulAdd(quotient, high, x));
  }
  const auto exact =
      hn::And(lt(quotient, constant<V>(int64_t{1} << kQuotientBits)), lt(abs(rest), y));
  const V result = copysign(add(rest, hn::IfThenElseZero(lt(rest, constant<V>(0)), y)), a);
  return unless_rare<scalar::fmod<T>>(exact, result, a, b);
}

/// Where fmod's result `rest` differs from Python's remainder.
template <class V>
HWY_INLINE auto has_other_sign(V rest, V b) {
  const V zero = constant<V>(0);
  return hn::AndNot(eq(rest, zero), hn::Xor(lt(rest, zero), lt(b, zero)));
}

}  // namespace detail

template <class V>
HWY_INLINE V trunc_div(V a, V b) {
  if constexpr (kIsFloating<V>) {
    return trunc(div(a, b));
  } else {
    return detail::divide<false>(a, b).quotient;
  }
}

/// The remainder with the sign of `a`.
template <class V>
HWY_INLINE V fmod(V a, V b) {
  if constexpr (kIsFloating<V>) {
    return detail::floating_fmod(a, b);
  } else {
    return detail::divide<false>(a, b).remainder;
  }
}

/// The remainder with the sign of `b`.
template <class V>
HWY_INLINE V remainder(V a, V b) {
  if constexpr (kIsFloating<V>) {
    const V rest = fmod(a, b);
    return where(detail::has_other_sign(rest, b), add(rest, b), rest);
  } else {
    return detail::divide<true>(a, b).remainder;
  }
}

/// Python's `a // b`.
template <class V>
HWY_INLINE V floor_div(V a, V b) {
  if constexpr (kIsFloating<V>) {
    const V one = detail::constant<V>(1);
    const V rest = fmod(a, b);
    const V near =
        sub(div(sub(a, rest), b), hn::IfThenElseZero(detail::has_other_sign(rest, b), one));
    const V below = floor(near);
    const V whole =
        add(below, hn::IfThenElseZero(gt(sub(near, below), detail::constant<V>(0.5)), one));
    const V ratio = div(a, b);
    return where(eq(b, detail::constant<V>(0)), ratio, copysign(whole, ratio));
  } else {
    return detail::divide<true>(a, b).quotient;
  }
}

/// Integer lanes only.
template <class V>
HWY_NOINLINE V gcd(V a, V b) {
  const V zero = detail::constant<V>(0);
  while (!detail::all_of<V>(eq(b, zero))) {
    const V rest = fmod(a, b);
    a = where(eq(b, zero), a, b);
    b = rest;
  }
  return abs(a);
}

}  // namespace tensel::math::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
