// The expected texts are Python PyTorch's, with "tensel." for "torch.".
#include <sstream>

#include "tests/support.h"

namespace tensel::test {
namespace {

TEST(Print, Notation) {
  EXPECT_EQ(str(tensor({1.0F, -20.0F})), "tensor([  1., -20.])");
  EXPECT_EQ(str(tensor({1.5, kNan, -kInf}, kFloat)), "tensor([1.5000,    nan,   -inf])");
  EXPECT_EQ(str(tensor({1e-5F, 0.0F})), "tensor([1.0000e-05, 0.0000e+00])");
  EXPECT_EQ(str(tensor({true, false})), "tensor([ True, False])");
  EXPECT_EQ(str(full({2}, 1.5, kHalf)), "tensor([1.5000, 1.5000], dtype=tensel.float16)");
  EXPECT_EQ(str(scalar_tensor(INT64_MIN, kLong)), "tensor(-9223372036854775808)");
}

TEST(Print, EmptyAndUndefined) {
  EXPECT_EQ(str(empty({0})), "tensor([])");
  EXPECT_EQ(str(empty({2, 0}, kLong)), "tensor([], size=(2, 0), dtype=tensel.int64)");
  EXPECT_EQ(str(Tensor()), "tensor(undefined)");
}

TEST(Print, NestsAndWraps) {
  EXPECT_EQ(str(arange(8).view({2, 2, 2})),
            "tensor([[[0, 1],\n         [2, 3]],\n\n        [[4, 5],\n         [6, 7]]])");
  EXPECT_EQ(to_string(arange(5, kInt), {.linewidth = 20}),
            "tensor([0, 1, 2, 3,\n        4],\n       dtype=tensel.int32)");
}

TEST(Print, ReadsOnlyWhatItShows) {
  EXPECT_EQ(str(zeros({1}, kHalf).expand({int64_t{1} << 40})),
            "tensor([0., 0., 0.,  ..., 0., 0., 0.], dtype=tensel.float16)");
  EXPECT_EQ(to_string(arange(20).view({4, 5}).t(), {.threshold = 5, .edgeitems = 1}),
            "tensor([[ 0,  ..., 15],\n        ...,\n        [ 4,  ..., 19]])");
  EXPECT_EQ(to_string(arange(9), {.threshold = 5, .edgeitems = 0}), "tensor([...], size=(9,))");
}

TEST(Print, SummaryKeepsTheRank) {
  const Tensor summary = get_summarized_data(arange(3000).view({1, 20, 5, 30}));
  ASSERT_EQ(summary.sizes(), IntList({1, 6, 5, 6}));
  EXPECT_TRUE(holds(summary[0][3][4], {6}, {2670, 2671, 2672, 2697, 2698, 2699}));
  std::vector<int64_t> sizes(64, 1);
  sizes[5] = 7;
  EXPECT_EQ(values_of(get_summarized_data(arange(7).view(sizes))),
            std::vector<double>({0, 1, 2, 4, 5, 6}));
}

TEST(Print, Options) {
  set_printoptions({.precision = 2, .sci_mode = true});
  std::ostringstream out;
  out << tensor(1.125);
  set_printoptions({});
  EXPECT_EQ(out.str(), "tensor([1.12e+00], dtype=tensel.float64)");
  EXPECT_TRUE(fails_with("precision -1", [] { set_printoptions({.precision = -1}); }));
  EXPECT_EQ(to_string(arange(2), {.threshold = 0, .edgeitems = INT64_MAX}), "tensor([0, 1])");
}

TEST(Print, Storage) {
  EXPECT_EQ(str(tensor({1.0F, 0.1F, 1e20F}).storage()),
            " 1.0\n 0.10000000149011612\n 1.0000000200408773e+20\n"
            "[tensel.Storage(dtype=tensel.float32, device=cpu) of size 3]");
  EXPECT_EQ(to_string(arange(2000).storage(), {.edgeitems = 1}),
            " 0\n ...\n 1999\n[tensel.Storage(dtype=tensel.int64, device=cpu) of size 2000]");
}

}  // namespace
}  // namespace tensel::test
