#include "layer_support.h"

namespace tensel::test {
namespace {

using Sizes = std::vector<int64_t>;

Tensor standardized(const Tensor& x, IntList dims, double eps = 1e-5) {
  const Tensor wide = x.to(kDouble);
  return (wide - wide.mean(dims, true)) / (wide.var(dims, false, true) + eps).sqrt();
}

TEST(Softmax, AlongEveryKindOfDimension) {
  on_every_target([] {
    for (const Sizes& sizes : {Sizes{10}, Sizes{5, 23}, Sizes{4500}, Sizes{700, 3}, Sizes{40, 5, 3},
                               Sizes{2, 260, 21}, Sizes{3, 1100}, Sizes{0, 2}}) {
      for (int64_t dim = 0; dim < std::ssize(sizes); ++dim) {
        SCOPED_TRACE(str(IntList(sizes), " along ", dim));
        for (const ScalarType dtype : kFloats) {
          const Tensor x = noise(sizes, dtype) * 4;
          const Tensor sums = x.to(kDouble).exp().sum(dim, true);
          EXPECT_TRUE(matches(x.softmax(dim), x.to(kDouble).exp() / sums));
          EXPECT_TRUE(matches(x.log_softmax(dim), x - sums.log()));
        }
      }
    }
  });
}

TEST(Softmax, TinyProbabilitiesFadeThroughTheDenormals) {
  on_every_target([] {
    for (const auto& [dtype, lowest] : {std::pair{kFloat, -115}, std::pair{kDouble, -760}}) {
      const double least = dtype == kFloat ? 0x1p-149 : 0x1p-1074;
      const Tensor gaps = arange(lowest, lowest + 40, dtype);
      const Tensor pairs = stack({gaps, zeros_like(gaps)}, 1);
      for (const Tensor& actual :
           {pairs.softmax(1).select(1, 0), pairs.t().contiguous().softmax(0)[0],
            cat({gaps, zeros({1}, dtype)}).softmax(0)}) {
        for (int i = 0; i < 40; ++i) {
          const double expected = std::exp(lowest + i);
          EXPECT_NEAR(actual[i].item<double>(), expected, least + expected * 1e-6) << lowest + i;
        }
      }
    }
  });
}

TEST(Softmax, SpecialValuesAndConversions) {
  const Tensor x = tensor({0.0, -kInf, 1000.0, 1000.0, kNan, 0.0, -kInf, -kInf}).view({4, 2});
  const std::vector<double> expected = {1, 0, 0.5, 0.5, kNan, kNan, kNan, kNan};
  EXPECT_TRUE(holds(x.softmax(1), {4, 2}, expected));
  EXPECT_TRUE(holds(x.t().softmax(0).t(), {4, 2}, expected));
  EXPECT_TRUE(holds(ones({2}, kLong).softmax(0, kHalf), {2}, {0.5, 0.5}));
  EXPECT_TRUE(holds(scalar_tensor(3).softmax(0), {}, {1}));
  EXPECT_TRUE(holds(scalar_tensor(3).log_softmax(-1), {}, {0}));
  EXPECT_TRUE(fails_with("int64", [] { ones({2}, kLong).softmax(0); }));
}

TEST(Norms, OverTrailingDimensions) {
  on_every_target([] {
    for (const int64_t width : {1, 3, 37, 300, 2100}) {
      for (const ScalarType dtype : kFloats) {
        const Tensor x = noise({width, 19}, dtype).t() + 5;
        const Tensor weight = noise({width}, dtype);
        const Tensor bias = noise({width}, dtype);
        EXPECT_TRUE(
            matches(layer_norm(x, {width}, weight, bias), standardized(x, 1) * weight + bias));
        EXPECT_TRUE(matches(layer_norm(x.contiguous(), {19, width}), standardized(x, {0, 1})));
        const Tensor root = (x.to(kDouble).square().mean(1, true) + 0.5).sqrt();
        EXPECT_TRUE(matches(rms_norm(x, {width}, weight, 0.5), x / root * weight));
      }
    }
  });
}

TEST(Norms, OverChannelsInEitherLayout) {
  on_every_target([] {
    for (const MemoryFormat format : {MemoryFormat::Contiguous, MemoryFormat::ChannelsLast}) {
      for (const int64_t side : {1, 3, 44}) {
        for (const ScalarType dtype : kFloats) {
          const Tensor x = noise({2, 18, side, side}, dtype).contiguous(format);
          const Tensor weight = noise({18, 1, 1}, dtype);
          const Tensor bias = noise({18, 1, 1}, dtype);
          const Tensor grouped = group_norm(x, 3, weight.flatten(), bias.flatten());
          EXPECT_TRUE(grouped.is_contiguous(format));
          EXPECT_TRUE(matches(
              grouped, standardized(x.reshape({2, 3, -1}), 2).view(x.sizes()) * weight + bias));
          const Tensor by_channel = x.transpose(0, 1);
          EXPECT_TRUE(matches(batch_norm(x, {}, {}, {}, {}, true, 0.1, 1e-5, false).transpose(0, 1),
                              standardized(by_channel.flatten(1), 1).view(by_channel.sizes())));
          const Tensor variance = weight.abs();
          EXPECT_TRUE(
              matches(batch_norm(x, weight.flatten(), {}, bias.flatten(), variance.flatten(), false,
                                 0.1, 0.25, false),
                      (x.to(kDouble) - bias) / (variance.to(kDouble) + 0.25).sqrt() * weight));
        }
      }
    }
  });
}

TEST(Norms, TrainingUpdatesTheRunningStatistics) {
  const Tensor x = tensor({1.0F, 10.0F, 3.0F, 30.0F}).view({2, 2});
  const Tensor mean = zeros({2});
  const Tensor variance = ones({2});
  EXPECT_TRUE(holds(batch_norm(x, {}, {}, mean, variance, true, 0.5, 0, false), {2, 2},
                    {-1, -1, 1, 1}, 1e-6));
  EXPECT_TRUE(holds(mean, {2}, {1, 10}));
  EXPECT_TRUE(holds(variance, {2}, {1.5, 100.5}));
}

TEST(Norms, RefuseWhatDoesNotFit) {
  const Tensor x = ones({2, 4});
  EXPECT_TRUE(fails_with("does not end in", [&] { layer_norm(x, {2}); }));
  EXPECT_TRUE(fails_with("weight has size [3]", [&] { rms_norm(x, {4}, ones({3})); }));
  EXPECT_TRUE(fails_with("bias is float64", [&] { layer_norm(x, {4}, {}, ones({4}, kDouble)); }));
  EXPECT_TRUE(fails_with("into 0 groups", [&] { group_norm(x, 0); }));
  EXPECT_TRUE(
      fails_with("unless training", [&] { batch_norm(x, {}, {}, {}, {}, false, 0, 0, false); }));
}

}  // namespace
}  // namespace tensel::test
