#include "line_support.h"

namespace tensel::test {
namespace {

Line sums(Line line) {
  std::partial_sum(line.begin(), line.end(), line.begin());
  return line;
}

TEST(Scans, SumsAreExactForQuarters) {
  for_line_cases({kBool, kChar, kLong, kFloat, kDouble}, 100, true,
                 [](const Tensor& input, int64_t dim) {
                   ASSERT_TRUE(maps_lines(input, dim, input.cumsum(dim), sums));
                 });
}

TEST(Scans, SixteenBitTotalsAreRoundedOnlyWhenStored) {
  for_line_cases({kHalf, kBFloat16}, 100, false, [](const Tensor& input, int64_t dim) {
    ASSERT_TRUE(input.cumsum(dim).equal(input.cumsum(dim, kDouble).to(input.dtype())));
  });
}

TEST(Scans, ManyShortPermutedDimensions) {
  const Tensor input = drawn({4, 5, 3, 6, 2}, kFloat, 100).permute({3, 0, 4, 2, 1});
  for (int64_t dim = 0; dim < input.dim(); ++dim) {
    EXPECT_TRUE(maps_lines(input, dim, input.cumsum(dim), sums));
    const auto [values, indices] = input.cummax(dim);
    EXPECT_TRUE(picks(input, dim, values, indices));
    EXPECT_TRUE(values.select(dim, -1).equal(input.amax(dim)));
  }
}

TEST(Scans, Products) {
  for_line_cases({kFloat, kDouble}, 9, false, [](const Tensor& steps, int64_t dim) {
    const Tensor input = steps / 64 + 1;
    const auto products = [](Line line) {
      std::partial_sum(line.begin(), line.end(), line.begin(), std::multiplies());
      return line;
    };
    ASSERT_TRUE(maps_lines(input, dim, input.cumprod(dim), products, 1e-7));
  });
  EXPECT_TRUE(holds(full({3}, 16, kByte).cumprod(0), {3}, {16, 256, 4096}));
  EXPECT_TRUE(holds(full({3}, 16, kByte).cumprod(0, kByte), {3}, {16, 0, 0}));
}

TEST(Scans, FloatSumsDoNotDrift) {
  EXPECT_TRUE(holds(full({1 << 20}, 0.1).cumsum(0)[-1], {}, {104857.6}, 1e-7));
  EXPECT_TRUE(holds(full({1 << 17, 8}, 0.1).cumsum(0)[-1][7], {}, {13107.2}, 1e-7));
}

TEST(Scans, RecordsGoToTheLastOfEquals) {
  for_line_cases(
      {kBool, kShort, kHalf, kFloat, kDouble}, 500, true, [](const Tensor& input, int64_t dim) {
        for (const bool largest : {true, false}) {
          const auto [values, indices] = largest ? input.cummax(dim) : input.cummin(dim);
          ASSERT_TRUE(maps_lines(input, dim, indices, [&](const Line& line) {
            Line positions;
            for (size_t i = 0, best = 0; i < line.size(); ++i) {
              if (std::isnan(line[i]) || (largest ? line[i] >= line[best] : line[i] <= line[best]))
                best = i;
              positions.push_back(static_cast<double>(best));
            }
            return positions;
          }));
          ASSERT_TRUE(picks(input, dim, values, indices));
        }
      });
}

TEST(Scans, LogarithmsOfSums) {
  for_line_cases({kFloat, kDouble}, 200, false, [](const Tensor& input, int64_t dim) {
    const auto log_sums = [](Line line) {
      for (double total = 0; double& value : line) value = std::log(total += std::exp(value));
      return line;
    };
    ASSERT_TRUE(maps_lines(input, dim, input.logcumsumexp(dim), log_sums,
                           input.dtype() == kFloat ? 1e-7 : 1e-13));
  });
  EXPECT_TRUE(holds(tensor({-kInf, -kInf, 1e4, 1e4, kInf, kInf, 1.0, kNan, 1.0}).logcumsumexp(0),
                    {9}, {-kInf, -kInf, 1e4, 1e4 + std::log(2), kInf, kInf, kInf, kNan, kNan},
                    1e-15));
}

TEST(Scans, Forms) {
  const Tensor ints = tensor({1, 2, 3}).to(kInt);
  EXPECT_EQ(ints.cumsum(0).dtype(), kLong);
  EXPECT_TRUE(holds(ints.cumsum_(0), {3}, {1, 3, 6}));
  EXPECT_EQ(ints.dtype(), kInt);
  EXPECT_TRUE(holds(tensor({1.5, 1.5}).cumsum(0, kLong), {2}, {1, 2}));
  EXPECT_TRUE(holds(scalar_tensor(3).cumsum(-1), {}, {3}));
  EXPECT_TRUE(holds(scalar_tensor(3).cumprod(0), {}, {3}));
  EXPECT_TRUE(holds(scalar_tensor(3).logcumsumexp(0), {}, {3}));
  EXPECT_TRUE(holds(std::get<1>(scalar_tensor(3).cummax(0)), {}, {0}));
  EXPECT_TRUE(holds(std::get<1>(scalar_tensor(3).cummin(0)), {}, {0}));
  EXPECT_TRUE(holds(zeros({2, 0}).cumsum(1), {2, 0}, {}));
}

}  // namespace
}  // namespace tensel::test
