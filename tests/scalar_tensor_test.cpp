// Scalars, empty tensors and tiny ones, through every kind of operator.
//
// Each string lists PyTorch's result for each of kShapes: its sizes, "s" for a scalar, or "!" for
// an error. With two tensors there is a group for each shape of `a`, and in it one for each of `b`.
#include "tests/samples.h"

namespace tensel::test {
namespace {

using T = const Tensor&;
const Sizes kShapes[] = {{}, {0}, {1}, {1, 1}, {2}, {2, 0}, {2, 0, 3}};

Tensor indices(T like) { return zeros_like(like, kLong); }

std::string outcome(FunctionRef<Tensor()> call) try {
  const Tensor result = call();
  EXPECT_EQ(result.sizes().ssize(), result.dim());
  EXPECT_EQ(result.strides().ssize(), result.dim());
  EXPECT_EQ(result.numel(), product(result.sizes()));
  std::string text;
  for (const int64_t size : result.sizes()) text += str(text.empty() ? "" : "x", size);
  return text.empty() ? "s" : text;
} catch (const Error&) {
  return "!";
}

std::string outcomes(FunctionRef<Tensor(T)> call) {
  std::string text;
  for (const Sizes& shape : kShapes) text += " " + outcome([&] { return call(ones(shape)); });
  return text.substr(1);
}

std::string paired_outcomes(Tensor (*call)(T, T)) {
  std::string text;
  for (const Sizes& shape : kShapes)
    text += ", " + outcomes([&](T b) { return call(ones(shape), b); });
  return text.substr(2);
}

#define ONE(call, expected) EXPECT_EQ(outcomes([](T a) -> Tensor { return call; }), expected)
#define TWO(call, expected) \
  EXPECT_EQ(paired_outcomes([](T a, T b) -> Tensor { return call; }), expected)

TEST(OneTensor, Factories) {
  ONE(zeros_like(a), "s 0 1 1x1 2 2x0 2x0x3");
  ONE(a.new_ones(a.sizes()), "s 0 1 1x1 2 2x0 2x0x3");
  ONE(full(a.sizes(), 2), "s 0 1 1x1 2 2x0 2x0x3");
  ONE(rand(a.sizes()), "s 0 1 1x1 2 2x0 2x0x3");
  ONE(a.clone(), "s 0 1 1x1 2 2x0 2x0x3");
  ONE(a.to(kDouble), "s 0 1 1x1 2 2x0 2x0x3");
  ONE(a.fill_(2), "s 0 1 1x1 2 2x0 2x0x3");
  ONE(a.resize_({}), "s s s s s s s");
  ONE(a.resize_({0}), "0 0 0 0 0 0 0");
}

TEST(OneTensor, Views) {
  ONE(a.view({}), "s ! s s ! ! !");
  ONE(a.view({-1}), "1 0 1 1 2 0 0");
  ONE(a.reshape({1, -1}), "1x1 1x0 1x1 1x1 1x2 1x0 1x0");
  ONE(a.flatten(), "1 0 1 1 2 0 0");
  ONE(a.unflatten(0, {-1, 1}), "! 0x1 1x1 1x1x1 2x1 2x1x0 2x1x0x3");
  ONE(a.squeeze(), "s 0 s s 2 2x0 2x0x3");
  ONE(a.squeeze(0), "s 0 s 1 2 2x0 2x0x3");
  ONE(a.unsqueeze(-1), "1 0x1 1x1 1x1x1 2x1 2x0x1 2x0x3x1");
  ONE(a.t(), "s 0 1 1x1 2 0x2 !");
  ONE(a.mT(), "s ! ! 1x1 ! 0x2 2x3x0");
  ONE(a.transpose(0, -1), "s 0 1 1x1 2 0x2 3x0x2");
  ONE(a.permute({}), "s ! ! ! ! ! !");
  ONE(a.expand({}), "s ! ! ! ! ! !");
  ONE(a.expand({2, -1}), "! 2x0 2x1 2x1 2x2 2x0 !");
  ONE(a.select(0, 0), "! ! s 1 s 0 0x3");
  ONE(a.narrow(0, 0, 0), "! 0 0 0x1 0 0x0 0x0x3");
  ONE(a.narrow(0, 0, 1), "! ! 1 1x1 1 1x0 1x0x3");
  ONE(a.unfold(0, 1, 1), "1 ! 1x1 1x1x1 2x1 2x0x1 2x0x3x1");
  ONE(a.diagonal(), "! ! ! 1 ! 0 3x0");
  ONE(a.split(1)[0], "! 0 1 1x1 1 1x0 1x0x3");
  ONE(a.chunk(2)[0], "! 0 1 1x1 1 1x0 1x0x3");
  ONE(a.flip({0}), "s 0 1 1x1 2 2x0 2x0x3");
  ONE(a.roll(1), "s 0 1 1x1 2 2x0 2x0x3");
  ONE(a.repeat({2}), "2 0 2 ! 4 ! !");
  ONE(a.tril(), "! ! ! 1x1 ! 2x0 2x0x3");
}

TEST(OneTensor, Pointwise) {
  ONE(a.exp(), "s 0 1 1x1 2 2x0 2x0x3");
  ONE(a.neg_(), "s 0 1 1x1 2 2x0 2x0x3");
  ONE(a * 2, "s 0 1 1x1 2 2x0 2x0x3");
  ONE(a > 0, "s 0 1 1x1 2 2x0 2x0x3");
  ONE(a.clamp(0, 1), "s 0 1 1x1 2 2x0 2x0x3");
}

TEST(OneTensor, Reductions) {
  ONE(a.sum(), "s s s s s s s");
  ONE(a.sum(0), "s s s 1 s 0 0x3");
  ONE(a.sum(-1, true), "s 1 1 1x1 1 2x1 2x0x1");
  ONE(a.prod(0), "s s s 1 s 0 0x3");
  ONE(a.mean(-1), "s s s 1 s 2 2x0");
  ONE(a.var(0), "s s s 1 s 0 0x3");
  ONE(a.norm(), "s s s s s s s");
  ONE(a.amax(0), "s ! s 1 s 0 0x3");
  ONE(a.max(), "s ! s s s ! !");
  ONE(a.all(), "s s s s s s s");
  ONE(a.any(0), "s s s 1 s 0 0x3");
  ONE(a.argmax(), "s ! s s s ! !");
  ONE(a.argmin(0, true), "s ! 1 1x1 1 1x0 1x0x3");
  ONE(a.logsumexp(0), "s s s 1 s 0 0x3");
  ONE(std::get<1>(a.max(0)), "s ! s 1 s 0 0x3");
  ONE(std::get<0>(a.min(-1, true)), "s ! 1 1x1 1 ! 2x0x1");
  ONE(std::get<0>(a.median(0)), "s ! s 1 s 0 0x3");
}

TEST(OneTensor, AlongADimension) {
  ONE(a.cumsum(0), "s 0 1 1x1 2 2x0 2x0x3");
  ONE(a.softmax(-1), "s 0 1 1x1 2 2x0 2x0x3");
  ONE(a.log_softmax(0), "s 0 1 1x1 2 2x0 2x0x3");
  ONE(std::get<1>(a.sort()), "s 0 1 1x1 2 2x0 2x0x3");
  ONE(std::get<0>(a.topk(1)), "s ! 1 1x1 1 ! 2x0x1");
  ONE(a.nonzero(), "1x0 0x1 1x1 1x2 2x1 0x2 0x3");
  ONE(a.repeat_interleave(2), "2 0 2 2 4 0 0");
}

TEST(TwoTensors, Pointwise) {
  TWO(a + b,
      "s 0 1 1x1 2 2x0 2x0x3, 0 0 0 1x0 ! 2x0 !, 1 0 1 1x1 2 2x0 2x0x3, "
      "1x1 1x0 1x1 1x1 1x2 2x0 2x0x3, 2 ! 2 1x2 2 ! !, 2x0 2x0 2x0 2x0 ! 2x0 !, "
      "2x0x3 ! 2x0x3 2x0x3 ! ! 2x0x3");
  TWO(a.mul_(b),
      "s ! ! ! ! ! !, 0 0 0 ! ! ! !, 1 ! 1 ! ! ! !, 1x1 ! 1x1 1x1 ! ! !, 2 ! 2 ! 2 ! !, "
      "2x0 2x0 2x0 2x0 ! 2x0 !, 2x0x3 ! 2x0x3 2x0x3 ! ! 2x0x3");
  TWO(a.copy_(b),
      "s ! ! ! ! ! !, 0 0 0 ! ! ! !, 1 ! 1 ! ! ! !, 1x1 ! 1x1 1x1 ! ! !, 2 ! 2 ! 2 ! !, "
      "2x0 2x0 2x0 2x0 ! 2x0 !, 2x0x3 ! 2x0x3 2x0x3 ! ! 2x0x3");
  TWO(add_out(a, b, b),
      "s 0 1 1x1 2 2x0 2x0x3, s 0 1 1x1 2 2x0 2x0x3, s 0 1 1x1 2 2x0 2x0x3, "
      "s 0 1 1x1 2 2x0 2x0x3, s 0 1 1x1 2 2x0 2x0x3, s 0 1 1x1 2 2x0 2x0x3, "
      "s 0 1 1x1 2 2x0 2x0x3");
  TWO(sum_out(a, b, 0),
      "s s s 1 s 0 0x3, s s s 1 s 0 0x3, s s s 1 s 0 0x3, s s s 1 s 0 0x3, s s s 1 s 0 0x3, "
      "s s s 1 s 0 0x3, s s s 1 s 0 0x3");
  TWO(where(a > 0, b, 1),
      "s 0 1 1x1 2 2x0 2x0x3, 0 0 0 1x0 ! 2x0 !, 1 0 1 1x1 2 2x0 2x0x3, "
      "1x1 1x0 1x1 1x1 1x2 2x0 2x0x3, 2 ! 2 1x2 2 ! !, 2x0 2x0 2x0 2x0 ! 2x0 !, "
      "2x0x3 ! 2x0x3 2x0x3 ! ! 2x0x3");
  TWO(a.masked_fill(b > 0, 2),
      "s 0 1 1x1 2 2x0 2x0x3, 0 0 0 1x0 ! 2x0 !, 1 0 1 1x1 2 2x0 2x0x3, "
      "1x1 1x0 1x1 1x1 1x2 2x0 2x0x3, 2 ! 2 1x2 2 ! !, 2x0 2x0 2x0 2x0 ! 2x0 !, "
      "2x0x3 ! 2x0x3 2x0x3 ! ! 2x0x3");
  TWO(a.fill_(b),
      "s ! ! ! ! ! !, 0 ! ! ! ! ! !, 1 ! ! ! ! ! !, 1x1 ! ! ! ! ! !, 2 ! ! ! ! ! !, "
      "2x0 ! ! ! ! ! !, 2x0x3 ! ! ! ! ! !");
}

TEST(TwoTensors, Layouts) {
  TWO(a.expand_as(b),
      "s 0 1 1x1 2 2x0 2x0x3, ! 0 ! ! ! 2x0 !, ! 0 1 1x1 2 2x0 2x0x3, ! ! ! 1x1 ! 2x0 2x0x3, "
      "! ! ! ! 2 ! !, ! ! ! ! ! 2x0 !, ! ! ! ! ! ! 2x0x3");
  TWO(a.view_as(b),
      "s ! 1 1x1 ! ! !, ! 0 ! ! ! 2x0 2x0x3, s ! 1 1x1 ! ! !, s ! 1 1x1 ! ! !, ! ! ! ! 2 ! !, "
      "! 0 ! ! ! 2x0 2x0x3, ! 0 ! ! ! 2x0 2x0x3");
  TWO(a.resize_as_(b),
      "s 0 1 1x1 2 2x0 2x0x3, s 0 1 1x1 2 2x0 2x0x3, s 0 1 1x1 2 2x0 2x0x3, "
      "s 0 1 1x1 2 2x0 2x0x3, s 0 1 1x1 2 2x0 2x0x3, s 0 1 1x1 2 2x0 2x0x3, "
      "s 0 1 1x1 2 2x0 2x0x3");
  TWO(a.set_(b),
      "s 0 1 1x1 2 2x0 2x0x3, s 0 1 1x1 2 2x0 2x0x3, s 0 1 1x1 2 2x0 2x0x3, "
      "s 0 1 1x1 2 2x0 2x0x3, s 0 1 1x1 2 2x0 2x0x3, s 0 1 1x1 2 2x0 2x0x3, "
      "s 0 1 1x1 2 2x0 2x0x3");
  TWO(cat({a, b}),
      "! ! ! ! ! ! !, ! 0 1 1x1 2 2x0 2x0x3, ! 1 2 ! 3 ! !, ! 1x1 ! 2x1 ! ! !, ! 2 3 ! 4 ! !, "
      "! 2x0 ! ! ! 4x0 !, ! 2x0x3 ! ! ! ! 4x0x3");
  TWO(stack({a, b}),
      "2 ! ! ! ! ! !, ! 2x0 ! ! ! ! !, ! ! 2x1 ! ! ! !, ! ! ! 2x1x1 ! ! !, ! ! ! ! 2x2 ! !, "
      "! ! ! ! ! 2x2x0 !, ! ! ! ! ! ! 2x2x0x3");
}

TEST(TwoTensors, Indexing) {
  TWO(a.index_select(0, indices(b)),
      "s ! s ! ! ! !, ! 0 ! ! ! ! !, 1 0 1 ! 2 ! !, 1x1 0x1 1x1 ! 2x1 ! !, 1 0 1 ! 2 ! !, "
      "1x0 0x0 1x0 ! 2x0 ! !, 1x0x3 0x0x3 1x0x3 ! 2x0x3 ! !");
  TWO(a.gather(0, indices(b)),
      "s 0 1 ! 2 2x0 2x0x3, ! 0 ! ! ! 2x0 2x0x3, s 0 1 ! 2 2x0 2x0x3, ! 0 ! 1x1 ! 2x0 2x0x3, "
      "s 0 1 ! 2 2x0 2x0x3, ! 0 ! ! ! 2x0 2x0x3, ! 0 ! ! ! 2x0 2x0x3");
  TWO(a.take(indices(b)),
      "s 0 1 1x1 2 2x0 2x0x3, ! 0 ! ! ! 2x0 2x0x3, s 0 1 1x1 2 2x0 2x0x3, "
      "s 0 1 1x1 2 2x0 2x0x3, s 0 1 1x1 2 2x0 2x0x3, ! 0 ! ! ! 2x0 2x0x3, ! 0 ! ! ! 2x0 2x0x3");
  TWO(a.masked_select(b > 0),
      "1 0 1 1 2 0 0, 0 0 0 0 ! 0 !, 1 0 1 1 2 0 0, 1 0 1 1 2 0 0, 2 ! 2 2 2 ! !, "
      "0 0 0 0 ! 0 !, 0 ! 0 0 ! ! 0");
  TWO(a.scatter(0, indices(b), b),
      "s s s ! s s s, ! 0 ! ! ! 0 0, 1 1 1 ! 1 1 1, ! 1x1 ! 1x1 ! 1x1 1x1, 2 2 2 ! 2 2 2, "
      "! 2x0 ! ! ! 2x0 2x0, ! 2x0x3 ! ! ! 2x0x3 2x0x3");
}

TEST(TwoTensors, Products) {
  TWO(a.dot(b),
      "! ! ! ! ! ! !, ! s ! ! ! ! !, ! ! s ! ! ! !, ! ! ! ! ! ! !, ! ! ! ! s ! !, "
      "! ! ! ! ! ! !, ! ! ! ! ! ! !");
  TWO(a.mv(b),
      "! ! ! ! ! ! !, ! ! ! ! ! ! !, ! ! ! ! ! ! !, ! ! 1 ! ! ! !, ! ! ! ! ! ! !, "
      "! 2 ! ! ! ! !, ! ! ! ! ! ! !");
  TWO(a.mm(b),
      "! ! ! ! ! ! !, ! ! ! ! ! ! !, ! ! ! ! ! ! !, ! ! ! 1x1 ! ! !, ! ! ! ! ! ! !, "
      "! ! ! ! ! ! !, ! ! ! ! ! ! !");
  TWO(a.matmul(b),
      "! ! ! ! ! ! !, ! s ! ! ! ! 2x3, ! ! s 1 ! ! !, ! ! 1 1x1 ! ! !, ! ! ! ! s 0 !, "
      "! 2 ! ! ! ! 2x2x3, ! ! ! ! ! ! !");
}

}  // namespace
}  // namespace tensel::test
