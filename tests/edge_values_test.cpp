// Edge cases of values: division, NaN, long sums, rounding, and numbers outside a dtype's range.
#include "tests/samples.h"

namespace tensel::test {
namespace {

using T = const Tensor&;
using Unary = Named<Tensor(T)>;
#define UNARY(...) NAMED((T t), __VA_ARGS__)

// A prime length, so that a kernel runs both its vector body and its tail.
constexpr int64_t kRagged = 67;

Tensor of(ScalarType dtype, ArrayRef<double> values) { return tensor(values, dtype); }

TEST(Division, OfIntegersByZeroThrowsUnlessItIsTrueDivision) {
  for (const ScalarType dtype : {kByte, kChar, kShort, kInt, kLong}) {
    const Tensor a = of(dtype, {7, 0}), b = of(dtype, {1, 0});
    EXPECT_THROW(floor_divide(a, b), Error);
    EXPECT_THROW(div(a, b, "trunc"), Error);
    EXPECT_THROW(div(a, 0, "floor"), Error);
    EXPECT_THROW(a.remainder(0), Error);
    EXPECT_THROW(a.fmod(b), Error);
    EXPECT_TRUE(holds(a / 0, {2}, {kInf, kNan}));
  }
  EXPECT_TRUE(holds(tensor({-7}) / 0, {1}, {-kInf}));
}

TEST(Division, TheLowestIntegerByMinusOneWraps) {
  on_every_target([] {
    for (const ScalarType dtype : kSignedIntegers) {
      const Tensor lowest = full({kRagged}, INT64_MIN >> (64 - 8 * element_size(dtype)), dtype);
      const Tensor minus_one = full({kRagged}, -1, dtype);
      for (T quotient : {div(lowest, minus_one, "trunc"), div(lowest, -1, "floor"),
                         floor_divide(lowest, minus_one)}) {
        EXPECT_TRUE(equal(quotient, lowest)) << dtype;
      }
      for (T rest : {lowest.remainder(-1), lowest.remainder(minus_one), lowest.fmod(minus_one)}) {
        EXPECT_TRUE(all_are(rest, 0)) << dtype;
      }
      EXPECT_TRUE(all_are(gcd(lowest, minus_one), 1)) << dtype;
    }
  });
}

TEST(Division, RemainderFollowsTheDivisorAndFmodTheDividend) {
  for (const ScalarType dtype : {kChar, kShort, kInt, kLong, kHalf, kBFloat16, kFloat, kDouble}) {
    const Tensor a = of(dtype, {-7, 7}), b = of(dtype, {3, -3});
    EXPECT_TRUE(holds(a.remainder(b), {2}, {2, -2}));
    EXPECT_TRUE(holds(a.fmod(b), {2}, {-1, 1}));
  }
}

TEST(Division, AHugeQuotientLeavesAnExactRest) {
  on_every_target([] {
    for (const auto& [dtype, huge] :
         {std::pair(kHalf, 0x1p15), {kBFloat16, 0x1p127}, {kFloat, 0x1p127}, {kDouble, 0x1p1023}}) {
      const Tensor t = full({kRagged}, huge, dtype);
      EXPECT_TRUE(all_are(t.fmod(0x1p-8), 0));
      EXPECT_TRUE(all_are(t.remainder(0x1p-8), 0));
      // An odd power of two is one less than a multiple of three.
      EXPECT_TRUE(all_are(t.fmod(3), 2));
      EXPECT_TRUE(all_are((-t).remainder(3), 1));
    }
  });
}

TEST(Nan, IsTheFirstExtremeAndSortsLast) {
  for (const ScalarType dtype : kFloats) {
    for (const double nan : {kNan, -kNan}) {
      const Tensor twice = of(dtype, {2, nan, 8, nan});
      for (T first : {twice.argmax(), twice.argmin(), std::get<1>(twice.max(0))}) {
        EXPECT_TRUE(holds(first, {}, {1}));
      }
      const Tensor t = of(dtype, {4, nan, -kInf, kInf});
      EXPECT_TRUE(holds(std::get<0>(t.sort()), {4}, {-kInf, 4, kInf, kNan}));
      EXPECT_TRUE(holds(std::get<1>(t.sort()), {4}, {2, 0, 3, 1}));
      EXPECT_TRUE(holds(t.argsort(0, true), {4}, {1, 3, 0, 2}));
      EXPECT_TRUE(holds(std::get<1>(t.topk(2)), {2}, {1, 3}));
      EXPECT_TRUE(holds(std::get<1>(t.kthvalue(4)), {}, {1}));
    }
  }
}

TEST(Nan, InAWeightReachesOnlyTheOutputsOfItsTap) {
  const Tensor result =
      conv_transpose1d(ones({1, 1, 600}, kDouble), tensor({2.0, 3.0, kNan}).view({1, 1, 3}));
  EXPECT_TRUE(holds(result.slice(2, 0, 3), {1, 1, 3}, {2, 5, kNan}));
}

TEST(Nan, SurvivesClamping) {
  for (const ScalarType dtype : kFloats) {
    const Tensor t = of(dtype, {kNan, 5, -5});
    for (T clamped :
         {t.clamp(0, 1), t.clamp(zeros_like(t), ones_like(t)), hardtanh(t, 0, 1),
          t.clamp_min(0).clamp_max(1), t.relu().minimum(ones_like(t)), hardsigmoid(t)}) {
      EXPECT_TRUE(holds(clamped, {3}, {kNan, 1, 0}));
    }
  }
}

TEST(Clamp, TakesBoundsBeyondAnIntegersRangeThatChangeNothing) {
  const Tensor t = of(kByte, {0, 7, 200});
  for (T same : {t.clamp(-1, 300), t.clamp_min(-1), t.clamp_max(256), hardtanh(t, -kInf, 300.5)}) {
    EXPECT_TRUE(holds(same, {3}, {0, 7, 200}));
    EXPECT_EQ(same.dtype(), kByte);
  }
  EXPECT_TRUE(holds(t.clamp(-1, 9), {3}, {0, 7, 9}));
  EXPECT_TRUE(fails_with("min 256 is outside", [&] { t.clamp(256, 300); }));
  EXPECT_TRUE(fails_with("max -1 is outside", [&] { t.clamp_max(-1); }));
  EXPECT_THROW(hardtanh(t, 0, kInf), Error);
  EXPECT_THROW(t.to(kHalf).clamp_max(1e10), Error);
}

TEST(Nan, IsSeenAtEveryPosition) {
  const Unary calls[] = {UNARY(t.max()),          UNARY(t.min()),
                         UNARY(t.median()),       UNARY(std::get<0>(t.max(0))),
                         UNARY(t.logsumexp(0)),   UNARY(std::get<0>(t.aminmax())),
                         UNARY(t.softmax(0)),     UNARY(std::get<0>(t.cummax(0))[-1]),
                         UNARY(t.log_softmax(0)), UNARY(max_pool1d(t.unsqueeze(0), kRagged))};
  on_every_target([&] {
    for (const ScalarType dtype : kFloats) {
      for (int64_t i = 0; i < kRagged; ++i) {
        const Tensor t = ones({kRagged}, dtype).index_put_({i}, kNan);
        for (const auto& [name, call] : calls) ASSERT_TRUE(all_are(call(t), kNan)) << name << i;
      }
    }
  });
}

TEST(Accuracy, LongFloatSumsDoNotDrift) {
  constexpr double kCount = 1 << 22;
  const Tensor tenths = full({1 << 22}, 0.1), columns = tenths.view({-1, 4});
  const auto expect_near = [](T actual, double expected) {
    EXPECT_TRUE(all_are(actual.to(kDouble) / expected, 1, 5e-6)) << expected;
  };
  for (T total : {tenths.sum(), tenths.nansum(), tenths.norm(1), columns.sum(0) * 4,
                  tenths.dot(ones_like(tenths)), columns.t().mv(ones({1 << 20})) * 4}) {
    expect_near(total, kCount / 10);
  }
  for (T mean : {columns.mean(0), columns.t().mean(1), tenths.nanmean(),
                 l1_loss(tenths, zeros_like(tenths))}) {
    expect_near(mean, 0.1);
  }
  expect_near(tenths.norm(), 204.8);
  expect_near(tenths.dist(zeros({})), 204.8);
  expect_near(tenths.logsumexp(0), 0.1 + std::log(kCount));
  expect_near(tenths.softmax(0)[0], 1 / kCount);
  EXPECT_TRUE(all_are(tenths.cumsum(0)[-1], kCount / 10, 1e-6));
  EXPECT_TRUE(all_are(columns.cumsum(0)[-1], kCount / 40, 1e-6));
}

TEST(Accuracy, SixteenBitFloatsAccumulateWide) {
  for (const ScalarType dtype : {kHalf, kBFloat16}) {
    const Tensor t = ones({4096}, dtype);
    for (T total : {t.sum(), t.nansum(), t.cumsum(0)[-1], t.dot(t), t.norm(1),
                    mm(t.view({1, -1}), t.view({-1, 1})), t.expand({3, -1}).t().sum(0)}) {
      EXPECT_TRUE(all_are(total, 4096)) << dtype;
    }
    EXPECT_TRUE(all_are((t * 1024).mean(), 1024));
  }
  EXPECT_TRUE(all_are(ones({1000}, kBFloat16).sum(), 1000));
}

TEST(Accuracy, VarianceFarFromZero) {
  for (const auto& [dtype, centre] : {std::pair(kFloat, 10002.0), {kDouble, 1e12}}) {
    const Tensor t = of(dtype, {centre - 1, centre, centre + 1});
    for (T one : {t.var(), t.std(), t.expand({2, 3}).var(1), t.cov(),
                  layer_norm(t, {3}, {}, {}, 0)[2].square() / 1.5}) {
      EXPECT_TRUE(all_are(one, 1, 1e-6)) << dtype;
    }
  }
}

TEST(Accuracy, VarianceAfterAnOutlier) {
  const double gap = double{-777.7F} - double{0.1F};
  for (const int64_t count : {1 << 20, 1 << 25}) {
    const Tensor line = full({count}, 0.1).index_put_({0}, -777.7);
    const double expected = gap * gap / static_cast<double>(count);
    const Tensor rows = stack({line, line});
    on_every_target([&] {
      EXPECT_NEAR(line.var().item<double>() / expected, 1, 1e-7);
      EXPECT_NEAR(line.view({-1, 2}).var(0)[0].item<double>() / expected, 2, 2e-7);
      EXPECT_NEAR(rows.var(1)[1].item<double>() / expected, 1, 1e-7);
    });
  }
}

TEST(Accuracy, VarianceOfEveryRunOfDimensions) {
  on_every_target([] {
    for (const auto& sizes :
         {DimVector{3, 1100, 9}, DimVector{300, 2, 1030}, DimVector{5, 1, 19}}) {
      const Tensor t = arange(product(sizes)).mul(7919).remainder(101).view(sizes).to(kFloat);
      for (const auto& dims : {DimVector{0}, {1}, {2}, {0, 1}, {1, 2}, {0, 1, 2}}) {
        const Tensor wide = t.to(kDouble);
        const Tensor expected = (wide - wide.mean(dims, true)).square().mean(dims);
        EXPECT_TRUE(t.var(dims, false).to(kDouble).allclose(expected, 1e-7, 0)) << IntList(dims);
      }
    }
  });
}

TEST(Position, RoundingAndSaturationHoldInBodyAndTail) {
  on_every_target([] {
    for (const ScalarType dtype : kFloats) {
      const auto all = [&](double value) { return full({kRagged}, value, dtype); };
      EXPECT_TRUE(all_are(all(2.5).round(), 2));
      EXPECT_TRUE(all_are(all(-3.5).round(), -4));
      for (T zero : {all(-1000).sigmoid(), all(-1000).exp(), silu(all(-1000)), gelu(all(-1000))}) {
        EXPECT_TRUE(all_are(zero, 0));
      }
      for (T one : {all(kInf).sigmoid(), all(kInf).tanh(), all(1000).erf()}) {
        EXPECT_TRUE(all_are(one, 1));
      }
    }
  });
}

TEST(Position, DoesNotChangeAResult) {
  const Unary calls[] = {
      UNARY(t.sigmoid()), UNARY(t.exp()),         UNARY(t.expm1()),         UNARY(t.log()),
      UNARY(t.log1p()),   UNARY(t.sin()),         UNARY(t.tan()),           UNARY(t.tanh()),
      UNARY(t.asinh()),   UNARY(t.erf()),         UNARY(t.erfc()),          UNARY((t / 9).erfinv()),
      UNARY(t.lgamma()),  UNARY(t.digamma()),     UNARY(gelu(t)),           UNARY(mish(t)),
      UNARY(softplus(t)), UNARY(t.pow(1.7)),      UNARY(t.atan2(t + 1)),    UNARY(t.add(t, 0.3)),
      UNARY(t.rsqrt()),   UNARY((t * 1e4).cos()), UNARY(t.exp().fmod(1e-3))};
  on_every_target([&] {
    for (const ScalarType dtype : kFloats) {
      const Tensor x = linspace(-8, 8, 259, dtype);
      for (const auto& [name, call] : calls) {
        std::vector<double> singly(259);
        for (int64_t i = 0; i < 259; ++i) singly[i] = call(x[i]).item<double>();
        EXPECT_TRUE(holds(call(x), {259}, singly)) << name << dtype;
      }
    }
  });
}

TEST(Rounding, ToSixteenBitsHappensOnceAndTiesToEven) {
  EXPECT_TRUE(
      holds(tensor({2049.F, 2051.F, 65519.F, 65520.F}).to(kHalf), {4}, {2048, 2052, 65504, kInf}));
  for (const auto& [dtype, step] : {std::pair(kHalf, 0x1p-10), {kBFloat16, 0x1p-7}}) {
    const double value = 1 + step / 2 + 0x1p-30;
    const Tensor wide = full({kRagged}, value, kDouble), narrow = empty({kRagged}, dtype);
    for (T rounded : {wide.to(dtype), full({1}, value, dtype), tensor({value}, dtype),
                      mul_out(narrow, wide, 1), empty_like(narrow).copy_(wide[0])}) {
      EXPECT_TRUE(all_are(rounded, 1 + step)) << dtype;
    }
  }
}

TEST(Promotion, NumbersAndScalarsWidenOnlyAcrossCategories) {
  for (const ScalarType dtype : kDtypes) {
    const Tensor t = ones({2}, dtype);
    EXPECT_EQ((t + 5).dtype(), dtype == kBool ? kLong : dtype);
    EXPECT_EQ((t + 0.5).dtype(), is_floating(dtype) ? dtype : kFloat);
    EXPECT_EQ((t + ones({}, kDouble)).dtype(), is_floating(dtype) ? dtype : kDouble);
  }
}

TEST(OutOfRange, ArithmeticUsesTheNumberAsItIs) {
  const Tensor t = full({kRagged}, 1024, kHalf);
  EXPECT_TRUE(all_are(t / 131072.0, 0.0078125));
  EXPECT_TRUE(all_are(t * 0x1p-30, 0x1p-20));
  EXPECT_TRUE(all_are(t - 65536, -64512));
  EXPECT_TRUE(all_are(131072.0 / t, 128));
}

TEST(OutOfRange, ComparisonsUseTheValues) {
  for (const auto& [dtype, below, above] :
       {std::tuple<ScalarType, int64_t, int64_t>(kByte, -1, 356),
        {kChar, -156, 356},
        {kShort, 100 - 65536, 100 + 65536},
        {kInt, 100 - (1LL << 32), 100 + (1LL << 32)}}) {
    const Tensor t = full({kRagged}, 100, dtype);
    for (T yes : {t > below, t >= below, t < above, t <= above, t != above, t < full({}, above)}) {
      EXPECT_TRUE(all_are(yes, 1)) << dtype;
    }
    for (T no : {t == above, t > above, t <= below, isin(t, above)})
      EXPECT_TRUE(all_are(no, 0)) << dtype;
    EXPECT_TRUE(all_are(searchsorted(t, above), kRagged));
  }
  EXPECT_TRUE(all_are(full({1}, 200, kByte) > -1, 1));
}

TEST(OutOfRange, ANumberThatWouldBeStoredIsRefused) {
  const Unary calls[] = {UNARY(t.fill_(70000)),
                         UNARY(full_like(t, 70000)),
                         UNARY(t.masked_fill(t > 0, 70000)),
                         UNARY(t.index_fill(0, zeros({1}, kLong), 70000)),
                         UNARY(t.scatter(0, zeros({1}, kLong), 70000)),
                         UNARY(constant_pad_nd(t, {1, 1}, 70000)),
                         UNARY(t.clamp_min(70000)),
                         UNARY(t.index_put_({0}, 70000))};
  for (const ScalarType dtype : {kByte, kChar, kShort}) {
    for (const auto& [name, call] : calls) EXPECT_THROW(call(ones({2}, dtype)), Error) << name;
  }
}

TEST(Ranges, ArangeIsExactBeyondDoublePrecision) {
  constexpr int64_t kStart = int64_t{1} << 60;
  EXPECT_TRUE(holds(arange(kStart, kStart + 2) - kStart, {2}, {0, 1}));
  EXPECT_TRUE(holds(arange(INT64_MIN, INT64_MAX, INT64_MAX) % 10, {3}, {2, 9, 6}));
}

TEST(Ranges, ArangeRefusesAStepOfZeroOrNan) {
  EXPECT_THROW(arange(0, 5, 0), Error);
  EXPECT_THROW(arange(0.0, 1.0, 0.0), Error);
  EXPECT_THROW(arange(0.0, 1.0, kNan), Error);
  EXPECT_THROW(arange(0.0, kInf), Error);
}

TEST(Ranges, LinspaceHitsBothEndsAcrossTheWholeRange) {
  for (const auto& [dtype, huge] :
       {std::pair(kHalf, 0x1p15), {kBFloat16, 0x1p127}, {kFloat, 0x1p127}, {kDouble, 0x1p1023}}) {
    const Tensor ends = linspace(0.1, 0.7, 37, dtype).slice(0, 0, 37, 36);
    EXPECT_TRUE(holds(ends, {2}, {rounded_to(dtype, 0.1), rounded_to(dtype, 0.7)}));
    EXPECT_TRUE(holds(linspace(-huge, huge, 3, dtype), {3}, {-huge, 0, huge})) << dtype;
  }
}

TEST(Printing, ShowsNanInfinityAndEveryDigit) {
  for (const ScalarType dtype : kFloats) {
    EXPECT_TRUE(str(of(dtype, {kNan, -kInf, 1.5})).starts_with("tensor([   nan,   -inf, 1.5000]"));
  }
  EXPECT_EQ(str(tensor({int64_t{123456789012}})), "tensor([123456789012])");
  EXPECT_EQ(str(full({}, INT64_MIN)), "tensor(-9223372036854775808)");
}

}  // namespace
}  // namespace tensel::test
