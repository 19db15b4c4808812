// Splitting tensors and joining them again.
#include "support.h"

namespace tensel::test {
namespace {

Tensor counting(IntList sizes) { return arange(product(sizes), kFloat).view(sizes); }

TEST(Split, PiecesAreViewsAndTheLastMayBeShort) {
  const Tensor t = counting({2, 5});
  const std::vector<Tensor> pieces = t.split(2, -1);
  ASSERT_EQ(pieces.size(), 3U);
  EXPECT_TRUE(holds(pieces[1], {2, 2}, {2, 3, 7, 8}));
  EXPECT_TRUE(holds(pieces[2], {2, 1}, {4, 9}));
  EXPECT_TRUE(pieces[2].is_alias_of(t));
  EXPECT_TRUE(holds(split(t, {1, 0, 4}, 1)[1], {2, 0}, {}));
  EXPECT_TRUE(fails_with("do not add up", [&] { t.split({1, 2}, 1); }));
}

TEST(Chunk, MayGiveFewerPiecesThanAskedFor) {
  EXPECT_EQ(counting({6}).chunk(4).size(), 3U);
  EXPECT_TRUE(holds(chunk(counting({7}), 3)[2], {1}, {6}));
  EXPECT_EQ(counting({0}).chunk(3).size(), 3U);
  EXPECT_TRUE(fails_with("positive", [] { counting({6}).chunk(0); }));
}

TEST(Cat, UndoesSplitAndChunkAlongEveryDimension) {
  const Tensor t = counting({3, 4, 5});
  for (int64_t dim = -3; dim < 3; ++dim) {
    EXPECT_TRUE(holds(cat(t.split(2, dim), dim), t.sizes(), values_of(t)));
    EXPECT_TRUE(holds(cat(t.chunk(3, dim), dim), t.sizes(), values_of(t)));
    EXPECT_TRUE(holds(stack(t.unbind(dim), dim), t.sizes(), values_of(t)));
  }
}

TEST(Cat, JoinsPartsOfEveryLength) {
  const std::vector<std::vector<int64_t>> cuts = {
      {1, 1}, {1, 1, 1}, {2, 2}, {3, 0, 1}, {1, 1, 1, 1, 1, 1, 1}, {5, 30}, {300, 211}};
  on_every_target([&] {
    for (const ScalarType dtype : {kByte, kShort, kFloat, kDouble}) {
      for (const std::vector<int64_t>& cut : cuts) {
        int64_t columns = 0;
        for (const int64_t length : cut) columns += length;
        for (const int64_t rows : {int64_t{1}, int64_t{7}, 70001 / columns}) {
          const Tensor whole = counting({rows, columns}).remainder(251).to(dtype);
          std::vector<Tensor> parts = whole.split(cut, 1);
          EXPECT_TRUE(cat(parts, 1).equal(whole)) << dtype << whole.sizes();
          for (Tensor& part : parts) part = part.contiguous();
          EXPECT_TRUE(cat(parts, 1).equal(whole)) << dtype << whole.sizes();
        }
      }
    }
  });
}

TEST(Cat, PromotesAndSkipsLegacyEmptyTensors) {
  const Tensor joined = cat({empty({0}, kDouble), ones({1, 2}, kBool), full({1, 2}, 3, kInt)});
  EXPECT_EQ(joined.dtype(), kDouble);
  EXPECT_TRUE(holds(joined, {2, 2}, {1, 1, 3, 3}));
  EXPECT_TRUE(holds(cat({empty({0}), empty({0})}, 5), {0}, {}));
}

TEST(Cat, KeepsChannelsLast) {
  const Tensor t = counting({2, 3, 4, 5});
  const Tensor last = t.contiguous(MemoryFormat::ChannelsLast);
  for (int64_t dim = 0; dim < 4; ++dim) {
    const Tensor joined = cat({last, last}, dim);
    EXPECT_TRUE(joined.is_contiguous(MemoryFormat::ChannelsLast));
    EXPECT_TRUE(joined.equal(cat({t, t}, dim)));
    EXPECT_TRUE(cat({last, t}, dim).is_contiguous());
  }
}

TEST(Cat, OutMayBeAnInput) {
  const Tensor out = counting({4});
  EXPECT_TRUE(holds(cat_out(out, {out.slice(0, 2), out.slice(0, 0, 2)}), {4}, {2, 3, 0, 1}));
  const Tensor t = counting({2});
  EXPECT_TRUE(holds(cat_out(out, {t, t}), {4}, {0, 1, 0, 1}));
  EXPECT_TRUE(holds(cat_out(t, {t, t}), {4}, {0, 1, 0, 1}));
}

TEST(Stack, NamedDirections) {
  const Tensor a = counting({2});
  const Tensor b = a + 2;
  EXPECT_TRUE(holds(hstack({a, b}), {4}, {0, 1, 2, 3}));
  EXPECT_TRUE(holds(vstack({a, b}), {2, 2}, {0, 1, 2, 3}));
  EXPECT_TRUE(holds(dstack({a, b}), {1, 2, 2}, {0, 2, 1, 3}));
  EXPECT_TRUE(holds(column_stack({a, counting({2, 2})}), {2, 3}, {0, 0, 1, 1, 2, 3}));
  EXPECT_TRUE(holds(block_diag({b, ones({}, kInt)}), {2, 3}, {2, 3, 0, 0, 0, 1}));
  EXPECT_TRUE(holds(cartesian_prod({a, b}), {4, 2}, {0, 2, 0, 3, 1, 2, 1, 3}));
}

TEST(Cat, RefusesWhatDoesNotFit) {
  EXPECT_TRUE(fails_with("at least one", [] { cat({}); }));
  EXPECT_TRUE(fails_with("0-dim", [] { cat({ones({1}), ones({})}); }));
  EXPECT_TRUE(fails_with("tensor 1 has [2, 4]", [] { cat({ones({2, 3}), ones({2, 4})}); }));
  EXPECT_TRUE(fails_with("undefined", [] { cat({ones({1}), Tensor()}); }));
  EXPECT_TRUE(fails_with("must be equal", [] { stack({ones({2}), ones({3})}); }));
  const Tensor huge = zeros({1}, kByte).expand({int64_t{1} << 62});
  EXPECT_TRUE(fails_with("overflows", [&] { cat({huge, huge, huge, huge}); }));
}

}  // namespace
}  // namespace tensel::test
