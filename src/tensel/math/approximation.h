// What the transcendental functions share: polynomials, extra precision and rare lanes.
//
// Each function runs one short path on all lanes, then replaces, out of line, the lanes for which
// that path does not hold. A lane's result therefore never depends on its neighbours.
#if defined(TENSEL_MATH_APPROXIMATION_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TENSEL_MATH_APPROXIMATION_H_
#undef TENSEL_MATH_APPROXIMATION_H_
#else
#define TENSEL_MATH_APPROXIMATION_H_
#endif

#include <limits>
#include <numbers>

#include "tensel/math/arithmetic.h"
#include "tensel/math/polynomials.h"
#include "tensel/math/scalar.h"

HWY_BEFORE_NAMESPACE();
namespace tensel::math::HWY_NAMESPACE {

namespace detail {

template <class V>
using Limits = std::numeric_limits<Lane<V>>;
template <class V>
using Fits = Polynomials<Lane<V>>;

template <class V>
inline constexpr bool kIsFloat = std::is_same_v<Lane<V>, float>;
template <class V>
inline constexpr int kFractionBits = Limits<V>::digits - 1;
template <class V>
inline constexpr int kExponentBias = Limits<V>::max_exponent - 1;

/// Adding this rounds a small number to a whole one, and leaves it in the sum's low bits.
template <class V>
inline constexpr double kRounder = kIsFloat<V> ? 0x1.8p23 : 0x1.8p52;

/// A constant that differs between float and double lanes.
template <class V>
HWY_INLINE V constant(double for_float, double for_double) {
  return constant<V>(kIsFloat<V> ? for_float : for_double);
}

template <class V>
HWY_INLINE V sign_of(V x) {
  return hn::And(x, constant<V>(-0.0));
}

/// The smaller of x and a limit, or NaN for NaN.
template <class V>
HWY_INLINE V at_most(V x, V limit) {
  return HWY_ARCH_X86 ? hn::Min(limit, x) : where(gt(x, limit), limit, x);
}

template <class V>
HWY_INLINE V at_least(V x, V limit) {
  return HWY_ARCH_X86 ? hn::Max(limit, x) : where(lt(x, limit), limit, x);
}

/// Horner's rule on groups of kGroup terms, 2 or 4. The groups do not wait for one another.
template <size_t kGroup, size_t kTerms, class V>
HWY_INLINE V grouped_horner(V x, V square, const Lane<V>* terms) {
  if constexpr (kTerms == 1) {
    return splat(terms[0]);
  } else if constexpr (kTerms == 2) {
    return fma(splat(terms[1]), x, splat(terms[0]));
  } else {
    constexpr size_t kFirst = kTerms > kGroup ? kGroup : 2;
    return fma(grouped_horner<kGroup, kTerms - kFirst>(x, square, terms + kFirst),
               kFirst == 4 ? square * square : square, grouped_horner<2, kFirst>(x, square, terms));
  }
}

template <class V, size_t kTerms>
HWY_INLINE V polynomial(V x, const Lane<V> (&terms)[kTerms]) {
  return grouped_horner<(kTerms < 16 ? 2 : 4), kTerms>(x, x * x, terms);
}

/// Adds the constant term last, which rounds less where that term is most of the sum.
template <class V, size_t kTerms>
HWY_INLINE V offset_polynomial(V x, const Lane<V> (&terms)[kTerms]) {
  return fma(grouped_horner<4, kTerms - 1>(x, x * x, terms + 1), x, splat(terms[0]));
}

/// x + x^3 P(x^2).
template <class V, size_t kTerms>
HWY_INLINE V odd_polynomial(V x, const Lane<V> (&terms)[kTerms]) {
  const V square = x * x;
  return fma(x * square, polynomial(square, terms), x);
}

/// a * b - near, without rounding the product, for `near` close to it.
template <class V>
HWY_INLINE V product_error(V a, V b, V near) {
  if constexpr (HWY_NATIVE_FMA) {
    return hn::MulSub(a, b, near);
  } else {
    const V a_high = high_half(a);
    const V b_high = high_half(b);
    const V a_low = a - a_high;
    const V b_low = b - b_high;
    return fma(a_low, b_low, fma(a_low, b_high, fma(a_high, b_low, (a_high * b_high) - near)));
  }
}

template <auto kFunction, class M, class V, class... Vs>
HWY_NOINLINE V replace_rare(M ordinary, V result, Vs... arguments) {
  if constexpr (std::is_same_v<decltype(kFunction), V (*)(Vs...)>) {
    return where(ordinary, result, kFunction(arguments...));
  } else {
    return map_other_lanes<kFunction>(ordinary, result, arguments...);
  }
}

/// `result` in the ordinary lanes, and a scalar or vector function of the arguments in the others.
template <auto kFunction, class M, class V, class... Vs>
HWY_INLINE V unless_rare(M ordinary, V result, Vs... arguments) {
  if (HWY_LIKELY(all_of<V>(ordinary))) return result;
  return replace_rare<kFunction>(ordinary, result, arguments...);
}

}  // namespace detail

}  // namespace tensel::math::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
