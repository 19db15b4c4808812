#include "line_support.h"

namespace tensel::test {
namespace {

void check_sort(const Tensor& input, int64_t dim) {
  for (const bool descending : {false, true}) {
    const auto [values, indices] = input.sort(dim, descending);
    ASSERT_TRUE(maps_lines(input, dim, indices,
                           [&](const Line& line) { return stable_order(line, descending); }));
    ASSERT_TRUE(picks(input, dim, values, indices));
  }
}

void check_topk(const Tensor& input, int64_t dim) {
  const int64_t length = input.size(dim);
  for (const bool largest : {false, true}) {
    const auto [values, indices] = input.sort(dim, largest);
    for (const int64_t k : {int64_t{1}, length / 500, length / 20, length / 3, length - 1}) {
      const auto [top, where] = input.topk(k, dim, largest);
      ASSERT_TRUE(where.equal(indices.narrow(dim, 0, k))) << "k = " << k;
      ASSERT_TRUE(holds(top, where.sizes(), values_of(values.narrow(dim, 0, k))));
    }
  }
}

TEST(Sort, IsStableWithNanLast) {
  for_line_cases({kBool, kByte, kChar, kLong, kHalf, kFloat, kDouble}, 150, true, check_sort);
}

TEST(Sort, SeparatesKeysThatDifferInTheirLastBits) {
  for (const int64_t length : {700, 30000}) {
    const Tensor close = drawn({length}, kDouble, 5000) * 0x1p-50 + 1;
    close[5].fill_(-1e300);
    check_sort(close, 0);
    const Tensor floats = drawn({length}, kFloat, 500) * 0x1p-21 + 1;
    floats[5].fill_(-1e30);
    check_sort(floats, 0);
  }
  const Tensor ends = tensor({INT64_MAX, int64_t{0}, INT64_MIN, INT64_MAX - 1}).expand({50, 4});
  EXPECT_TRUE(holds(ends.flatten().argsort().slice(0, 0, 200, 50), {4}, {2, 1, 3, 0}));
}

TEST(Sort, LongLinesAreSplitAmongThreads) {
  set_num_threads(3);
  for (const int64_t distinct : {1, 2, 1000, 1 << 30}) {
    for (const ScalarType dtype : {kInt, kFloat, kDouble}) {
      check_sort(drawn({30011}, dtype, distinct, true), 0);
    }
  }
}

TEST(Sort, MillionsAreDealtTwice) {
  // 1009 and the count are coprime, so each value occurs twice, a count apart.
  constexpr int64_t kCount = 1100000;
  const Tensor input = (arange(2 * kCount) * 1009).remainder(kCount).to(kFloat);
  const auto [values, indices] = input.sort();
  EXPECT_TRUE(values.equal(arange(2 * kCount).floor_divide(2).to(kFloat)));
  EXPECT_TRUE(input.take(indices).equal(values));
  EXPECT_TRUE(indices.view({-1, 2}).diff().eq(kCount).all().item<bool>());
}

TEST(Sort, EveryShortLength) {
  on_every_target([] {
    for (int64_t length = 1; length <= 140; ++length) {
      check_sort(drawn({2, length}, length % 2 == 0 ? kFloat : kLong, 90, true), 1);
    }
  });
}

TEST(Sort, Forms) {
  const Tensor columns = drawn({3, 4}, kFloat, 9).t();
  EXPECT_EQ(std::get<0>(columns.sort()).strides(), columns.strides());
  EXPECT_TRUE(holds(tensor({2, 1, 2}).argsort(true, 0, true), {3}, {0, 2, 1}));
  EXPECT_TRUE(holds(std::get<1>(scalar_tensor(3).sort()), {}, {0}));
  EXPECT_TRUE(holds(std::get<0>(scalar_tensor(3).topk(1)), {}, {3}));
  EXPECT_TRUE(holds(std::get<0>(scalar_tensor(3).topk(0)), {0}, {}));
  EXPECT_TRUE(holds(zeros({2, 0}).argsort(), {2, 0}, {}));
}

TEST(Topk, IsTheStartOfTheSort) {
  for_line_cases({kShort, kLong, kBFloat16, kFloat}, 300, true, check_topk);
  check_topk(arange(20000), 0);
  check_topk(ones({20000}), 0);
  check_topk(arange(20000).floor_divide(3000), 0);
  check_topk((arange(20000) % 977 == 0) * arange(20000), 0);
  check_topk(full({20000}, INT32_MIN, kInt), 0);
}

TEST(Topk, RefusesABadCount) {
  EXPECT_TRUE(fails_with("k must be in [0, 3], not 4", [] { zeros({3}).topk(4); }));
  EXPECT_TRUE(fails_with("not -1", [] { zeros({3}).topk(-1); }));
}

}  // namespace
}  // namespace tensel::test
