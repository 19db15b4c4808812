// What the floating-point primitives should give, in long double, and how far a result is from it.
// Shared by the math tests and the accuracy sweep.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>
#include <random>
#include <string_view>
#include <type_traits>

/// X(name) for each function of one argument, and of two.
// clang-format off
#define TENSEL_UNARY_MATH(X)                                                                     \
  X(exp) X(exp2) X(expm1) X(sigmoid) X(sinh) X(cosh) X(tanh) X(log) X(log2) X(log10) X(log1p)    \
  X(asinh) X(acosh) X(atanh) X(sin) X(cos) X(tan) X(sinpi) X(asin) X(acos) X(atan) X(erf)        \
  X(erfc) X(normal_cdf) X(erfinv) X(lgamma) X(digamma) X(gelu)
// clang-format on
#define TENSEL_BINARY_MATH(X) X(pow) X(atan2) X(hypot)

namespace tensel::reference {

using Real = long double;
using std::acos, std::acosh, std::asin, std::asinh, std::atan, std::atan2, std::atanh, std::cos,
    std::cosh, std::erf, std::erfc, std::exp, std::exp2, std::expm1, std::hypot, std::lgamma,
    std::log, std::log10, std::log1p, std::log2, std::pow, std::sin, std::sinh, std::tan, std::tanh;

inline constexpr double kUlpBound = 3.5;
inline constexpr Real kPi = std::numbers::pi_v<Real>;

inline Real sigmoid(Real x) { return 1 / (1 + exp(-x)); }

inline Real normal_cdf(Real x) { return erfc(-x / std::numbers::sqrt2_v<Real>) / 2; }

inline Real gelu(Real x) { return x * normal_cdf(x); }

inline Real sinpi(Real x) {
  const Real turn = std::remainder(x, Real{2});
  if (turn == std::rint(turn)) return std::copysign(Real{0}, x);
  return sin(kPi * (std::fabs(turn) > 0.5 ? std::copysign(Real{1}, turn) - turn : turn));
}

/// Newton's method on log(erfc), which is concave and so converges from any start.
inline Real erfinv(Real x) {
  const Real a = std::fabs(x);
  if (!(a < 1)) return a == 1 ? x * INFINITY : NAN;
  Real y = a;
  for (Real step = 1; std::fabs(step) > y * 1e-12L; y += step) {
    const Real logged = y < 0.5 ? log1p(-erf(y)) : log(erfc(y));
    step = (logged - log1p(-a)) * exp(logged + (y * y)) * std::sqrt(kPi) / 2;
  }
  return std::copysign(y, x);
}

inline Real digamma(Real x) {
  if (x == 0) return -1 / x;
  if (x < 0) {
    return x == std::rint(x) ? NAN : digamma(1 - x) - (kPi / tan(kPi * (x - std::rint(x))));
  }
  Real steps = 0;
  while (x < 64) steps += 1 / x++;
  const Real z = 1 / (x * x);
  return log(x) - (0.5L / x) - (z / 12) + (z * z / 120) - (z * z * z / 252) +
         (z * z * z * z / 240) - steps;
}

struct Function {
  const char* name;
  int arguments;
  Real (*value)(Real, Real);
};

#define TENSEL_UNARY(name) {#name, 1, [](Real x, Real) { return name(x); }},
#define TENSEL_BINARY(name) {#name, 2, [](Real x, Real y) { return name(x, y); }},
inline constexpr Function kFunctions[] = {TENSEL_UNARY_MATH(TENSEL_UNARY)
                                              TENSEL_BINARY_MATH(TENSEL_BINARY)};
#undef TENSEL_UNARY
#undef TENSEL_BINARY

/// The magnitude below which a function's error is measured absolutely. Where lgamma and digamma
/// cross zero, and in gelu's tail, the result is a difference of terms this large.
template <class T>
Real error_floor(std::string_view name, T x) {
  if (name == "gelu" && std::isfinite(x)) return std::fabs(x);
  if (name != "lgamma" && name != "digamma") return 0;
  Real terms = x < 0 ? 2 : 1;
  if (x < -2) terms = std::max(terms, name == "lgamma" ? lgamma(1.0L - x) : 2 * digamma(1.0L - x));
  return terms * std::numeric_limits<double>::epsilon() / std::numeric_limits<T>::epsilon();
}

/// The error in units of the last place of T. A wrong NaN, infinity or sign of zero is infinite.
template <class T>
double ulp_error(T actual, Real expected, Real floor = 0) {
  using Limits = std::numeric_limits<T>;
  if (std::isnan(expected) || std::isnan(actual)) {
    return std::isnan(expected) == std::isnan(actual) ? 0 : INFINITY;
  }
  if (floor == 0 && std::signbit(actual) != std::signbit(expected)) return INFINITY;
  if (std::isinf(actual) && actual == static_cast<T>(expected)) return 0;
  if (std::isinf(expected) || (floor == 0 && expected == 0 && actual != 0)) return INFINITY;
  // An overflow just short of the threshold counts as the next number after the largest.
  const Real value = std::isinf(actual)
                         ? std::ldexp(std::copysign(Real{1}, actual), Limits::max_exponent)
                         : actual;
  const int exponent = std::ilogb(std::max({std::fabs(expected), floor, Real{Limits::min()}}));
  return static_cast<double>(
      std::ldexp(std::fabs(value - expected), Limits::digits - 1 - exponent));
}

/// A draw from a mixture: any bit pattern, moderate scales, and the neighbours of whole numbers and
/// of multiples of pi / 2.
template <class T>
T sample(std::mt19937_64& random) {
  using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  const double unit = static_cast<double>(static_cast<int64_t>(random())) * 0x1p-63;
  switch (below(8)) {
    case 0: {
      const auto any = std::bit_cast<T>(static_cast<Bits>(random()));
      return std::isnan(any) ? std::numeric_limits<T>::quiet_NaN() : any;
    }
    case 1: return static_cast<T>(std::ldexp(unit, below(60) - 30));
    case 2: return static_cast<T>(below(9) - 4 + std::ldexp(unit, -below(54)));
    case 3: return static_cast<T>(below(1 << below(24)) * kPi / 2);
    case 4: return static_cast<T>(unit);
    case 5: return static_cast<T>(unit * 3);
    default: return static_cast<T>(std::ldexp(unit, below(12)));
  }
}

}  // namespace tensel::reference
