// Subscripts, gathers and masks.
#include <algorithm>
#include <array>

#include "positions.h"

namespace tensel::test {
namespace {

using indexing::Ellipsis;
using indexing::None;
using indexing::Slice;

TEST(Subscript, BasicIndicesGiveViews) {
  const Tensor t = positions({2, 3, 4});
  EXPECT_TRUE(holds(t.index({-1, Slice(None, None, 2), Slice(-2)}), {2, 2}, {14, 15, 22, 23}));
  EXPECT_TRUE(holds(t.index({None, Ellipsis, 1, 2, None}), {1, 2, 1}, {6, 18}));
  EXPECT_TRUE(holds(t.index({"...", Slice(3, 1)}), {2, 3, 0}, {}));
  EXPECT_TRUE(t.index({0, scalar_tensor(1, kInt)}).is_alias_of(t));
  EXPECT_TRUE(holds(t[scalar_tensor(1, kLong)][0][0], {}, {12}));
  EXPECT_TRUE(fails_with("too many", [&] { t.index({0, 0, 0, 0}); }));
  EXPECT_THROW(t.index({2}), IndexError);
}

TEST(Subscript, SeparatedIndicesGoFirst) {
  const Tensor t = positions({2, 3, 4});
  const Tensor i = longs({1, 0});
  const Tensor j = longs({-1, 2});
  EXPECT_TRUE(holds(t.index({Slice(), i, j}), {2, 2}, {7, 2, 19, 14}));
  EXPECT_TRUE(holds(t.index({i, Slice(), j}), {2, 3}, {15, 19, 23, 2, 6, 10}));
  EXPECT_TRUE(holds(t.index({0, i.view({2, 1}), j.to(kInt)}), {2, 2}, {7, 6, 3, 2}));
  List<std::optional<Tensor>> list;
  list.push_back(i);
  list.emplace_back();
  list.push_back(j);
  EXPECT_TRUE(t.index(list).equal(t.index(std::vector<indexing::TensorIndex>{i, Ellipsis, j})));
}

TEST(Subscript, MasksAndBools) {
  const Tensor t = positions({2, 3});
  EXPECT_TRUE(holds(t.index({t > 3}), {2}, {4, 5}));
  EXPECT_TRUE(holds(t.index({Slice(), longs({1, 0, 1}).to(kBool)}), {2, 2}, {0, 2, 3, 5}));
  EXPECT_TRUE(holds(t.index({true, 1}), {1, 3}, {3, 4, 5}));
  EXPECT_TRUE(holds(t.index({false}), {0, 2, 3}, {}));
  EXPECT_TRUE(fails_with("does not match", [&] { t.index({ones({3}, kBool)}); }));
}

TEST(Subscript, Assigns) {
  const Tensor t = zeros({2, 3});
  t.index_put_({0, Slice(1)}, 1);
  t.index_put_({1}, full({1, 1, 3}, 2.0));
  t.index_put_({Slice(), longs({-1})}, 3);
  t.index_put_({t == 0}, 4);
  EXPECT_TRUE(holds(t, {2, 3}, {4, 1, 3, 2, 2, 3}));
  t.index_put_({t == 3}, tensor({7.F, 8.F}));
  EXPECT_TRUE(holds(t, {2, 3}, {4, 1, 7, 2, 2, 8}));
}

TEST(Gather, RowsOfEveryLength) {
  for (const ScalarType dtype : {kByte, kHalf, kInt, kDouble}) {
    for (const int64_t columns : {1, 2, 3, 5, 8, 17, 40, 100}) {
      for (const int64_t count : {5, 3000}) {
        const Tensor index = scrambled(50, {count});
        const Tensor expected = (index.view({-1, 1}) * columns + arange(columns)) % 251;
        const Tensor table = (positions({50, columns}) % 251).to(dtype);
        EXPECT_TRUE(embedding(table, index).equal(expected.to(dtype))) << dtype << columns;
        EXPECT_TRUE(table.t().index_select(1, index).equal(expected.to(dtype).t()));
      }
    }
  }
}

TEST(Gather, ElementsAcrossTilesAndThreads) {
  const Tensor t = positions({70, 9, 130});
  const Tensor rows = positions({70, 9, 1}) * 130;
  const Tensor index = scrambled(130, {70, 9, 101});
  EXPECT_TRUE(t.gather(2, index).equal(rows + index));
  EXPECT_TRUE(t.take_along_dim(index[0].unsqueeze(0) - 130, 2).equal(rows + index[0]));
  const Tensor tall = positions({101, 3000}).t();
  const Tensor picks = scrambled(3000, {700});
  EXPECT_TRUE(tall.index_select(0, picks).equal(picks.view({-1, 1}) + arange(101) * 3000));
  const Tensor i = scrambled(70, {5000});
  const Tensor j = scrambled(9, {5000});
  const Tensor k = scrambled(130, {5000});
  EXPECT_TRUE(t.index({i, j - 9, k}).equal((i * 9 + j) * 130 + k));
  EXPECT_TRUE(t.index({i, j}).equal(((i * 9 + j) * 130).view({-1, 1}) + arange(130)));
  EXPECT_TRUE(t.index({i.view({-1, 1}), 0, k.narrow(0, 0, 3)})
                  .equal(i.view({-1, 1}) * 1170 + k.narrow(0, 0, 3)));
  EXPECT_TRUE(holds(positions({2, 3}).t().take(longs({1, -1, -6, 4})), {4}, {3, 5, 0, 2}));
}

TEST(Gather, SlicesOfEveryPermutation) {
  const Tensor t = positions({9, 40, 3, 70});
  std::array<int64_t, 4> order = {0, 1, 2, 3};
  do {
    const Tensor permuted = t.permute(order);
    for (int64_t d = 0; d < 4; ++d) {
      const int64_t size = permuted.size(d);
      const Tensor reversed = permuted.index_select(d, arange(size - 1, -1, -1));
      // Each element is its own offset, and so says where it came from.
      Tensor steps = (size - 1 - 2 * arange(size)) * permuted.stride(d);
      for (int64_t later = d + 1; later < 4; ++later) steps = steps.unsqueeze(-1);
      EXPECT_TRUE((reversed == permuted + steps).all().item<bool>()) << permuted.strides() << d;
    }
  } while (std::ranges::next_permutation(order).found);
}

TEST(Gather, ChecksIndicesEvenForAnEmptyResult) {
  EXPECT_THROW(zeros({3, 0}).index({longs({7})}), IndexError);
  EXPECT_THROW(zeros({0, 2}).index_select(0, longs({0})), IndexError);
  EXPECT_THROW(zeros({4}).index_select(0, longs({-1})), IndexError);
  EXPECT_THROW(zeros({4}).index({longs({-5})}), IndexError);
  EXPECT_THROW(zeros({2, 3}).t().take(longs({INT64_MIN})), IndexError);
  EXPECT_THROW(zeros({9}).gather(0, positions({100000})), Error);
}

TEST(Gather, ScalarsFollowTheirRule) {
  const Tensor zero = scalar_tensor(0, kLong);
  EXPECT_TRUE(holds(full({}, 5).index_select(0, longs({0})), {}, {5}));
  EXPECT_TRUE(holds(full({2}, 5).index_select(0, zero), {1}, {5}));
  EXPECT_TRUE(holds(full({2}, 5).gather(0, zero), {}, {5}));
  EXPECT_TRUE(holds(full({}, 5).gather(0, longs({0, 0})), {2}, {5, 5}));
  EXPECT_TRUE(holds(full({}, 5).take(zero), {}, {5}));
}

TEST(Mask, PacksEveryWidthAndDensity) {
  on_every_target([] {
    for (const int64_t size : {1, 63, 200, 70001}) {
      for (const int64_t percent : {0, 3, 50, 100}) {
        const Tensor mask = scrambled(100, {size}) < percent;
        std::vector<int64_t> picked;
        for (int64_t i = 0; i < size; ++i) {
          if (mask.data_ptr<bool>()[i]) picked.push_back(i);
        }
        const Tensor expected = tensor(picked, kLong);
        EXPECT_TRUE(mask.nonzero().equal(expected.unsqueeze(1)));
        for (const ScalarType dtype : {kByte, kShort, kFloat, kLong}) {
          EXPECT_TRUE(positions({size}).to(dtype).masked_select(mask).equal(expected.to(dtype)));
        }
      }
    }
  });
}

TEST(Mask, CoordinatesAreInRowMajorOrder) {
  const Tensor mask = scrambled(3, {37, 1, 300, 7}) == 0;
  const std::vector<Tensor> at = where(mask);
  EXPECT_TRUE(((at[0] + at[1]) * 2100 + at[2] * 7 + at[3]).equal(where(mask.flatten())[0]));
  EXPECT_EQ(at[3].max().item<int64_t>(), 6);
  EXPECT_TRUE(holds(tensor({-0.0, kNan, 0.5}).nonzero(), {2, 1}, {1, 2}));
  EXPECT_TRUE(holds(ones({}).nonzero(), {1, 0}, {}));
}

TEST(RepeatInterleave, CountsOnceOrPerSlice) {
  const Tensor t = positions({2, 2});
  EXPECT_TRUE(holds(t.repeat_interleave(2), {8}, {0, 0, 1, 1, 2, 2, 3, 3}));
  EXPECT_TRUE(holds(t.repeat_interleave(longs({1, 2}), 1), {2, 3}, {0, 1, 1, 2, 3, 3}));
  EXPECT_TRUE(holds(repeat_interleave(longs({1, 0, 9})), {10}, {0, 2, 2, 2, 2, 2, 2, 2, 2, 2}));
  EXPECT_TRUE(fails_with("negative", [&] { t.repeat_interleave(longs({1, -1}), 0); }));
  EXPECT_TRUE(fails_with("overflows", [] { repeat_interleave(longs({INT64_MAX, 1})); }));
}

}  // namespace
}  // namespace tensel::test
