#include "line_support.h"

namespace tensel::test {
namespace {

void check_search(const Tensor& sequence, const Tensor& values) {
  const std::vector<double> all = values_of(sequence);
  const int64_t length = sequence.size(-1);
  for (const bool right : {false, true}) {
    std::vector<double> expected;
    for (const double value : values_of(values)) {
      const int64_t row = sequence.dim() == 1 ? 0 : std::ssize(expected) / values.size(-1);
      const auto first = all.begin() + row * length;
      const auto before = [&](double element) {
        return std::isnan(value) || element < value || (right && element == value);
      };
      expected.push_back(
          static_cast<double>(std::partition_point(first, first + length, before) - first));
    }
    ASSERT_TRUE(holds(searchsorted(sequence, values, right, right), values.sizes(), expected));
  }
}

TEST(Searchsorted, MatchesAPlainBinarySearch) {
  on_every_target([] {
    for (const ScalarType dtype : {kChar, kInt, kLong, kHalf, kFloat, kDouble}) {
      for (const int64_t length : {0, 1, 4, 9, 33, 64, 1000}) {
        SCOPED_TRACE(str(dtype, " ", length));
        const Tensor rows = std::get<0>(drawn({3, length}, dtype, 200, true).sort());
        check_search(rows, drawn({3, 150}, dtype, 220, true));
        check_search(rows[1], drawn({70, 2}, dtype, 220, true).t());
      }
    }
  });
}

TEST(Searchsorted, ThreadsSplitRows) {
  set_num_threads(2);
  check_search(std::get<0>(drawn({3, 50}, kFloat, 200).sort()), drawn({3, 3001}, kFloat, 220));
}

TEST(Searchsorted, NumbersDoNotWrap) {
  const Tensor bytes = tensor({1, 100}, kByte);
  EXPECT_TRUE(holds(searchsorted(bytes, 300), {}, {2}));
  EXPECT_TRUE(holds(bucketize(-1, bytes), {}, {0}));
  EXPECT_TRUE(holds(bucketize(1.5, bytes), {}, {1}));
  EXPECT_TRUE(holds(searchsorted(tensor({0.1F}), 0.1, false, true), {}, {1}));
}

}  // namespace
}  // namespace tensel::test
