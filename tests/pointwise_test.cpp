// Element-wise operators: special values, ragged lengths, and each layout path of the drivers.
#include <algorithm>
#include <cfloat>

#include "tests/samples.h"

namespace tensel::test {
namespace {

using T = const Tensor&;
// The denormals of double, float and half are among them.
constexpr double kSpecial[] = {kNan,          kInf,     -kInf,   0.0,     -0.0,    DBL_TRUE_MIN,
                               -FLT_TRUE_MIN, 0x1p-130, 0x1p-24, 1,       -1,      0.5,
                               -2.5,          3,        65504,   FLT_MAX, -DBL_MAX};
constexpr int64_t kCount = std::size(kSpecial);

struct Exact {
  const char* name;
  Tensor (*actual)(T a, T b);
  double (*expected)(double a, double b);
  bool fixes_zeros_sign = true;
};
#define EXACT(tensors, numbers, ...)                                                       \
  Exact {                                                                                  \
    #tensors, [](T a, [[maybe_unused]] T b) { return tensors; },                           \
        [](double a, [[maybe_unused]] double b) -> double { return numbers; }, __VA_ARGS__ \
  }

const Exact kExact[] = {
    EXACT(a + b, a + b),
    EXACT(a - b, a - b),
    EXACT(mul(a, b), a* b),
    EXACT(a / b, a / b),
    EXACT(-a, -a),
    EXACT(a.abs(), std::abs(a)),
    EXACT(a.sqrt(), std::sqrt(a)),
    EXACT(a.reciprocal(), 1 / a),
    EXACT(a.floor(), std::floor(a)),
    EXACT(a.ceil(), std::ceil(a)),
    EXACT(a.trunc(), std::trunc(a)),
    EXACT(a.round(), std::nearbyint(a)),
    EXACT(a.fmod(b), std::fmod(a, b)),
    EXACT(a.sign(), (a > 0) - (a < 0)),
    EXACT(a.signbit(), std::signbit(a)),
    EXACT(a.isnan(), std::isnan(a)),
    EXACT(a.isinf(), std::isinf(a)),
    EXACT(a.isfinite(), std::isfinite(a)),
    EXACT(a == b, a == b),
    EXACT(a != b, a != b),
    EXACT(a < b, a < b),
    EXACT(a >= b, a >= b),
    EXACT(logical_and(a, b), a != 0 && b != 0),
    EXACT(where(a < b, a, b), a < b ? a : b),
    EXACT(a.relu(), a < 0 ? 0 : a, false),
    EXACT(maximum(a, b), std::isunordered(a, b) ? kNan : std::max(a, b), false),
    EXACT(minimum(a, b), std::isunordered(a, b) ? kNan : std::min(a, b), false),
    EXACT(fmax(a, b), std::fmax(a, b), false),
};

TEST(Pointwise, ExactOperatorsRoundEveryPairOfSpecialValuesOnce) {
  on_every_target([] {
    for (const ScalarType dtype : kFloats) {
      const Tensor a =
          filled(kCount * kCount, dtype, [](int64_t i) { return kSpecial[i / kCount]; });
      const Tensor b =
          filled(kCount * kCount, dtype, [](int64_t i) { return kSpecial[i % kCount]; });
      const auto x = elements_of(a), y = elements_of(b);
      for (const Exact& op : kExact) {
        const auto actual = elements_of(op.actual(a, b));
        for (size_t i = 0; i < x.size(); ++i) {
          const double expected = rounded_to(dtype, op.expected(x[i], y[i]));
          const bool same_sign = std::signbit(actual[i]) == std::signbit(expected);
          ASSERT_TRUE(std::isnan(expected)
                          ? std::isnan(actual[i])
                          : actual[i] == expected && (same_sign || !op.fixes_zeros_sign))
              << str(op.name, " of ", dtype, " ", x[i], ", ", y[i], " is ", actual[i]);
        }
      }
    }
  });
}

TEST(Pointwise, FunctionsFollowLibmOnSpecialValues) {
  const Exact functions[] = {
      EXACT(a.exp(), std::exp(a)),        EXACT(a.log(), std::log(a)),
      EXACT(a.sin(), std::sin(a)),        EXACT(a.cos(), std::cos(a)),
      EXACT(a.tanh(), std::tanh(a)),      EXACT(a.erf(), std::erf(a)),
      EXACT(a.rsqrt(), 1 / std::sqrt(a)), EXACT(a.sigmoid(), 1 / (1 + std::exp(-a))),
      EXACT(a.pow(b), std::pow(a, b)),
  };
  on_every_target([&] {
    for (const ScalarType dtype : kFloats) {
      const Tensor b = filled(kCount, dtype, [](int64_t i) { return kSpecial[i]; });
      const Tensor a = b.unsqueeze(1).expand({kCount, kCount});
      const auto x = elements_of(b);
      const double tolerance = dtype == kDouble ? 1e-15 : dtype == kFloat ? 5e-7 : 8e-3;
      for (const Exact& op : functions) {
        std::vector<double> expected;
        for (const double first : x) {
          for (const double second : x) {
            expected.push_back(rounded_to(dtype, op.expected(first, second)));
          }
        }
        EXPECT_TRUE(holds(op.actual(a, b), a.sizes(), expected, tolerance))
            << op.name << " of " << dtype;
      }
    }
  });
}

/// a + b, element by element.
std::vector<double> sums_of(T a, T b) {
  std::vector<double> sums = elements_of(a);
  const std::vector<double> others = elements_of(b.expand_as(a));
  std::transform(sums.begin(), sums.end(), others.begin(), sums.begin(), std::plus<>());
  return sums;
}

TEST(Pointwise, EveryLengthWritesItsElementsAndNoOthers) {
  on_every_target([] {
    for (const ScalarType dtype : {kByte, kShort, kLong, kHalf, kFloat, kDouble}) {
      const Tensor a = scattered(131, dtype, 50), b = scattered(131, dtype, 50, 1);
      const std::vector<double> sums = sums_of(a, b), x = elements_of(a);
      for (int64_t length = 0; length <= 130; ++length) {
        const Tensor out = full({132}, 101, dtype), flags = ones({132}, kBool);
        add_out(out.narrow(0, 1, length), a.narrow(0, 1, length), b.narrow(0, 1, length));
        lt_out(flags.narrow(0, 1, length), a.narrow(0, 1, length), 25);
        std::vector<double> expected(132, 101), expected_flags(132, 1);
        for (int64_t i = 1; i <= length; ++i) {
          expected[i] = sums[i];
          expected_flags[i] = x[i] < 25;
        }
        ASSERT_EQ(elements_of(out), expected) << dtype << " " << length;
        ASSERT_EQ(elements_of(flags), expected_flags) << dtype << " " << length;
      }
    }
  });
}

TEST(Pointwise, RowsOfEveryLengthAreUpdatedInPlaceOnce) {
  on_every_target([] {
    for (const ScalarType dtype : {kByte, kHalf, kFloat, kDouble}) {
      for (int64_t length = 1; length <= 2200; length += length < 70 ? 1 : 71) {
        const Tensor whole = ones({3, length + 1}, dtype);
        const Tensor rows = whole.narrow(1, 0, length);
        const Tensor steps = arange(1, 4, dtype).view({3, 1});
        rows.add_(steps).addcmul_(steps, rows);  // A short formula, then a longer one.
        std::vector<double> expected;
        for (const double value : {4, 9, 16}) {
          expected.insert(expected.end(), length, value);
          expected.push_back(1);
        }
        ASSERT_TRUE(holds(whole, {3, length + 1}, expected)) << dtype << " " << length;
      }
    }
  });
}

TEST(Pointwise, EveryPairOfLayoutsAndMixOfDtypes) {
  // One tile; short rows; rows just long enough; more than a block; two short inner dimensions.
  const Sizes shapes[] = {{5, 7}, {750, 3}, {67, 33}, {2, 2100}, {130, 2, 3}, {3, 5, 4, 37}};
  const std::pair<ScalarType, ScalarType> dtypes[] = {
      {kFloat, kFloat}, {kByte, kByte}, {kHalf, kHalf}, {kShort, kDouble}, {kBFloat16, kBool}};
  for (const Sizes& shape : shapes) {
    for (const auto& [first, second] : dtypes) {
      std::vector<Tensor> others;
      for (const Layout layout : kLayouts) others.push_back(laid_out(layout, shape, second, 9, 1));
      for (const Layout layout : kLayouts) {
        const Tensor a = laid_out(layout, shape, first, 50);
        for (const Tensor& b : others) {
          SCOPED_TRACE(str(a.dtype(), a.sizes(), a.strides(), b.dtype(), b.strides()));
          const std::vector<double> expected = sums_of(a, b);
          on_every_target([&] { ASSERT_TRUE(elements_of(a + b) == expected); });
        }
      }
    }
  }
}

TEST(Pointwise, WritesToEveryLayoutAndWiderDtype) {
  for (const Sizes& shape : {Sizes{5, 7}, {750, 3}, {67, 70}}) {
    const Tensor a = scattered(shape, kInt, 50), row = scattered(shape.back(), kInt, 50, 1);
    const std::vector<double> expected = sums_of(a, row);
    for (const Layout layout : {Layout::Reversed, Layout::Stepped, Layout::Padded}) {
      for (const ScalarType dtype : {kInt, kChar, kHalf, kDouble}) {
        const Tensor out = laid_out(layout, shape, dtype, 1);
        SCOPED_TRACE(str(dtype, out.sizes(), out.strides()));
        EXPECT_TRUE(elements_of(add_out(out, a, row)) == expected);
        EXPECT_TRUE(elements_of(out.copy_(a).add_(row)) == expected);
        // The gaps between its elements still hold zero.
        EXPECT_TRUE(equal(tensor(out.storage(), 0, out.storage().size()).sum(kDouble),
                          (a + row).sum(kDouble)));
      }
    }
  }
}

TEST(Pointwise, LongRowsWithAnyGapAndDtype) {
  on_every_target([] {
    for (const ScalarType dtype : {kByte, kHalf, kFloat, kLong}) {
      for (const int64_t step : {2, 3, 4, 7}) {
        const auto spaced = [&](ScalarType as) {
          return scattered({2, 1001 * step}, as, 9).slice(1, step - 1, std::nullopt, step);
        };
        const Tensor a = spaced(dtype);
        const Tensor column = scattered({2, 1}, kShort, 9, 1) + 1;
        std::vector<double> expected = elements_of(a);
        for (size_t i = 0; i < expected.size(); ++i) expected[i] += column[i / 1001].item<double>();
        EXPECT_TRUE(holds(a + column, {2, 1001}, expected));
        EXPECT_TRUE(holds(add_out(spaced(kDouble), a, column), {2, 1001}, expected));
        EXPECT_TRUE(holds(a.add_(column), {2, 1001}, expected));
      }
    }
  });
}

TEST(Pointwise, PowersMadeOfProductsAndRootsFollowLibm) {
  const std::vector<double> bases = {0,   -0.0, 1e-44, 1e-20, 0.3,   7,   -7,
                                     1e9, 3e25, 1e38,  kInf,  -kInf, kNan};
  const Tensor x = filled({std::ssize(bases)}, kFloat, [&](int64_t i) { return bases[i]; });
  on_every_target([&] {
    for (const double exponent : {1.5, -1.5, 2.5, 4.0, -3.0}) {
      const std::vector<double> actual = elements_of(x.pow(exponent));
      for (size_t i = 0; i < bases.size(); ++i) {
        const auto expected = static_cast<float>(std::pow(rounded_to(kFloat, bases[i]), exponent));
        ASSERT_EQ(std::isnan(actual[i]), std::isnan(expected)) << bases[i] << " ** " << exponent;
        if (!std::isnan(expected)) {
          EXPECT_FLOAT_EQ(actual[i], expected) << bases[i] << " ** " << exponent;
        }
      }
    }
  });
}

TEST(Pointwise, AnyByteButZeroIsATrueBool) {
  const Tensor flags = full({100}, 2, kByte).view(kBool);
  EXPECT_TRUE(all_are(flags == ones({100}, kBool), 1));
  EXPECT_TRUE(all_are(flags.sum(), 100));
  EXPECT_TRUE(all_are(full({64}, 128, kByte).view(kBool).sum(kBool), 1));
}

TEST(Pointwise, A16BitResultIsRoundedBeforeAWiderOutGetsIt) {
  EXPECT_TRUE(all_are(add_out(empty({40}), ones({40}, kBFloat16), 0x1p-10), 1));
}

TEST(Pointwise, ResultsTakeTheInputsMemoryOrder) {
  const Tensor image = zeros({2, 5, 4, 3}).permute({0, 3, 1, 2});
  EXPECT_EQ((image + zeros({3, 1, 1})).strides(), IntList({60, 1, 12, 3}));
  EXPECT_EQ((zeros({3, 2}).t() + zeros({2, 3})).strides(), IntList({1, 2}));
  EXPECT_EQ((zeros({2, 3}) + zeros({3, 2}).t()).strides(), IntList({3, 1}));
  EXPECT_EQ(zeros({3, 8}).slice(1, 0, 8, 2).t().exp().strides(), IntList({1, 4}));
}

TEST(Pointwise, MaskedFillGivesAContiguousResultAsInPyTorch) {
  const Tensor columns = arange(6).view({2, 3}).t();
  EXPECT_TRUE(holds(columns.masked_fill(columns > 3, -1).view({-1}), {6}, {0, 3, 1, -1, 2, -1}));
  EXPECT_TRUE((columns + 0).masked_fill(columns > 3, -1).is_contiguous());
  EXPECT_EQ(columns.masked_fill_(columns > 3, -1).stride(0), 1);
}

TEST(Pointwise, OutputsTooLargeForTheCacheAreWhole) {
  constexpr int64_t kLength = (25 << 20) / 8 + 3;
  const Tensor ramp = arange(kLength, kInt);
  const Tensor wide = ramp.to(kDouble);
  const Tensor out = zeros({kLength + 1}, kDouble).slice(0, 1);  // Off a vector's alignment.
  add_out(out, wide, ramp);
  const Tensor copy = out.clone();
  const double* actual = copy.data_ptr<double>();
  int64_t wrong = 0;
  for (int64_t i = 0; i < kLength; ++i) wrong += actual[i] != 2.0 * static_cast<double>(i);
  EXPECT_EQ(wrong, 0);
}

TEST(Pointwise, GivesTheSameBitsOnAnyThreadCount) {
  for (const Layout layout : kLayouts) {
    const Tensor a = laid_out(layout, {411, 333}, kFloat, 1000), b = scattered(333, kHalf, 99) + 1;
    const auto compute = [&](int count) {
      const ScopedThreads threads(count);
      return (a / b).sin();
    };
    on_every_target([&] {
      const Tensor serial = compute(1);
      for (const int count : {2, 3}) EXPECT_TRUE(same_bits(compute(count), serial)) << count;
    });
  }
}

}  // namespace
}  // namespace tensel::test
