// Operators that a user declares, from own_operators.yaml.
#include "own_operators.h"

#include "tests/samples.h"

namespace tensel::test {
namespace {

namespace ops = app::ops;

std::vector<double> clipped(const Tensor& input, double limit) {
  std::vector<double> values = elements_of(input);
  for (double& value : values) value = limit * std::tanh(value / limit);
  return values;
}

TEST(OwnOperators, RunOnEveryTargetFloatAndLayout) {
  on_every_target([] {
    for (const auto& [dtype, tolerance] :
         {std::pair(kHalf, 1e-3), {kBFloat16, 8e-3}, {kFloat, 1e-6}, {kDouble, 1e-14}}) {
      for (const Layout layout : kLayouts) {
        const Tensor input = laid_out(layout, {9, 37}, dtype, 20);
        const Tensor result = ops::soft_clip(input, 8);
        EXPECT_EQ(result.dtype(), dtype);
        EXPECT_TRUE(holds(result, {9, 37}, clipped(input, 8), tolerance));
      }
    }
  });
  EXPECT_TRUE(holds(ops::soft_clip(full({}, kInf)), {}, {1}));
  EXPECT_TRUE(holds(ops::soft_clip(zeros({2, 0})), {2, 0}, {}));
  EXPECT_TRUE(fails_with("soft_clip: ", [] { ops::soft_clip(arange(2)); }));
}

TEST(OwnOperators, WriteAsIfTheyHadReadEverythingFirst) {
  const Tensor t = arange(101, kDouble);
  const std::vector<double> expected = clipped(t.slice(0, 0, 100), 50);
  EXPECT_TRUE(
      holds(ops::soft_clip_out(t.slice(0, 1), t.slice(0, 0, 100), 50), 100, expected, 1e-14));
  const std::vector<double> again = clipped(t, 1);
  EXPECT_TRUE(ops::soft_clip_(t).is_same(t));
  EXPECT_TRUE(holds(t, 101, again, 1e-14));
}

TEST(OwnOperators, CallEarlierAndBuiltInOperators) {
  const double logistic = 1 / (1 + std::exp(-3.0));
  EXPECT_TRUE(
      holds(ops::layered(tensor({3.0})), 1, {100 + 4 * logistic + 2 * std::tanh(1.5)}, 1e-14));
}

TEST(OwnOperators, BroadcastAndPromoteEightTensors) {
  const Tensor column = tensor({1, 2}, kByte).view({2, 1}), row = tensor({10, -20}, kChar);
  const Tensor one = ones({}, kLong);
  const Tensor result = ops::eight(column, row, row, row, one, column, one, one);
  EXPECT_EQ(result.dtype(), kShort);
  EXPECT_TRUE(holds(result, {2, 2}, {112, 382, 123, 363}));
}

TEST(OwnOperators, GiveSeveralResults) {
  const Tensor weight = tensor({10.F, 20.F}), speed = tensor({2.F, 4.F}), gradient = ones({2});
  EXPECT_TRUE(holds(std::get<1>(ops::momentum(weight, speed, gradient, 2)), 2, {2, 3}));
  ops::momentum_out(weight, speed, weight, speed, gradient, 2);
  EXPECT_TRUE(holds(weight, 2, {6, 14}));
  EXPECT_TRUE(holds(speed, 2, {2, 3}));
  ops::momentum_out(speed, weight, weight, speed, gradient, 2);
  EXPECT_TRUE(holds(speed, 2, {2, 9}));
  EXPECT_THROW(ops::momentum_out(speed, zeros({2}, kInt), weight, speed, gradient, 2), Error);
  EXPECT_THROW(ops::momentum_out(speed, speed, weight, speed, gradient, 2), Error);
  EXPECT_TRUE(holds(speed, 2, {2, 9}));
}

TEST(OwnOperators, LongFormulasAreRightAtEveryLength) {
  on_every_target([] {
    for (const int64_t count : {1, 9, 128, 131, 1001}) {
      const Tensor x = scattered({count}, kDouble, 9);
      const Tensor y = scattered({count}, kDouble, 30, 1);
      std::vector<double> first = elements_of(x);
      std::vector<double> second = elements_of(y);
      for (int64_t i = 0; i < count; ++i) {
        const double a = first[i];
        const double b = second[i];
        const double grown = std::exp(a / 8) * std::log(3.0);
        first[i] = a < b ? std::log1p(grown) : std::tanh(grown) + b;
        second[i] = a < b ? a : std::sin(b);
      }
      ops::staged_out(x, y, x, y, 3);
      EXPECT_TRUE(holds(x, {count}, first, 1e-14));
      EXPECT_TRUE(holds(y, {count}, second, 1e-14));
    }
  });
}

TEST(OwnOperators, ChooseOncePerCallAndCheckRequirements) {
  const Tensor t = tensor({1, 4});
  EXPECT_TRUE(holds(ops::affine(t), 2, {1, 4}));
  EXPECT_TRUE(holds(ops::affine(t, full({1}, 3.0)), 2, {3, 12}));
  EXPECT_TRUE(holds(ops::affine(t, full({1}, 4.0), 0.0, "root"), 2, {2, 4}));
  EXPECT_TRUE(holds(ops::affine(t, {}, 0.5), 2, {1.5, 4.5}));
  EXPECT_TRUE(fails_with("not square", [&] { ops::affine(t, {}, {}, "square"); }));
  EXPECT_TRUE(fails_with("scale is int32, shift None", [&] { ops::affine(t, t); }));
}

TEST(OwnOperators, MayUseTheGeneratedCodesNames) {
  const Tensor t = tensor({1.0, 2.0});
  EXPECT_TRUE(holds(ops::std(t, t, 10, 100), 2, {113, 124}));
  EXPECT_TRUE(holds(ops::std(t, t, t, 0, 0, false), 2, {-2, -6}));
}

TEST(OwnOperators, CompareAndDivideIntegers) {
  const Tensor t = tensor({-1, 0, 1, 2});
  EXPECT_EQ(ops::inside(t, 0, 2).dtype(), kBool);
  EXPECT_TRUE(holds(ops::inside(t, -0.5, 1.5), 4, {0, 1, 1, 0}));
  EXPECT_TRUE(holds(ops::bucket(t, 2), 4, {-1, 0, 0, 1}));
  EXPECT_TRUE(holds(ops::bucket(t, 0.0), 4, {-kInf, kNan, kInf, kInf}));
  EXPECT_TRUE(fails_with("division by zero, as width", [&] { ops::bucket(t, t); }));
}

TEST(OwnOperators, ReduceOverAFormula) {
  const Tensor points = tensor({0., 0., 3., 4., 6., 8.}).view({3, 2});
  EXPECT_TRUE(holds(ops::squared_distance(points.unsqueeze(1), points), {3, 3},
                    {0, 25, 100, 25, 0, 25, 100, 25, 0}));
  EXPECT_TRUE(holds(ops::squared_distance(points[1], points, 0, true), {1, 2}, {18, 32}));
  EXPECT_TRUE(holds(ops::count_above(points.to(kInt), 3.5), {}, {3}));
  EXPECT_TRUE(holds(ops::count_above(points, 3.5, 0), 2, {1, 2}));
  EXPECT_TRUE(holds(ops::rms(tensor({1, 7}), {}, 11), {}, {6}));
}

}  // namespace
}  // namespace tensel::test
