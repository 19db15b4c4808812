#include "line_support.h"

namespace tensel::test {
namespace {

size_t count_numbers(const Line& line) {
  return std::count_if(line.begin(), line.end(), [](double value) { return !std::isnan(value); });
}

void check_ranks(const Tensor& input, int64_t dim) {
  const auto check = [&](const std::tuple<Tensor, Tensor>& found, const auto& rank_in) {
    const auto& [values, indices] = found;
    ASSERT_TRUE(maps_lines(input, dim, indices, [&](const Line& line) {
      return Line{stable_order(line)[rank_in(line)]};
    }));
    ASSERT_TRUE(picks(input, dim, values, indices));
  };
  const int64_t length = input.size(dim);
  for (const int64_t k : {int64_t{1}, length - length / 3, length}) {
    check(input.kthvalue(k, dim, true), [&](const Line& /*line*/) { return k - 1; });
  }
  check(input.median(dim, true), [](const Line& line) {
    return count_numbers(line) < line.size() ? count_numbers(line) : (line.size() - 1) / 2;
  });
  check(input.nanmedian(dim, true), [](const Line& line) {
    return ((count_numbers(line) > 0 ? count_numbers(line) : line.size()) - 1) / 2;
  });
}

TEST(Selection, AgreesWithAStableSort) {
  for_line_cases({kChar, kHalf, kDouble}, 200, true, check_ranks);
  for (const int64_t distinct : {1, 3, 1 << 20}) check_ranks(drawn({9001}, kFloat, distinct), 0);
}

TEST(Selection, ScalarsAndEmptyTensors) {
  EXPECT_TRUE(holds(std::get<0>(scalar_tensor(3).kthvalue(1, 0, true)), {}, {3}));
  EXPECT_TRUE(holds(std::get<0>(scalar_tensor(3).median(0, true)), {}, {3}));
  EXPECT_TRUE(holds(zeros({0}).median(), {}, {kNan}));
  EXPECT_TRUE(fails_with("has no median", [] { zeros({0}, kLong).median(); }));
  EXPECT_TRUE(fails_with("k must be in [1, 2], not 3", [] { zeros({2}).kthvalue(3); }));
}

TEST(Quantile, LongRowsAreSelectedAsSortingWould) {
  const Tensor rows = drawn({700, 3}, kFloat, 5000);
  rows[5][1].fill_(kNan);
  for (const char* interpolation : {"linear", "lower", "higher", "midpoint", "nearest"}) {
    const Tensor sorted = rows.quantile(tensor({0.3F, 1.0F}), 0, false, interpolation)[0];
    EXPECT_TRUE(holds(rows.quantile(0.3, 0, false, interpolation), {3}, values_of(sorted)));
  }
  EXPECT_TRUE(holds(arange(1001.0).flip({0}).quantile(0.2505), {}, {250.5}, 1e-6));
}

TEST(Quantile, OfEqualInfinitiesIsInfinite) {
  EXPECT_TRUE(holds(tensor({1.0, kInf}).quantile(1), {}, {kInf}));
}

}  // namespace
}  // namespace tensel::test
