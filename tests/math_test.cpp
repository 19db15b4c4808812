// The math primitives on every target: vectors and scalars against long double libm, 128-bit
// integer arithmetic and each other.
#include <gtest/gtest.h>

#include <numeric>
#include <vector>

#include "tensel/runtime/highway_targets.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "../tests/math_test.cpp"
#include <hwy/foreach_target.h>

#include "math_kernels.h"

// X(name) for the functions that have one right answer.
// clang-format off
#define TENSEL_COMMON_EXACT(X)                                                        \
  X(add) X(sub) X(mul) X(minimum) X(maximum) X(trunc_div) X(floor_div) X(fmod) X(remainder)
#define TENSEL_INTEGER_EXACT(X)                                                       \
  X(bit_and) X(bit_or) X(bit_xor) X(shift_left) X(shift_right) X(gcd)
#define TENSEL_FLOATING_EXACT(X) X(div) X(copysign) X(nextafter)
#define TENSEL_UNARY_EXACT(X)                                                         \
  X(neg) X(abs) X(sqrt) X(floor) X(ceil) X(round) X(trunc) X(frexp_mantissa) X(frexp_exponent)
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace tensel::HWY_NAMESPACE {

TENSEL_COMMON_EXACT(TENSEL_BINARY_KERNEL)
TENSEL_INTEGER_EXACT(TENSEL_BINARY_KERNEL)
TENSEL_FLOATING_EXACT(TENSEL_BINARY_KERNEL)
TENSEL_UNARY_EXACT(TENSEL_UNARY_KERNEL)
TENSEL_MATH_KERNEL(ldexp, m::ldexp(x, m::round(y)))

/// Each comparison contributes one bit.
template <class V>
V compare(V x, V y) {
  using T = m::Lane<V>;
  V bits = m::splat(T{0});
  for (const auto mask :
       {m::eq(x, y), m::ne(x, y), m::lt(x, y), m::le(x, y), m::gt(x, y), m::ge(x, y)}) {
    bits = m::fma(bits, m::splat(T{2}), m::where(mask, m::splat(T{1}), m::splat(T{0})));
  }
  return bits;
}
TENSEL_MATH_KERNEL(compare, compare(x, y))

template <class T>
constexpr int64_t kLaneCount = m::kLanes<T>;

/// Copies `count` elements to `copy`, and the whole filled vector to `filled`.
template <class T>
void copy_partial(const T* from, int64_t count, T fill, T* copy, T* filled) {
  const auto v = m::load_partial(from, count, fill);
  m::store_partial(v, copy, count);
  m::store(v, filled);
}

template <class T>
void invert_mask(const uint8_t* from, uint8_t* to) {
  m::store_mask<T>(m::mask_not(m::load_mask<T>(from)), to);
}

template <class T>
T sum_lanes(const T* from) {
  return m::fold_lanes<T>(m::load(from), [](auto a, auto b) { return m::add(a, b); });
}

}  // namespace tensel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tensel {
namespace {

namespace scalar = math::scalar;
using reference::Real;
__extension__ using Wide = __int128;

template <class T>
using Kernel = void (*)(const T*, const T*, T*, size_t);

/// Runs `body` on each target, ending on the default one.
template <class Body>
void on_every_target(Body body) {
  for (const CpuTarget target : supported_cpu_targets()) {
    set_cpu_target(target);
    body();
  }
}

template <class T>
std::vector<T> edge_values() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> values = {
      0, 1, 2, 3, 7, 8, 10, 31, 32, 63, 64, 97, 104, Limits::min(), Limits::max()};
  if constexpr (std::is_floating_point_v<T>) {
    values.insert(values.end(), {T(0.1), 0.5, 1.5, 2.5, 88.5, 709.5, 745, 0x1p23 + 1, T(0x1p52 + 1),
                                 T(1e30), Limits::denorm_min(), Limits::min() / 3,
                                 Limits::infinity(), Limits::quiet_NaN()});
  }
  for (size_t i = values.size(); i-- > 0;) values.push_back(scalar::neg(values[i]));
  return values;
}

/// Every pair of edge values, then random pairs.
template <class T>
struct Arguments {
  static constexpr size_t kCount = 1 << 14;
  std::vector<T> x;
  std::vector<T> y;

