// The GPU beside the CPU, at sizes that reach each kernel's tiles, tails and second passes. The
// CPU's answers are checked against PyTorch elsewhere.
#include <functional>
#include <sstream>

#include "tests/support.h"

namespace tensel::test {
namespace {

TEST(WithoutGpu, TheCpuWorksAndTheDeviceIsRefused) {
  if (cuda::is_available()) GTEST_SKIP() << "there is a GPU";
  EXPECT_TRUE(holds(ones({2}) + 1, {2}, {2, 2}));
  EXPECT_THROW(ones({2}).cuda(), Error);
  EXPECT_THROW(zeros({0}, kCUDA), Error);
}

class Gpu : public testing::Test {
 protected:
  void SetUp() override {
    if (!cuda::is_available()) GTEST_SKIP() << "there is no GPU";
    manual_seed(1);
  }
};

using Unary = std::function<Tensor(const Tensor&)>;

void expect_same(const char* what, const Tensor& input, const Unary& op) {
  SCOPED_TRACE(str(what, " on ", input.dtype(), input.sizes()));
  const Tensor expected = op(input);
  const Tensor actual = op(input.cuda());
  ASSERT_TRUE(actual.is_cuda());
  ASSERT_EQ(actual.dtype(), expected.dtype());
  ASSERT_EQ(actual.sizes(), expected.sizes());
  if (!expected.is_floating_point()) {
    EXPECT_TRUE(actual.cpu().equal(expected));
    return;
  }
  const double tolerance = is_float16(expected.dtype()) ? 2e-2
                           : expected.dtype() == kFloat ? 2e-4
                                                        : 1e-11;
  EXPECT_TRUE(actual.cpu().to(kDouble).allclose(expected.to(kDouble), tolerance, tolerance, true));
}
#define EXPECT_SAME(...) \
  expect_same(#__VA_ARGS__, input, [](const Tensor& x) -> Tensor { return __VA_ARGS__; })

/// Matrices of values in [-4, 4], or [0, 8] for uint8.
void for_each_matrix(std::initializer_list<ScalarType> dtypes,
                     const std::function<void(const Tensor&)>& body) {
  const std::pair<int64_t, int64_t> shapes[] = {{1, 1},     {3, 5},     {67, 131}, {256, 512},
                                                {2, 70001}, {40003, 3}, {9, 8192}};
  for (const auto& [rows, columns] : shapes) {
    for (const ScalarType dtype : dtypes) {
      body((rand({rows, columns}) * 8 - (dtype == kByte ? 0 : 4)).to(dtype));
    }
  }
}

TEST_F(Gpu, CopiesAndFormulasInEveryLayout) {
  for_each_matrix({kBool, kByte, kShort, kLong, kHalf, kBFloat16, kFloat, kDouble},
                  [](const Tensor& input) {
                    EXPECT_SAME(x.t().contiguous());
                    EXPECT_SAME(x.to(kFloat).t().to(kHalf, false, false, MemoryFormat::Contiguous));
                    EXPECT_SAME(x + x.t().contiguous().t());
                    EXPECT_SAME(x * x[0] + x.select(1, 0).unsqueeze(1));
                    EXPECT_SAME(x.slice(1, 1) + x.slice(1, 0, -1).to(kFloat));
                    EXPECT_SAME(where(x > 1, x, x.flip({0, 1})));
                    EXPECT_SAME(x.clone().slice(1, 0, std::nullopt, 2).fill_(1));
                    EXPECT_SAME(cat({x, x.slice(1, 1), x}, 1).triu(1));
                    EXPECT_SAME(stack({x, x}, -1));
                  });
  const Tensor input = arange(6561).view({3, 3, 3, 3, 3, 3, 3, 3});
  EXPECT_SAME(x + x.permute({7, 6, 5, 4, 3, 2, 1, 0}));
}

TEST_F(Gpu, ReductionsScansAndSorts) {
  for_each_matrix({kByte, kInt, kHalf, kFloat, kDouble}, [](const Tensor& input) {
    for (const int64_t dim : {0, 1}) {
      SCOPED_TRACE(dim);
      expect_same("sum", input,
                  [=](const Tensor& x) { return x.abs().sum(dim, false, math_dtype(x.dtype())); });
      expect_same("amax", input,
                  [=](const Tensor& x) { return x.slice(1, x.size(1) / 3).amax(dim); });
      expect_same("any", input, [=](const Tensor& x) { return (x > 3).any(dim); });
      expect_same("argmin", input, [=](const Tensor& x) { return x.argmin(dim); });
      expect_same("max", input, [=](const Tensor& x) { return std::get<0>(x.max(dim)); });
      expect_same("cumsum", input, [=](const Tensor& x) { return x.cumsum(dim); });
      expect_same("sort", input,
                  [=](const Tensor& x) { return std::get<1>(x.sort(dim, dim == 0)); });
      expect_same("topk", input,
                  [=](const Tensor& x) { return std::get<0>(x.topk((x.size(dim) + 2) / 3, dim)); });
    }
    EXPECT_SAME(x.to(kFloat).abs().mean());
    EXPECT_SAME(x.argmax());
    EXPECT_SAME(std::get<1>(x.view(-1).topk(std::min<int64_t>(x.numel(), 300))));
  });
}

TEST_F(Gpu, Layers) {
  for_each_matrix({kHalf, kBFloat16, kFloat, kDouble}, [](const Tensor& input) {
    EXPECT_SAME(x.softmax(0) * 100);
    EXPECT_SAME(x.softmax(1) * 100);
    EXPECT_SAME(x.masked_fill(x < 0, -kInf).log_softmax(0));
    EXPECT_SAME(x.masked_fill(x < 0, -kInf).log_softmax(1));
    EXPECT_SAME(layer_norm(x, {x.size(1)}, x[0], x[-1]));
    EXPECT_SAME(group_norm(x.unsqueeze(0), 1, x.select(1, 0)));
    EXPECT_SAME((x + 100).var(1, false) + x.std(false));
    EXPECT_SAME(x.var(0, false) + x.norm(2, {0}));
    EXPECT_SAME(linear(x.abs().slice(1, 0, 500), x.abs().slice(0, 0, 2).slice(1, 0, 500),
                       x.select(1, 0).slice(0, 0, 2)));
    EXPECT_SAME(x.abs()
                    .slice(0, 0, 70)
                    .slice(1, 0, 90)
                    .expand({2, 3, -1, -1})
                    .mT()
                    .matmul(x.abs().slice(0, 0, 70).slice(1, 0, 60, 2)));
  });
}

TEST_F(Gpu, Indexing) {
  for_each_matrix({kByte, kLong, kHalf, kFloat}, [](const Tensor& input) {
    EXPECT_SAME(searchsorted(std::get<0>(x.sort()), x));
    EXPECT_SAME(searchsorted(std::get<0>(x.sqrt().sort()), x.sqrt()));
    EXPECT_SAME(x.masked_select(x > 1));
    EXPECT_SAME((x > 2).nonzero());
    EXPECT_SAME(x.index_select(0, x.argmax(0).slice(0, 0, 20)));
    EXPECT_SAME(x.gather(1, x.argsort(1)));
    EXPECT_SAME(x.index({x.argmax(0), arange(x.size(1), x.device()) - 1}));
    EXPECT_SAME(zeros_like(x).scatter_add_(1, x.argsort(1).floor_divide(2), x));
    EXPECT_SAME(x.select(1, 0).repeat_interleave(x.select(1, 0).abs().to(kLong)));
  });
}

TEST_F(Gpu, DrawsTheSameRandomNumbers) {
  const auto drawn = [](Device device) {
    manual_seed(7);
    const Tensor uniform = rand({1001}, device);
    const Tensor normal = randn({1001}, device);
    return cat({uniform, normal, randint(5, 90, {1001}, device)}).cpu();
  };
  EXPECT_TRUE(drawn(kCUDA).allclose(drawn(kCPU), 1e-4, 1e-5));
  EXPECT_TRUE(std::get<0>(randperm(5000, kCUDA).sort()).equal(arange(5000, kCUDA)));
}

TEST_F(Gpu, ErrorsLeaveItUsable) {
  const Tensor x = arange(4, kCUDA);
  EXPECT_TRUE(fails_with("cuda:0 and cpu", [&] { x + ones({4}); }));
  EXPECT_THROW(empty({int64_t{1} << 40}, kCUDA), OutOfMemoryError);
  EXPECT_THROW(x.index({x + 1}), IndexError);
  EXPECT_THROW(x.index_put_({x + 1}, 9), IndexError);
  EXPECT_TRUE(fails_with("division by zero", [&] { x.floor_divide_(x); }));
  EXPECT_TRUE(fails_with("max_pool2d: there is no kernel for cuda:0",
                         [] { max_pool2d(ones({1, 4, 4}, kCUDA), 2); }));
  EXPECT_THROW(ones({1}, Device(kCUDA, 100)), Error);
  EXPECT_TRUE(holds(x + scalar_tensor(1, kLong), {4}, {1, 2, 3, 4}));
}

TEST_F(Gpu, PrintsItsDevice) {
  std::ostringstream text;
  text << full({1}, 123, kCUDA) << zeros({1}, kCUDA).expand({int64_t{1} << 40});
  EXPECT_EQ(
      text.str(),
      "tensor([123], device='cuda:0')tensor([0., 0., 0.,  ..., 0., 0., 0.], device='cuda:0')");
}

TEST_F(Gpu, HandlesMoreThanTwoToThe31Elements) {
  const int64_t count = (int64_t{1} << 31) + 5;
  const Tensor x = ones({count}, TensorOptions(kCUDA).dtype(kByte)) + 1;
  x[-2].fill_(7);
  EXPECT_EQ(x.sum().item<int64_t>(), 2 * count + 5);
  EXPECT_EQ(x.argmax().item<int64_t>(), count - 2);
  EXPECT_EQ((x == 7).nonzero().item<int64_t>(), count - 2);
}

}  // namespace
}  // namespace tensel::test
