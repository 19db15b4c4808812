// Flips, rolls, triangles and padding.
#include "positions.h"

namespace tensel::test {
namespace {

TEST(Flip, MatchesSelectingInReverse) {
  const std::vector<std::vector<int64_t>> shapes = {
      {2, 3, 4}, {9, 131, 3}, {3, 50, 2}, {5, 7, 67}, {40, 3, 5}, {2, 2, 40001}, {1, 33000, 3}};
  for (const std::vector<int64_t>& sizes : shapes) {
    for (const ScalarType dtype : {kByte, kShort, kFloat, kLong}) {
      const Tensor whole = (positions(sizes) % 251).to(dtype);
      for (const Tensor& t :
           {whole, whole.permute({2, 0, 1}), whole.slice(1, 0, std::nullopt, 2)}) {
        for (uint64_t bits = 0; bits < 8; ++bits) {
          const DimVector dims = DimSet{bits}.list();
          Tensor expected = t;
          for (const int64_t d : dims)
            expected = expected.index_select(d, arange(t.size(d) - 1, -1, -1));
          on_every_target(
              [&] { EXPECT_TRUE(t.flip(dims).equal(expected)) << t.sizes() << dtype << bits; });
        }
      }
    }
  }
}

TEST(Rot90, TurnsCounterClockwise) {
  const Tensor t = positions({2, 3});
  EXPECT_TRUE(holds(t.rot90(), {3, 2}, {2, 5, 1, 4, 0, 3}));
  EXPECT_TRUE(holds(t.rot90(-1), {3, 2}, {3, 0, 4, 1, 5, 2}));
  EXPECT_TRUE(holds(t.rot90(6), {2, 3}, {5, 4, 3, 2, 1, 0}));
  EXPECT_TRUE(fails_with("more than once", [&] { t.rot90(1, {0, -2}); }));
}

TEST(Roll, WrapsAround) {
  const Tensor t = positions({2, 3});
  EXPECT_TRUE(holds(t.roll(1), {2, 3}, {5, 0, 1, 2, 3, 4}));
  EXPECT_TRUE(holds(t.roll({1, -1}, {0, 1}), {2, 3}, {4, 5, 3, 1, 2, 0}));
  EXPECT_TRUE(holds(t.roll({INT64_MAX, INT64_MAX}, {1, -1}), {2, 3}, {1, 2, 0, 4, 5, 3}));
  EXPECT_TRUE(holds(t.t().roll(-1), {3, 2}, {3, 1, 4, 2, 5, 0}));
}

TEST(Roll, APermutedInputMatchesSelecting) {
  const Tensor input = arange(1560).view({13, 12, 10}).permute({2, 0, 1});
  for (int64_t dim = 0; dim < 3; ++dim) {
    for (const int64_t shift : {0, 3, -14}) {
      const Tensor sources = (arange(input.size(dim)) - shift).remainder(input.size(dim));
      EXPECT_TRUE(input.roll(shift, dim).equal(input.contiguous().index_select(dim, sources)));
    }
  }
}

TEST(Triangle, MatchesAMask) {
  const std::vector<std::vector<int64_t>> shapes = {
      {1, 3, 4}, {1001, 3, 3}, {3, 300, 170}, {2, 0, 3}, {2, 40001, 2}, {2, 2, 3001}, {1, 7, 1}};
  for (const std::vector<int64_t>& sizes : shapes) {
    const Tensor t = positions(sizes).to(kInt) + 1;
    const Tensor offsets = arange(sizes[2]) - arange(sizes[1]).view({-1, 1});
    for (const int64_t k : {INT64_MIN, int64_t{-2}, int64_t{0}, int64_t{1}, INT64_MAX}) {
      EXPECT_TRUE(t.tril(k).equal(t * (offsets <= k)));
      EXPECT_TRUE(t.triu(k).equal(t * (offsets >= k)));
      EXPECT_TRUE(t.mT().contiguous().mT().clone().triu_(k).equal(t * (offsets >= k)));
      EXPECT_TRUE(stack({t, t}, -1).select(-1, 0).tril_(k).equal(t * (offsets <= k)));
      const Tensor batches = stack({t, t}, 1).mT().contiguous().mT().transpose(0, 1);
      EXPECT_TRUE(batches.triu_(k).equal(stack({t, t}) * (offsets >= k)));
      EXPECT_TRUE(tril_indices(sizes[1], sizes[2], k).equal((offsets <= k).nonzero().t()));
      EXPECT_TRUE(triu_indices(sizes[1], sizes[2], k).equal((offsets >= k).nonzero().t()));
    }
  }
}

TEST(Triangle, IndicesOfAHugeMatrix) {
  const int64_t n = int64_t{1} << 50;
  EXPECT_TRUE(holds(tril_indices(n, n, 1 - n), {2, 1}, {n - 1, 0}));
  EXPECT_TRUE(fails_with("too many", [] { triu_indices(INT64_MAX, INT64_MAX); }));
}

TEST(Pad, EachMode) {
  const Tensor t = positions({1, 2, 3});
  EXPECT_TRUE(holds(constant_pad_nd(t, {1, -1, 0, 1}, 9), {1, 3, 3}, {9, 0, 1, 9, 3, 4, 9, 9, 9}));
  EXPECT_TRUE(holds(pad(t, {2, 0, 0, 1}, "reflect"), {1, 3, 5},
                    {2, 1, 0, 1, 2, 5, 4, 3, 4, 5, 2, 1, 0, 1, 2}));
  EXPECT_TRUE(holds(pad(t, {0, 2, 1, 0}, "replicate"), {1, 3, 5},
                    {0, 1, 2, 2, 2, 0, 1, 2, 2, 2, 3, 4, 5, 5, 5}));
  EXPECT_TRUE(holds(pad(t, {1, 1}, "circular"), {1, 2, 5}, {2, 0, 1, 2, 0, 5, 3, 4, 5, 3}));
  EXPECT_TRUE(holds(pad(t, {-2, 2}, "reflect"), {1, 2, 3}, {2, 1, 0, 5, 4, 3}));
  EXPECT_TRUE(holds(pad(t, {-1, 1}, "circular"), {1, 2, 3}, {1, 2, 1, 4, 5, 4}));
}

TEST(Pad, LargeResultsMatchSelectingFromEachSide) {
  const Tensor whole = positions({2, 3, 150, 131}, kFloat);
  const Tensor rows = arange(-4, 149);
  const Tensor columns = arange(-40, 134);
  for (const Tensor& t : {whole, whole.contiguous(MemoryFormat::ChannelsLast)}) {
    const auto select = [&](const Tensor& i, const Tensor& j) {
      return t.index_select(2, i).index_select(3, j);
    };
    const auto padded = [&](const char* mode) { return pad(t, {40, 3, 4, -1}, mode); };
    const Tensor replicated = select(rows.clamp(0, 149), columns.clamp(0, 130));
    const Tensor inside = (rows >= 0).view({-1, 1}) * (columns >= 0) * (columns < 131);
    EXPECT_TRUE(padded("replicate").equal(replicated));
    EXPECT_TRUE(padded("constant").equal(replicated * inside));
    EXPECT_TRUE(padded("reflect").equal(select(rows.abs(), 130 - (130 - columns.abs()).abs())));
    EXPECT_TRUE(padded("circular").equal(select(rows % 149, columns % 131)));
    EXPECT_TRUE(
        t.roll({4, -9}, {2, 3}).equal(select((arange(150) - 4) % 150, (arange(131) + 9) % 131)));
  }
}

TEST(Pad, RefusesImpossibleLengths) {
  const Tensor t = positions({1, 3});
  EXPECT_TRUE(fails_with("too long", [&] { pad(t, {3, 0}, "reflect"); }));
  EXPECT_TRUE(fails_with("too long", [&] { pad(t, {0, 4}, "circular"); }));
  EXPECT_TRUE(fails_with("crops more", [&] { pad(t, {INT64_MIN, INT64_MIN}); }));
  EXPECT_TRUE(fails_with("overflows", [&] { pad(t, {INT64_MAX, 1}); }));
  EXPECT_TRUE(fails_with("two lengths", [&] { pad(t, {1}); }));
}

}  // namespace
}  // namespace tensel::test