  Arguments() {
    for (const T a : edge_values<T>()) {
      for (const T b : edge_values<T>()) {
        x.push_back(a);
        y.push_back(b);
      }
    }
    std::mt19937_64 random(1);
    while (x.size() < kCount) {
      // In the second half, whole vectors are small enough for int64's division in doubles.
      const int shift = x.size() < kCount / 2 ? 0 : 13;
      for (auto* values : {&x, &y}) {
        if constexpr (std::is_floating_point_v<T>) {
          values->push_back(reference::sample<T>(random));
        } else {
          const auto bits = static_cast<int64_t>(random()) >> shift;
          values->push_back(static_cast<T>(bits >> (random() % 64)));
        }
      }
    }
  }

  std::vector<T> apply(Kernel<T> kernel) const {
    std::vector<T> results(kCount);
    kernel(x.data(), y.data(), results.data(), kCount);
    return results;
  }

  /// The kernel's result for one pair, with that pair in every lane.
  T apply_alone(Kernel<T> kernel, size_t i) const {
    const std::vector<T> xs(64, x[i]);
    const std::vector<T> ys(64, y[i]);
    std::vector<T> results(64);
    kernel(xs.data(), ys.data(), results.data(), 64 / sizeof(T));
    return results[0];
  }
};

template <class T>
const Arguments<T>& arguments() {
  static const Arguments<T> shared;
  return shared;
}

