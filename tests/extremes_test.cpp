#include "line_support.h"

namespace tensel::test {
namespace {

Line first_extreme(const Line& line, bool largest) {
  size_t best = 0;
  for (size_t i = 1; i < line.size() && !std::isnan(line[best]); ++i) {
    if (std::isnan(line[i]) || (largest ? line[i] > line[best] : line[i] < line[best])) best = i;
  }
  return {static_cast<double>(best)};
}

void check_extremes(const Tensor& input, int64_t dim) {
  for (const bool largest : {true, false}) {
    const auto [values, indices] = largest ? input.max(dim, true) : input.min(dim, true);
    ASSERT_TRUE(maps_lines(input, dim, indices,
                           [&](const Line& line) { return first_extreme(line, largest); }));
    ASSERT_TRUE(picks(input, dim, values, indices));
    if (input.dtype() == kBool) continue;
    ASSERT_TRUE(indices.squeeze(dim).equal(largest ? input.argmax(dim) : input.argmin(dim)));
  }
}

TEST(Extremes, FirstOfEqualsWins) {
  for_line_cases({kBool, kByte, kInt, kLong, kBFloat16, kFloat}, 200, false, check_extremes);
}

TEST(Extremes, FirstNanWins) { for_line_cases({kHalf, kFloat, kDouble}, 50, true, check_extremes); }

TEST(Extremes, LongLinesAreSplitAmongThreads) {
  set_num_threads(3);
  for (const ScalarType dtype : {kFloat, kShort}) {
    const Tensor base = drawn({210000}, dtype, 30000);
    check_extremes(base, 0);
    check_extremes(base.view({-1, 3}), 0);
    check_extremes(base.view({-1, 20}), 0);
    check_extremes(base.view({-1, 20}), 1);
  }
}

TEST(Extremes, WholeTensorsAndScalars) {
  const Tensor square = tensor({1.0, 5.0, 2.0, 0.0}).view({2, 2});
  EXPECT_TRUE(holds(square.t().argmax(), {}, {2}));
  EXPECT_TRUE(holds(square.argmin(std::nullopt, true), {1, 1}, {3}));
  EXPECT_TRUE(holds(full({40}, -kInf).argmax(), {}, {0}));
  EXPECT_TRUE(holds(scalar_tensor(3).argmax(0, true), {}, {0}));
  EXPECT_TRUE(holds(std::get<0>(scalar_tensor(3).max(-1, true)), {}, {3}));
}

TEST(Extremes, NeedAnElement) {
  EXPECT_TRUE(holds(std::get<0>(zeros({0, 5}).max(1)), {0}, {}));
  EXPECT_THROW(zeros({0, 5}).max(0), IndexError);
  EXPECT_THROW(zeros({0, 5}).argmin(), IndexError);
}

}  // namespace
}  // namespace tensel::test
