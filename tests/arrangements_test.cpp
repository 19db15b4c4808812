#include "support.h"

namespace tensel::test {
namespace {

constexpr int64_t kMost = std::numeric_limits<int64_t>::max();
constexpr int64_t kLeast = std::numeric_limits<int64_t>::min();

TEST(Arrangements, RepeatWorksAtTheHighestRank) {
  std::vector<int64_t> shape(kMaxRank, 1);
  std::vector<int64_t> repeats = shape;
  shape[40] = 2;
  repeats[40] = repeats[63] = 2;
  EXPECT_TRUE(
      holds(arange(2).view(shape).repeat(repeats).flatten(), {8}, {0, 0, 1, 1, 0, 0, 1, 1}));
}

TEST(Arrangements, WrappedDiagonalFollowsTheStrides) {
  const Tensor tall = zeros({2, 5}).t();
  EXPECT_TRUE(holds(tall.fill_diagonal_(1, true), {5, 2}, {1, 0, 0, 1, 0, 0, 1, 0, 0, 1}));
}

TEST(Arrangements, StackKeepsChannelsInnermost) {
  const Tensor image = arange(120).view({2, 3, 4, 5}).contiguous(MemoryFormat::ChannelsLast);
  const Tensor both = stack({image, -image});
  EXPECT_EQ(both.strides(), IntList({120, 60, 1, 15, 3}));
  EXPECT_TRUE(both[0].equal(image) && both[1].equal(-image));
  EXPECT_TRUE(stack({image[0], image[1]}).is_contiguous());
}

TEST(Arrangements, OverflowingSizesAreRefused) {
  const Tensor x = ones({4, 2, 2});
  EXPECT_TRUE(fails_with("overflows", [&] { x.repeat({1, 1, kMost}); }));
  EXPECT_TRUE(fails_with("overflows", [&] { x.diag_embed(kMost); }));
  EXPECT_TRUE(fails_with("overflows", [&] { x.diag_embed(kLeast); }));
  EXPECT_TRUE(fails_with("overflows", [&] { pixel_shuffle(x, kMost); }));
  EXPECT_TRUE(fails_with("too many", [&] { x.tensor_split(kMost); }));
}

TEST(Arrangements, OneIntegerStandsForAListOfDimensions) {
  EXPECT_EQ(ones({2, 3, 4}).movedim(0, -1).sizes(), IntList({3, 4, 2}));
}

}  // namespace
}  // namespace tensel::test
