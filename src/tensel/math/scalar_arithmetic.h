// Arithmetic, comparisons, bit operations and division on single values, for the host and for CUDA
// threads. Names and results match the vector versions; a mask is a bool.
#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "tensel/core/macros.h"

namespace tensel::math::scalar {
namespace detail {

/// The type in which arithmetic on T wraps instead of overflowing.
template <class T>
using Wrapping = std::conditional_t<std::is_floating_point_v<T>, T,
                                    std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>>;

template <class T>
TENSEL_HOST_DEVICE Wrapping<T> wrapping(T a) {
  return static_cast<Wrapping<T>>(a);
}

template <class T>
TENSEL_HOST_DEVICE bool is_negative(T a) {
  if constexpr (std::is_signed_v<T>) {
    return a < 0;
  } else {
    return false;
  }
}

/// Whether fmod's result `rest` differs from Python's remainder.
template <class T>
TENSEL_HOST_DEVICE bool has_other_sign(T rest, T b) {
  return rest != 0 && is_negative(rest) != is_negative(b);
}

}  // namespace detail

template <class T>
TENSEL_HOST_DEVICE T splat(T value) {
  return value;
}

template <class T>
TENSEL_HOST_DEVICE T add(T a, T b) {
  return static_cast<T>(detail::wrapping(a) + detail::wrapping(b));
}

template <class T>
TENSEL_HOST_DEVICE T sub(T a, T b) {
  return static_cast<T>(detail::wrapping(a) - detail::wrapping(b));
}

template <class T>
TENSEL_HOST_DEVICE T mul(T a, T b) {
  return static_cast<T>(detail::wrapping(a) * detail::wrapping(b));
}

template <class T>
TENSEL_HOST_DEVICE T neg(T a) {
  return static_cast<T>(-detail::wrapping(a));
}

template <class T>
TENSEL_HOST_DEVICE T abs(T a) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::fabs(a);
  } else {
    return detail::is_negative(a) ? neg(a) : a;
  }
}

template <class T>
TENSEL_HOST_DEVICE T fma(T a, T b, T c) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::fma(a, b, c);
  } else {
    return add(mul(a, b), c);
  }
}

template <class T>
TENSEL_HOST_DEVICE bool eq(T a, T b) {
  return a == b;
}

template <class T>
TENSEL_HOST_DEVICE bool ne(T a, T b) {
  return a != b;
}

template <class T>
TENSEL_HOST_DEVICE bool lt(T a, T b) {
  return a < b;
}

template <class T>
TENSEL_HOST_DEVICE bool le(T a, T b) {
  return a <= b;
}

template <class T>
TENSEL_HOST_DEVICE bool gt(T a, T b) {
  return a > b;
}

template <class T>
TENSEL_HOST_DEVICE bool ge(T a, T b) {
  return a >= b;
}

TENSEL_HOST_DEVICE inline bool mask_and(bool a, bool b) { return a && b; }
TENSEL_HOST_DEVICE inline bool mask_or(bool a, bool b) { return a || b; }
TENSEL_HOST_DEVICE inline bool mask_xor(bool a, bool b) { return a != b; }
TENSEL_HOST_DEVICE inline bool mask_not(bool a) { return !a; }

template <class T>
TENSEL_HOST_DEVICE T where(bool mask, T a, T b) {
  return mask ? a : b;
}

template <class T>
TENSEL_HOST_DEVICE T minimum(T a, T b) {
  return b < a || ne(b, b) ? b : a;
}

template <class T>
TENSEL_HOST_DEVICE T maximum(T a, T b) {
  return b > a || ne(b, b) ? b : a;
}

template <class T>
TENSEL_HOST_DEVICE T bit_and(T a, T b) {
  return static_cast<T>(a & b);
}

template <class T>
TENSEL_HOST_DEVICE T bit_or(T a, T b) {
  return static_cast<T>(a | b);
}

template <class T>
TENSEL_HOST_DEVICE T bit_xor(T a, T b) {
  return static_cast<T>(a ^ b);
}

template <class T>
TENSEL_HOST_DEVICE T bit_not(T a) {
  return static_cast<T>(~a);
}

template <class T>
TENSEL_HOST_DEVICE T shift_left(T a, T count) {
  return detail::wrapping(count) < 8 * sizeof(T) ? static_cast<T>(detail::wrapping(a) << count)
                                                 : T{0};
}

template <class T>
TENSEL_HOST_DEVICE T shift_right(T a, T count) {
  if (detail::wrapping(count) < 8 * sizeof(T)) return static_cast<T>(a >> count);
  return static_cast<T>(detail::is_negative(a) ? -1 : 0);
}

template <class T>
TENSEL_HOST_DEVICE T div(T a, T b) {
  return a / b;
}

template <class T>
TENSEL_HOST_DEVICE T sqrt(T a) {
  return std::sqrt(a);
}

template <class T>
TENSEL_HOST_DEVICE T floor(T a) {
  return std::floor(a);
}

template <class T>
TENSEL_HOST_DEVICE T ceil(T a) {
  return std::ceil(a);
}

template <class T>
TENSEL_HOST_DEVICE T trunc(T a) {
  return std::trunc(a);
}

template <class T>
TENSEL_HOST_DEVICE T round(T a) {
  return std::rint(a);
}

template <class T>
TENSEL_HOST_DEVICE T copysign(T magnitude, T sign) {
  return std::copysign(magnitude, sign);
}

template <class T>
TENSEL_HOST_DEVICE bool signbit(T a) {
  return std::signbit(a);
}

template <class T>
TENSEL_HOST_DEVICE T trunc_div(T a, T b) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::trunc(a / b);
  } else {
    if (b == 0) return 0;
    return std::is_signed_v<T> && b == static_cast<T>(-1) ? neg(a) : static_cast<T>(a / b);
  }
}

template <class T>
TENSEL_HOST_DEVICE T fmod(T a, T b) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::fmod(a, b);
  } else {
    return b == 0 ? T{0} : sub(a, mul(trunc_div(a, b), b));
  }
}

template <class T>
TENSEL_HOST_DEVICE T remainder(T a, T b) {
  const T rest = fmod(a, b);
  return detail::has_other_sign(rest, b) ? add(rest, b) : rest;
}

template <class T>
TENSEL_HOST_DEVICE T floor_div(T a, T b) {
  const T rest = fmod(a, b);
  const T step = detail::has_other_sign(rest, b) ? 1 : 0;
  if constexpr (std::is_floating_point_v<T>) {
    if (b == 0) return a / b;
    const T near = ((a - rest) / b) - step;
    const T below = std::floor(near);
    return std::copysign(near - below > T{0.5} ? below + 1 : below, a / b);
  } else {
    return sub(trunc_div(a, b), step);
  }
}

template <class T>
TENSEL_HOST_DEVICE T gcd(T a, T b) {
  while (b != 0) {
    const T rest = fmod(a, b);
    a = b;
    b = rest;
  }
  return abs(a);
}

}  // namespace tensel::math::scalar