/// Tells the zeros apart, but not one NaN from another.
bool same(Real a, Real b) {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

void fail(const char* name, size_t width, Real x, Real y, Real actual, Real expected) {
  ADD_FAILURE() << name << "(" << x << ", " << y << ") on " << width << "-byte lanes of "
                << name_of(cpu_target()) << " is " << actual << ", not " << expected;
}

/// Checks a kernel, on mixed and on uniform vectors, against a scalar function.
template <class T>
TENSEL_NOINLINE void expect_exact(const char* name, Kernel<T> kernel, T (*expected)(T, T)) {
  const auto& in = arguments<T>();
  const auto results = in.apply(kernel);
  for (size_t i = 0; i < results.size(); ++i) {
    const T wanted = expected(in.x[i], in.y[i]);
    for (const T actual : {results[i], in.apply_alone(kernel, i)}) {
      if (!same(actual, wanted)) return fail(name, sizeof(T), in.x[i], in.y[i], actual, wanted);
    }
  }
}

#define EXPECT_KERNEL(name, ...)                              \
  expect_exact<T>(#name, TENSEL_FOR_TARGET(name##_kernel<T>), \
                  [](T x, [[maybe_unused]] T y) { return static_cast<T>(__VA_ARGS__); });
#define EXPECT_AS_SCALAR(name) EXPECT_KERNEL(name, scalar::name(x, y))
#define EXPECT_UNARY_AS_SCALAR(name) EXPECT_KERNEL(name, scalar::name(x))
#define EXPECT_COMPARISONS()                                                            \
  EXPECT_KERNEL(compare, (x == y) << 5 | (x != y) << 4 | (x < y) << 3 | (x <= y) << 2 | \
                             (x > y) << 1 | (x >= y))

Wide floor_quotient(Wide a, Wide b) { return (a - (((a % b) + b) % b)) / b; }

uint64_t wrapped_power(int64_t base, int64_t exponent) {
  if (exponent < 0) return base == 1 || base == -1 ? wrapped_power(base, exponent & 1) : 0;
  if (exponent == 0) return 1;
  const uint64_t root = wrapped_power(base, exponent / 2);
  return root * root * (exponent % 2 == 0 ? 1 : base);
}

uint64_t magnitude(Wide a) { return static_cast<uint64_t>(a < 0 ? -a : a); }

template <class T>
void check_integers() {
  static constexpr Wide kBits = 8 * sizeof(T);
  EXPECT_KERNEL(add, Wide{x} + y)
  EXPECT_KERNEL(sub, Wide{x} - y)
  EXPECT_KERNEL(mul, Wide{x} * y)
  EXPECT_KERNEL(neg, -Wide{x})
  EXPECT_KERNEL(abs, magnitude(x))
  EXPECT_KERNEL(trunc_div, y == 0 ? 0 : Wide{x} / y)
  EXPECT_KERNEL(fmod, y == 0 ? 0 : Wide{x} % y)
  EXPECT_KERNEL(floor_div, y == 0 ? 0 : floor_quotient(x, y))
  EXPECT_KERNEL(remainder, y == 0 ? 0 : x - (floor_quotient(x, y) * y))
  EXPECT_KERNEL(shift_left, Wide{y} < 0 || y >= kBits ? 0 : Wide{x} << y)
  EXPECT_KERNEL(shift_right, Wide{x} >> (Wide{y} < 0 || y >= kBits ? kBits : y))
  EXPECT_KERNEL(gcd, std::gcd(magnitude(x), magnitude(y)))
  EXPECT_KERNEL(pow, wrapped_power(x, y))
  EXPECT_COMPARISONS()
  TENSEL_COMMON_EXACT(EXPECT_AS_SCALAR)
  TENSEL_INTEGER_EXACT(EXPECT_AS_SCALAR)
  EXPECT_AS_SCALAR(pow)
}

TEST(Math, IntegersMatchWideArithmetic) {
  on_every_target([] {
    check_integers<uint8_t>();
    check_integers<int8_t>();
    check_integers<int16_t>();
    check_integers<int32_t>();
    check_integers<int64_t>();
  });
}

template <class T>
void check_exact_floating(){EXPECT_COMPARISONS() TENSEL_COMMON_EXACT(EXPECT_AS_SCALAR)
                                TENSEL_FLOATING_EXACT(EXPECT_AS_SCALAR)
                                    TENSEL_UNARY_EXACT(EXPECT_UNARY_AS_SCALAR)
                                        EXPECT_KERNEL(ldexp, scalar::ldexp(x, std::rint(y)))}

TEST(Math, ExactFloatingFunctionsMatchLibm) {
  on_every_target([] {
    check_exact_floating<float>();
    check_exact_floating<double>();
  });
}

TEST(Math, FloatingDivisionMatchesPython) {
  EXPECT_EQ(scalar::floor_div(1.0, 0.1), 9.0);
  EXPECT_EQ(scalar::floor_div(-7.0, 2.0), -4.0);
  EXPECT_EQ(scalar::floor_div(-1.0, HUGE_VAL), -1.0);
  EXPECT_EQ(scalar::remainder(1.0, 0.1), 0.09999999999999995);
  EXPECT_EQ(scalar::remainder(7.0, -2.0), -1.0);
  EXPECT_EQ(scalar::remainder(-1.0, HUGE_VAL), HUGE_VAL);
}

TEST(Math, MinimumAndMaximumPropagateNan) {
  for (const auto extreme : {scalar::minimum<float>, scalar::maximum<float>}) {
    EXPECT_TRUE(std::isnan(extreme(NAN, 1)) && std::isnan(extreme(1, NAN)));
  }
}

template <class T>
void check_accuracy() {
#define TENSEL_UNARY(name) [](T x, T) { return scalar::name(x); },
#define TENSEL_BINARY(name) scalar::name<T>,
  T (*const scalars[])(T, T) = {TENSEL_UNARY_MATH(TENSEL_UNARY) TENSEL_BINARY_MATH(TENSEL_BINARY)};
  constexpr double kLibmBound = 8;
  const auto& in = arguments<T>();
  for (size_t function = 0; function < std::size(scalars); ++function) {
    const auto& [name, arity, value] = reference::kFunctions[function];
    std::vector<Real> expected(in.x.size());
    std::ranges::transform(in.x, in.y, expected.begin(), value);
    const auto within = [&](double bound, size_t i, T actual) {
      const Real floor = reference::error_floor(name, in.x[i]);
      if (reference::ulp_error(actual, expected[i], floor) <= bound) return true;
      fail(name, sizeof(T), in.x[i], in.y[i], actual, expected[i]);
      return false;
    };
    for (size_t i = 0; i < in.x.size(); ++i) {
      if (!within(kLibmBound, i, scalars[function](in.x[i], in.y[i]))) break;
    }
    on_every_target([&] {
      const Kernel<T> kernel = TENSEL_FOR_TARGET(kMathKernels<T>)[function];
      const auto results = in.apply(kernel);
      for (size_t i = 0; i < results.size() && within(reference::kUlpBound, i, results[i]); ++i) {
        ASSERT_TRUE(same(results[i], in.apply_alone(kernel, i)))
            << reference::kFunctions[function].name << " of " << in.x[i]
            << " depends on other lanes";
      }
    });
  }
}

TEST(Math, FloatFunctionsAreAccurate) { check_accuracy<float>(); }
TEST(Math, DoubleFunctionsAreAccurate) { check_accuracy<double>(); }

template <class T>
void expect_value(const char* name, Kernel<T> kernel, Real x, Real y, Real expected) {
  const std::vector<T> xs(64, static_cast<T>(x));
  const std::vector<T> ys(64, static_cast<T>(y));
  std::vector<T> results(64);
  kernel(xs.data(), ys.data(), results.data(), 64);
  if (results[0] != expected) fail(name, sizeof(T), x, y, results[0], expected);
}

#define EXPECT_VALUE(name, x, y, expected) \
  expect_value<T>(#name, TENSEL_FOR_TARGET(name##_kernel<T>), x, y, expected)

template <class T>
void check_round_results() {
  const Real exact_limit = std::ldexp(Real{1}, std::numeric_limits<T>::digits);
  for (int base = -100; base <= 100; ++base) {
    Real power = 1;
    for (int n = 0; n < 60 && std::fabs(power) <= exact_limit; ++n, power *= base) {
      EXPECT_VALUE(pow, base, n, power);
      if (base == 2) EXPECT_VALUE(exp2, n, 0, power);
      if (base == 2) EXPECT_VALUE(log2, power, 0, n);
      if (base == 10) EXPECT_VALUE(log10, power, 0, n);
    }
    EXPECT_VALUE(pow, base * base, 0.5, std::abs(base));
  }
  EXPECT_VALUE(exp, 0, 0, 1);
  EXPECT_VALUE(cos, 0, 0, 1);
  EXPECT_VALUE(cosh, 0, 0, 1);
  EXPECT_VALUE(erfc, 0, 0, 1);
  EXPECT_VALUE(sigmoid, 0, 0, 0.5);
  EXPECT_VALUE(normal_cdf, 0, 0, 0.5);
  EXPECT_VALUE(lgamma, 1, 0, 0);
  EXPECT_VALUE(lgamma, 2, 0, 0);
  for (const Real large : {Real{40}, Real{INFINITY}}) {
    EXPECT_VALUE(tanh, large, 0, 1);
    EXPECT_VALUE(erf, large, 0, 1);
    EXPECT_VALUE(sigmoid, large, 0, 1);
    EXPECT_VALUE(expm1, -large, 0, -1);
    EXPECT_VALUE(normal_cdf, -large, 0, 0);
  }
}

TEST(Math, RoundResultsAreExact) {
  on_every_target([] {
    check_round_results<float>();
    check_round_results<double>();
  });
}

template <class T>
void check_lanes() {
  const auto lanes = static_cast<size_t>(TENSEL_FOR_TARGET(kLaneCount<T>));
  for (size_t count = 0; count <= lanes; ++count) {
    std::vector<T> from(count);  // Exactly sized, so that a sanitizer sees a stray read.
    std::iota(from.begin(), from.end(), T{1});
    std::vector<T> copy(lanes, 99);
    std::vector<T> filled(lanes);
    TENSEL_FOR_TARGET(copy_partial<T>)(from.data(), count, 77, copy.data(), filled.data());
    bool right = true;
    for (size_t i = 0; i < lanes; ++i) {
      right &= copy[i] == (i < count ? from[i] : 99) && filled[i] == (i < count ? from[i] : 77);
    }
    EXPECT_TRUE(right) << count << " lanes of " << sizeof(T) << " bytes";
    const auto whole_sum = (count * (count + 1) / 2) + (77 * (lanes - count));
    const auto sum = static_cast<T>(whole_sum);
    EXPECT_TRUE(TENSEL_FOR_TARGET(sum_lanes<T>)(filled.data()) == sum);

    std::vector<uint8_t> mask(lanes, 0);
    std::vector<uint8_t> inverse(lanes + 1, 9);
    std::vector<uint8_t> expected(lanes + 1, 9);
    for (size_t i = 0; i < lanes; ++i) {
      if (i < count) mask[i] = static_cast<uint8_t>(1 << (7 - (i % 8)));
      expected[i] = i < count ? 0 : 1;
    }
    TENSEL_FOR_TARGET(invert_mask<T>)(mask.data(), inverse.data());
    EXPECT_EQ(inverse, expected);
  }
}

TEST(Math, LanesMoveAndFold) {
  on_every_target([] {
    check_lanes<uint8_t>();
    check_lanes<int16_t>();
    check_lanes<int64_t>();
    check_lanes<float>();
    check_lanes<double>();
  });
}

}  // namespace
}  // namespace tensel
#endif
