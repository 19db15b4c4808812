// Every primitive that a formula may call, on single values, for the host and for CUDA threads.
// The C or CUDA math library does the work wherever it has the function.
#pragma once

#include <cmath>

#include "tensel/math/scalar_arithmetic.h"

namespace tensel::math::scalar {
namespace detail {
inline constexpr double kPi = 3.14159265358979323846;
}  // namespace detail

template <class T>
TENSEL_HOST_DEVICE T exp(T x) {
  return std::exp(x);
}

template <class T>
TENSEL_HOST_DEVICE T exp2(T x) {
  return std::exp2(x);
}

template <class T>
TENSEL_HOST_DEVICE T expm1(T x) {
  return std::expm1(x);
}

template <class T>
TENSEL_HOST_DEVICE T log(T x) {
  return std::log(x);
}

template <class T>
TENSEL_HOST_DEVICE T log2(T x) {
  return std::log2(x);
}

template <class T>
TENSEL_HOST_DEVICE T log10(T x) {
  return std::log10(x);
}

template <class T>
TENSEL_HOST_DEVICE T log1p(T x) {
  return std::log1p(x);
}

template <class T>
TENSEL_HOST_DEVICE T sin(T x) {
  return std::sin(x);
}

template <class T>
TENSEL_HOST_DEVICE T cos(T x) {
  return std::cos(x);
}

template <class T>
TENSEL_HOST_DEVICE T tan(T x) {
  return std::tan(x);
}

template <class T>
TENSEL_HOST_DEVICE T asin(T x) {
  return std::asin(x);
}

template <class T>
TENSEL_HOST_DEVICE T acos(T x) {
  return std::acos(x);
}

template <class T>
TENSEL_HOST_DEVICE T atan(T x) {
  return std::atan(x);
}

template <class T>
TENSEL_HOST_DEVICE T sinh(T x) {
  return std::sinh(x);
}

template <class T>
TENSEL_HOST_DEVICE T cosh(T x) {
  return std::cosh(x);
}

template <class T>
TENSEL_HOST_DEVICE T tanh(T x) {
  return std::tanh(x);
}

template <class T>
TENSEL_HOST_DEVICE T asinh(T x) {
  return std::asinh(x);
}

template <class T>
TENSEL_HOST_DEVICE T acosh(T x) {
  return std::acosh(x);
}

template <class T>
TENSEL_HOST_DEVICE T atanh(T x) {
  return std::atanh(x);
}

template <class T>
TENSEL_HOST_DEVICE T erf(T x) {
  return std::erf(x);
}

template <class T>
TENSEL_HOST_DEVICE T erfc(T x) {
  return std::erfc(x);
}

template <class T>
TENSEL_HOST_DEVICE T lgamma(T x) {
  return std::lgamma(x);
}

template <class T>
TENSEL_HOST_DEVICE T atan2(T y, T x) {
  return std::atan2(y, x);
}

template <class T>
TENSEL_HOST_DEVICE T hypot(T a, T b) {
#ifdef __CUDA_ARCH__
  // CUDA's may round the largest number up to infinity when the other side is negligible.
  if (fabs(a) < fabs(b) * T{0x1p-27}) return fabs(b);
  if (fabs(b) < fabs(a) * T{0x1p-27}) return fabs(a);
#endif
  return std::hypot(a, b);
}

template <class T>
TENSEL_HOST_DEVICE T nextafter(T from, T toward) {
  return std::nextafter(from, toward);
}

/// An integer to a negative power is 0, unless the base is 1 or -1.
template <class T>
TENSEL_HOST_DEVICE T pow(T base, T exponent) {
  if constexpr (std::is_floating_point_v<T>) {
    const T power = std::pow(base, exponent);
#ifdef __CUDA_ARCH__
    // CUDA's can miss a whole number by a bit, which a cast to an integer would then lose.
    if (exponent >= 0 && exponent == std::trunc(exponent) && base == std::trunc(base)) {
      return std::rint(power);
    }
#endif
    return power;
  } else {
    if (detail::is_negative(exponent) && abs(base) != 1) return 0;
    T result = 1;
    for (auto bits = detail::wrapping(exponent); bits != 0; bits >>= 1) {
      if ((bits & 1) != 0) result = mul(result, base);
      base = mul(base, base);
    }
    return result;
  }
}

/// x * 2^exponent, for a whole, infinite or NaN exponent.
template <class T>
TENSEL_HOST_DEVICE T ldexp(T x, T exponent) {
  if (!std::isfinite(exponent)) return x * std::exp2(exponent);
  return std::ldexp(x, static_cast<int>(minimum(maximum(exponent, T{-4096}), T{4096})));
}

template <class T>
TENSEL_HOST_DEVICE T frexp_mantissa(T x) {
  int exponent = 0;
  return std::frexp(x, &exponent);
}

/// 0 for zero, infinity and NaN.
template <class T>
TENSEL_HOST_DEVICE T frexp_exponent(T x) {
  int exponent = 0;
  if (std::isfinite(x)) std::frexp(x, &exponent);
  return static_cast<T>(exponent);
}

template <class T>
TENSEL_HOST_DEVICE T sigmoid(T x) {
  const T small = std::exp(-std::fabs(x));
  return (x < 0 ? small : T{1}) / (1 + small);
}

/// sin(pi * x).
template <class T>
TENSEL_HOST_DEVICE T sinpi(T x) {
#ifdef __CUDA_ARCH__
  return ::sinpi(x);
#else
  const T whole = std::rint(x);
  if (x - whole == 0) return std::copysign(T{0}, x);
  const auto value = static_cast<T>(std::sin(detail::kPi * (x - whole)));
  return std::fmod(whole, T{2}) == 0 ? value : -value;
#endif
}

/// The probability that a standard normal variable is below x.
template <class T>
TENSEL_HOST_DEVICE T normal_cdf(T x) {
#ifdef __CUDA_ARCH__
  return ::normcdf(x);
#else
  // The tail magnifies the rounding of the argument, hence long double.
  return static_cast<T>(std::erfc(x * -0.707106781186547524400844362104849039L) / 2);
#endif
}

template <class T>
TENSEL_HOST_DEVICE T gelu(T x) {
#ifdef __CUDA_ARCH__
  // A third of the work of normcdf. As in the vector version, the error is absolute in the tail.
  return T{0.5} * x * (1 + ::erf(x * static_cast<T>(0.70710678118654752440)));
#else
  return x * normal_cdf(x);
#endif
}

template <class T>
TENSEL_HOST_DEVICE T erfinv(T x) {
#ifdef __CUDA_ARCH__
  return ::erfinv(x);
#else
  const long double target = std::fabs(x);
  if (!(target < 1)) return target == 1 ? x * T{INFINITY} : T{NAN};
  // Halley's method, from a guess that is right to first order at both ends.
  const long double half_root_pi = 0.886226925452758013649083741670572591L;
  long double y = half_root_pi * std::sqrt(-std::log1p(-target * target));
  for (int step = 0; step < 12; ++step) {
    const long double miss = target < 0.5 ? std::erf(y) - target : (1 - target) - std::erfc(y);
    const long double newton = miss * half_root_pi * std::exp(y * y);
    y -= newton / (1 + (y * newton));
  }
  return std::copysign(static_cast<T>(y), x);
#endif
}

/// As in PyTorch, -1/x at zero and NaN at the negative integers.
template <class T>
TENSEL_HOST_DEVICE T digamma(T x) {
  if (x == 0) return -1 / x;
  double y = x;
  double sum = 0;
  if (y < 0) {
    const double fraction = y - std::rint(y);
    if (fraction == 0) return NAN;
    sum = -detail::kPi / std::tan(detail::kPi * fraction);
    y = 1 - y;
  }
  double steps = 0;  // Smallest first, to lose less.
  if (y < 16) {
    for (int step = 15; step >= 0; --step) steps += 1 / (y + step);
    y += 16;
  }
  // The asymptotic series, whose terms are B(2k) / (2k y^2k).
  const double z = 1 / (y * y);
  const double series =
      z * (1.0 / 12 - z * (1.0 / 120 - z * (1.0 / 252 - z * (1.0 / 240 - z / 132))));
  return static_cast<T>(sum + (std::log(y) - steps - (0.5 / y) - series));
}

}  // namespace tensel::math::scalar
