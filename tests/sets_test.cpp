#include <map>
#include <set>

#include "line_support.h"

namespace tensel::test {
namespace {

void check_unique(const Tensor& input) {
  std::map<double, double> occurrences;
  for (const double value : values_of(input)) ++occurrences[value];
  std::vector<double> values;
  std::vector<double> counts;
  for (const auto& [value, count] : occurrences) {
    values.push_back(value);
    counts.push_back(count);
  }
  const auto [output, inverse, counted] = _unique2(input, true, true, true);
  ASSERT_TRUE(holds(output, std::ssize(values), values));
  EXPECT_TRUE(holds(counted, std::ssize(values), counts));
  EXPECT_TRUE(output.take(inverse).equal(input));
  EXPECT_EQ(output.dtype(), input.dtype());
  const auto [alone, no_inverse, counted_alone] = _unique2(input, true, false, true);
  EXPECT_TRUE(holds(alone, std::ssize(values), values));
  EXPECT_TRUE(holds(counted_alone, std::ssize(values), counts));
}

TEST(Unique, ByCountingAndBySorting) {
  for (const ScalarType dtype : {kBool, kByte, kChar, kInt, kLong, kFloat, kDouble}) {
    for (const int64_t distinct : {1, 256, 1 << 20})
      check_unique(drawn({60, 50}, dtype, distinct).t());
  }
  check_unique(drawn({1000}, kLong, 20) + 1000000);
  check_unique(tensor({INT64_MIN, INT64_MAX}).repeat({200}));
}

TEST(Unique, RowsAreInLexicographicOrder) {
  const Tensor rows = drawn({3000, 3}, kInt, 9);
  const std::vector<Line> lines = lines_of(rows, 1);
  const std::set<Line> expected(lines.begin(), lines.end());
  const auto [output, inverse, counts] = unique_dim(rows, 0);
  EXPECT_EQ(lines_of(output, 1), std::vector<Line>(expected.begin(), expected.end()));
  EXPECT_TRUE(output.index_select(0, inverse).equal(rows));
  EXPECT_TRUE(counts.equal(inverse.bincount()));
}

TEST(Isin, EveryMethodAgreesWithASet) {
  for (const ScalarType dtype : {kChar, kLong, kFloat}) {
    for (const int64_t distinct : {250, 100000}) {
      for (const int64_t count : {3, 6, 500}) {
        const Tensor elements = drawn({900}, dtype, distinct, true);
        const Tensor candidates = elements.narrow(0, 0, count);
        const std::vector<double> listed = values_of(candidates);
        std::vector<double> expected;
        for (const double value : values_of(elements)) {
          expected.push_back(std::count(listed.begin(), listed.end(), value) > 0 ? 1 : 0);
        }
        EXPECT_TRUE(holds(isin(elements, candidates), {900}, expected));
      }
    }
  }
}

TEST(Mode, IsTheSmallestOfTheMostFrequent) {
  for_line_cases({kBool, kLong, kFloat}, 7, false, [](const Tensor& input, int64_t dim) {
    const auto [values, indices] = input.mode(dim, true);
    ASSERT_TRUE(maps_lines(input, dim, indices, [](const Line& line) {
      std::map<double, std::pair<int, double>> seen;  // The count and the last index.
      for (double i = 0; const double value : line) seen[value] = {seen[value].first + 1, i++};
      const auto rarer = [](const auto& a, const auto& b) {
        return a.second.first < b.second.first;
      };
      return Line{std::max_element(seen.begin(), seen.end(), rarer)->second.second};
    }));
    ASSERT_TRUE(picks(input, dim, values, indices));
  });
  EXPECT_TRUE(holds(std::get<0>(scalar_tensor(3).mode(0, true)), {}, {3}));
}

}  // namespace
}  // namespace tensel::test
