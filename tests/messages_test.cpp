// The commonest mistakes. Each error starts with the operator, and gives the argument and the
// values.
#include "tests/support.h"

namespace tensel::test {
namespace {

void expect_message(FunctionRef<void()> call, std::initializer_list<std::string> parts) {
  try {
    call();
    ADD_FAILURE() << *parts.begin() << " threw nothing";
  } catch (const Error& error) {
    const std::string message = error.what();
    EXPECT_TRUE(message.starts_with(*parts.begin() + ": ")) << message;
    EXPECT_LT(message.size(), 220U) << message;
    EXPECT_EQ(message.find('\n'), message.rfind('\n')) << message;
    for (const std::string& part : parts) EXPECT_TRUE(message.contains(part)) << message;
  }
}

#define EXPECT_MESSAGE(call, ...) expect_message([&] { call; }, {__VA_ARGS__})

class Mistake : public testing::Test {
 protected:
  const Tensor a = ones({2, 3});
  const Tensor longs = ones({2, 3}, kLong);
  const Tensor image = ones({1, 3, 8, 8});
};

TEST_F(Mistake, OfShape) {
  EXPECT_MESSAGE(a + ones({4}), "add", "broadcast", "self: float32[2, 3], other: float32[4]");
  EXPECT_MESSAGE(matmul(a, a), "matmul", "3 against 2", "other: float32[2, 3]");
  EXPECT_MESSAGE(a.view({4, 2}), "view", "size [4, 2]", "6 elements", "self: float32[2, 3]");
  EXPECT_MESSAGE(a.t().view({6}), "view", "stride [1, 3]", "use reshape");
  EXPECT_MESSAGE(cat({a, ones({2, 4})}), "cat", "tensors: {float32[2, 3], float32[2, 4]}");
  EXPECT_MESSAGE(stack({a, a, a, a, a[0]}), "stack", "tensor 4 has [3]", "and 1 more");
  EXPECT_MESSAGE(a.item(), "item", "one element", "self: float32[2, 3]");
  EXPECT_MESSAGE(a[0].add_(a), "add_", "in place", "self: float32[3], other: float32[2, 3]");
  EXPECT_MESSAGE(a.expand({4, 3}), "expand", "[2, 3] to [4, 3]", "dimension 0");
  EXPECT_MESSAGE(a.copy_(ones({4})), "copy_", "src: float32[4]");
  EXPECT_MESSAGE(conv2d(image, ones({4, 2, 3, 3})), "conv2d", "2 channels", "input: float32[1, 3");
  EXPECT_MESSAGE(linear(a, ones({4, 5})), "linear", "3 against 5", "weight: float32[4, 5]");
  EXPECT_MESSAGE(a.inverse(), "inverse", "square", "self: float32[2, 3]");
  EXPECT_MESSAGE(zeros({2, -1}), "zeros", "size [2, -1]", "negative");
  EXPECT_MESSAGE(empty({0}).max(), "max", "no elements", "self: float32[0]");
}

TEST_F(Mistake, OfDimensionOrIndex) {
  EXPECT_MESSAGE(a.sum(2), "sum", "dimension 2", "[-2, 1]", "self: float32[2, 3]");
  EXPECT_MESSAGE(a.permute({0, 0}), "permute", "dimension 0", "[0, 0]");
  EXPECT_MESSAGE(a[2], "select", "index 2", "dimension 0", "[2, 3]");
  EXPECT_MESSAGE(a.index({0, 0, 0}), "index", "too many indices", "self: float32[2, 3]");
  EXPECT_MESSAGE(a.gather(1, longs * 7), "gather", "index 7", "size 3", "index: int64[2, 3]");
  EXPECT_MESSAGE(embedding(a, longs * 9), "embedding", "index 9", "weight: float32[2, 3]");
  EXPECT_MESSAGE(a.narrow(1, 2, 5), "narrow", "length 5 from 2", "dimension 1");
  EXPECT_MESSAGE(a.topk(5), "topk", "k must be in [0, 3], not 5");
}

TEST_F(Mistake, OfDtype) {
  EXPECT_MESSAGE(a.mm(ones({3, 2}, kDouble)), "mm", "one dtype", "mat2: float64[3, 2]");
  EXPECT_MESSAGE(longs.mean(), "mean", "use one of float16", "self: int64[2, 3]");
  EXPECT_MESSAGE(longs.div_(2), "div_", "float32 cannot be written", "self: int64[2, 3]");
  EXPECT_MESSAGE(a.gather(1, a), "gather", "index must be an int64", "not float32");
  EXPECT_MESSAGE(a.masked_fill(longs, 0), "masked_fill", "mask must be a bool", "not int64");
  EXPECT_MESSAGE(full({2}, 300, kByte), "full", "value 300", "uint8");
}

TEST_F(Mistake, OfAnotherKind) {
  const Tensor unset;
  EXPECT_MESSAGE(a * unset, "mul", "other: undefined");
  EXPECT_MESSAGE((a + 1) * unset, "mul", "other: undefined");
  EXPECT_MESSAGE(Tensor() + a, "add", "self: undefined");
  EXPECT_MESSAGE(Tensor() / 2, "div", "self: undefined");
  EXPECT_MESSAGE(a[0].expand({2, 3}).add_(1), "add_", "stride [0, 1]", "clone()");
  EXPECT_MESSAGE(arange(0, 5, 0), "arange", "step", "not 0");
  EXPECT_MESSAGE(zeros({1 << 20, 1 << 20}), "zeros", "4398046511104 bytes");
}

TEST_F(Mistake, InsideACompositeShowsOnlyTheCallersTensors) {
  try {
    dist(a, ones({4}), 1);
    FAIL();
  } catch (const Error& error) {
    EXPECT_STREQ(error.what(),
                 "dist: shapes [2, 3] and [4] do not broadcast: 3 against 4 at dimension -1\n"
                 "  with self: float32[2, 3], other: float32[4]");
  }
}

}  // namespace
}  // namespace tensel::test
