// Every primitive that a formula may call, on the current target's vectors.
#if defined(TENSEL_MATH_VECTOR_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TENSEL_MATH_VECTOR_H_
#undef TENSEL_MATH_VECTOR_H_
#else
#define TENSEL_MATH_VECTOR_H_
#endif

#include "tensel/math/division.h"

HWY_BEFORE_NAMESPACE();
namespace tensel::math::HWY_NAMESPACE {

template <class V>
HWY_INLINE V exp(V x) {
  return detail::map_lanes<scalar::exp<Lane<V>>>(x);
}

template <class V>
HWY_INLINE V exp2(V x) {
  return detail::map_lanes<scalar::exp2<Lane<V>>>(x);
}

template <class V>
HWY_INLINE V expm1(V x) {
  return detail::map_lanes<scalar::expm1<Lane<V>>>(x);
}

template <class V>
HWY_INLINE V log(V x) {
  return detail::map_lanes<scalar::log<Lane<V>>>(x);
}

template <class V>
HWY_INLINE V log2(V x) {
  return detail::map_lanes<scalar::log2<Lane<V>>>(x);
}

template <class V>
HWY_INLINE V log10(V x) {
  return detail::map_lanes<scalar::log10<Lane<V>>>(x);
}

template <class V>
HWY_INLINE V log1p(V x) {
  return detail::map_lanes<scalar::log1p<Lane<V>>>(x);
}

template <class V>
HWY_INLINE V sin(V x) {
  return detail::map_lanes<scalar::sin<Lane<V>>>(x);
}

template <class V>
HWY_INLINE V cos(V x) {
  return detail::map_lanes<scalar::cos<Lane<V>>>(x);
}

template <class V>
HWY_INLINE V tan(V x) {
  return detail::map_lanes<scalar::tan<Lane<V>>>(x);
}

template <class V>
HWY_INLINE V asin(V x) {
  return detail::map_lanes<scalar::asin<Lane<V>>>(x);
}

template <class V>
HWY_INLINE V acos(V x) {
  return detail::map_lanes<scalar::acos<Lane<V>>>(x);
}

template <class V>
HWY_INLINE V atan(V x) {
  return detail::map_lanes<scalar::atan<Lane<V>>>(x);
}

template <class V>
HWY_INLINE V sinh(V x) {
  return detail::map_lanes<scalar::sinh<Lane<V>>>(x);
}

template <class V>
HWY_INLINE V cosh(V x) {
  return detail::map_lanes<scalar::cosh<Lane<V>>>(x);
}

template <class V>
HWY_INLINE V tanh(V x) {
  return detail::map_lanes<scalar::tanh<Lane<V>>>(x);
}

template <class V>
HWY_INLINE V asinh(V x) {
  return detail::map_lanes<scalar::asinh<Lane<V>>>(x);
}

template <class V>
HWY_INLINE V acosh(V x) {
  return detail::map_lanes<scalar::acosh<Lane<V>>>(x);
}

template <class V>
HWY_INLINE V atanh(V x) {
  return detail::map_lanes<scalar::atanh<Lane<V>>>(x);
}

template <class V>
HWY_INLINE V erf(V x) {
  return detail::map_lanes<scalar::erf<Lane<V>>>(x);
}

template <class V>
HWY_INLINE V erfc(V x) {
  return detail::map_lanes<scalar::erfc<Lane<V>>>(x);
}

template <class V>
HWY_INLINE V lgamma(V x) {
  return detail::map_lanes<scalar::lgamma<Lane<V>>>(x);
}

template <class V>
HWY_INLINE V erfinv(V x) {
  return detail::map_lanes<scalar::erfinv<Lane<V>>>(x);
}

template <class V>
HWY_INLINE V digamma(V x) {
  return detail::map_lanes<scalar::digamma<Lane<V>>>(x);
}

template <class V>
HWY_INLINE V sinpi(V x) {
  return detail::map_lanes<scalar::sinpi<Lane<V>>>(x);
}

template <class V>
HWY_INLINE V sigmoid(V x) {
  return detail::map_lanes<scalar::sigmoid<Lane<V>>>(x);
}

template <class V>
HWY_INLINE V normal_cdf(V x) {
  return detail::map_lanes<scalar::normal_cdf<Lane<V>>>(x);
}

template <class V>
HWY_INLINE V frexp_mantissa(V x) {
  return detail::map_lanes<scalar::frexp_mantissa<Lane<V>>>(x);
}

template <class V>
HWY_INLINE V frexp_exponent(V x) {
  return detail::map_lanes<scalar::frexp_exponent<Lane<V>>>(x);
}

template <class V>
HWY_INLINE V pow(V a, V b) {
  return detail::map_lanes<scalar::pow<Lane<V>>>(a, b);
}

template <class V>
HWY_INLINE V atan2(V a, V b) {
  return detail::map_lanes<scalar::atan2<Lane<V>>>(a, b);
}

template <class V>
HWY_INLINE V hypot(V a, V b) {
  return detail::map_lanes<scalar::hypot<Lane<V>>>(a, b);
}

template <class V>
HWY_INLINE V nextafter(V a, V b) {
  return detail::map_lanes<scalar::nextafter<Lane<V>>>(a, b);
}

template <class V>
HWY_INLINE V ldexp(V a, V b) {
  return detail::map_lanes<scalar::ldexp<Lane<V>>>(a, b);
}

}  // namespace tensel::math::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
