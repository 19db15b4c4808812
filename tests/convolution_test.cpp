// Convolutions and pooling against their definitions.
#include "layer_support.h"

namespace tensel::test {
namespace {

using Sizes = std::vector<int64_t>;
constexpr MemoryFormat kFormats[] = {MemoryFormat::Contiguous, MemoryFormat::ChannelsLast};

struct Geometry2d {
  int64_t kernel;
  int64_t stride = 1;
  int64_t padding = 0;
  int64_t dilation = 1;
};

/// A view of size [N, C, rows, columns, kernel, kernel], in double.
Tensor windows_of(const Tensor& x, const Geometry2d& g, double fill = 0) {
  const int64_t reach = (g.kernel - 1) * g.dilation + 1;
  return constant_pad_nd(x.to(kDouble), Sizes(4, g.padding), fill)
      .unfold(2, reach, g.stride)
      .unfold(3, reach, g.stride)
      .slice(4, 0, reach, g.dilation)
      .slice(5, 0, reach, g.dilation);
}

Tensor convolved(const Tensor& x, const Tensor& weight, const Geometry2d& g, int64_t groups = 1) {
  const Tensor windows = windows_of(x, g).unflatten(1, {groups, 1, -1});
  const Tensor filters = weight.unflatten(0, {groups, -1}).unsqueeze(3).unsqueeze(3);
  return (windows * filters).sum({3, 6, 7}).flatten(1, 2);
}

struct Convolution {
  const char* method;
  Sizes input;
  int64_t filters;
  int64_t groups;
  Geometry2d geometry;
};

TEST(Convolution, EveryMethodMatchesTheDefinition) {
  const Convolution cases[] = {{"Winograd", {2, 17, 19, 21}, 19, 1, {3, 1, 1}},
                               {"Winograd, deep", {1, 131, 8, 9}, 70, 1, {3}},
                               {"direct", {1, 3, 40, 37}, 11, 1, {5, 2, 2}},
                               {"depthwise", {2, 21, 13, 14}, 21, 21, {3, 1, 4, 2}},
                               {"depthwise, small", {2, 37, 7, 9}, 37, 37, {5, 1, 2}},
                               {"depthwise, unpadded", {1, 3, 20, 21}, 3, 3, {3}},
                               {"indirect", {2, 40, 9, 8}, 46, 2, {4, 1, 2}},
                               {"indirect, strided", {1, 5, 17, 16}, 70, 1, {3, 2, 1}},
                               {"indirect, many blocks", {3, 6, 40, 31}, 17, 1, {3, 2, 3, 2}},
                               {"indirect, deep", {9, 64, 5, 5}, 150, 1, {3, 2, 1}},
                               {"indirect, shallow", {2, 3, 19, 23}, 32, 1, {3, 2, 1}},
                               {"depthwise, odd vectors", {1, 40, 9, 30}, 40, 40, {3, 1, 1}},
                               {"unfolded", {1, 20, 4, 4}, 30, 1, {3, 2, 1}},
                               {"whole samples", {7, 3, 5, 5}, 4, 1, {5}},
                               {"patches", {1, 3, 20, 25}, 33, 1, {5, 5}},
                               {"pointwise", {2, 9, 5, 7}, 12, 3, {1}}};
  for (const Convolution& each : cases) {
    SCOPED_TRACE(each.method);
    const Geometry2d& g = each.geometry;
    const Tensor x = noise(each.input);
    const Tensor weight = noise({each.filters, x.size(1) / each.groups, g.kernel, g.kernel});
    const Tensor bias = noise({each.filters});
    const Tensor expected = convolved(x, weight, g, each.groups) + bias.view({-1, 1, 1});
    on_every_target([&] {
      for (const MemoryFormat format : kFormats) {
        for (const ScalarType dtype : {kHalf, kFloat, kDouble}) {
          const Tensor result =
              conv2d(x.to(dtype).contiguous(format), weight.to(dtype).contiguous(format),
                     bias.to(dtype), g.stride, g.padding, g.dilation, each.groups);
          EXPECT_TRUE(result.is_contiguous(format));
          // The inputs have so few bits that float sums are exact, in whatever order.
          EXPECT_TRUE(result.equal(expected.to(dtype)));
        }
      }
    });
  }
}

TEST(Convolution, ShortSignalsDoNotMix) {
  const Tensor x = noise({37, 4, 11});
  const Tensor weight = noise({6, 2, 3});
  const Tensor windows = constant_pad_nd(x.to(kDouble), {2, 2}).unfold(2, 3, 2);
  const Tensor expected =
      (windows.unflatten(1, {2, 1, 2}) * weight.view({2, 3, 2, 1, 3})).sum({3, 5}).flatten(1, 2);
  on_every_target([&] { EXPECT_TRUE(matches(conv1d(x, weight, {}, 2, 2, 1, 2), expected)); });
}

TEST(Convolution, AnInfinityReachesOnlyItsOwnWindows) {
  const Tensor x = ones({1, 16, 12, 12});
  x[0][3][5][6].fill_(kInf);
  const Tensor weight = ones({16, 16, 3, 3});
  EXPECT_TRUE(matches(conv2d(x, weight), convolved(x, weight, {3})));
}

TEST(Convolution, TransposedIsTheAdjoint) {
  for (const Geometry2d& g :
       {Geometry2d{4, 2, 1}, Geometry2d{3, 1, 2, 2}, Geometry2d{2, 3}, Geometry2d{3, 1, 3}}) {
    const Tensor x = noise({2, 30, 50, 38}, kDouble);
    const Tensor weight = noise({6, 15, g.kernel, g.kernel}, kDouble);
    const Tensor forward = conv2d(x, weight, {}, g.stride, g.padding, g.dilation, 2);
    const Tensor y = noise(forward.sizes(), kDouble);
    const Tensor back = conv_transpose2d(y, weight, {}, g.stride, g.padding, 0, 2, g.dilation);
    EXPECT_TRUE(matches((back * x).sum(), (forward * y).sum()));
  }
  for (const int64_t channels : {2, 70}) {
    const Tensor x = noise({1, channels, 1, 9001}, kDouble);
    const Tensor weight = noise({3, channels, 1, 3}, kDouble);
    const Tensor forward = conv2d(x, weight, {}, 2, {0, 0}, 2);
    const Tensor y = noise(forward.sizes(), kDouble);
    const Tensor back = conv_transpose2d(y, weight, {}, 2, 0, 0, 1, 2);
    EXPECT_TRUE(matches((back * x).sum(), (forward * y).sum()));
  }
  const Tensor spread = conv_transpose1d(tensor({1, 2}).view({1, 2}),
                                         tensor({1, 10}).view({1, 1, 2}), tensor({100}), 3, 0, 1);
  EXPECT_TRUE(holds(spread, {1, 6}, {101, 110, 100, 102, 120, 100}));
}

TEST(Convolution, SamePaddingPutsTheOddElementLast) {
  const Tensor signal = arange(1.0, 5.0).view({1, 4});
  EXPECT_TRUE(holds(conv1d(signal, ones({1, 1, 2}), {}, 1, "same"), {1, 4}, {3, 5, 7, 4}));
  EXPECT_TRUE(holds(conv1d(signal, ones({1, 1, 2}), {}, 1, "valid"), {1, 3}, {3, 5, 7}));
  EXPECT_TRUE(holds(conv1d(signal, ones({1, 1, 2}), {}, 1, 0), {1, 3}, {3, 5, 7}));
}

TEST(Convolution, Im2colListsTheWindows) {
  const Tensor x = noise({2, 3, 9, 12}, kHalf);
  for (const Geometry2d& g : {Geometry2d{3, 1, 1}, Geometry2d{2, 2, 3, 2}, Geometry2d{4, 4}}) {
    const Tensor expected = windows_of(x, g).permute({0, 1, 4, 5, 2, 3}).flatten(4).flatten(1, 3);
    EXPECT_TRUE(matches(im2col(x, g.kernel, g.dilation, g.padding, g.stride), expected));
  }
}

TEST(Pooling, MatchesTheDefinitionInEitherLayout) {
  for (const Geometry2d& g :
       {Geometry2d{2, 2}, Geometry2d{3, 2, 1}, Geometry2d{5, 1, 2}, Geometry2d{6, 6}}) {
    const Tensor x = noise({2, 11, 25, 43});
    x[1][2][3][4].fill_(kNan);
    const Tensor maxima = windows_of(x, g, -kInf).amax({4, 5});
    const Tensor means = windows_of(x, g).mean({4, 5});
    const Tensor shares = windows_of(ones_like(x), g).mean({4, 5});
    on_every_target([&] {
      for (const MemoryFormat format : kFormats) {
        for (const ScalarType dtype : {kBFloat16, kFloat, kDouble}) {
          const Tensor input = x.to(dtype).contiguous(format);
          EXPECT_TRUE(matches(max_pool2d(input, g.kernel, g.stride, g.padding), maxima));
          EXPECT_TRUE(matches(avg_pool2d(input, g.kernel, g.stride, g.padding), means));
          EXPECT_TRUE(matches(avg_pool2d(input, g.kernel, g.stride, g.padding, false, false),
                              means / shares));
        }
      }
    });
  }
}

TEST(Pooling, IndicesNameTheFirstOfTheLargest) {
  const Geometry2d g{3, 2, 1};
  const Tensor x = noise({2, 11, 25, 43}).round().clamp_min(0).log();
  const Tensor places = windows_of(arange(25 * 43).view({1, 1, 25, 43}), g, kInf);
  const Tensor maxima = windows_of(x, g, -kInf).amax({4, 5}, true);
  const Tensor first = where(windows_of(x, g, kNan) == maxima, places, kInf).amin({4, 5});
  on_every_target([&] {
    for (const MemoryFormat format : kFormats) {
      for (const ScalarType dtype : {kHalf, kFloat, kDouble}) {
        const auto [values, indices] =
            max_pool2d_with_indices(x.to(dtype).contiguous(format), 3, 2, 1);
        EXPECT_TRUE(matches(values, maxima.flatten(3)));
        EXPECT_TRUE(indices.equal(first.to(kLong)));
      }
    }
  });
}

TEST(Pooling, TinyInputsAndLongSignals) {
  for (const int64_t length : {7, 500, 20001}) {
    const Tensor x = noise({2, 3, length});
    for (const int64_t stride : {1, 2}) {
      const Tensor windows = x.to(kDouble).unfold(2, 3, stride);
      EXPECT_TRUE(matches(max_pool1d(x, 3, stride), windows.amax(3)));
      EXPECT_TRUE(matches(avg_pool1d(x, 3, stride), windows.mean(3)));
    }
  }
}

TEST(Pooling, IntegersStayExact) {
  const Tensor x = tensor({INT64_MAX - 1, INT64_MAX, INT64_MIN, int64_t{-7}}).view({1, 1, 4});
  EXPECT_TRUE(max_pool2d(x, {1, 2}).equal(x.slice(2, 1, 4, 2)));
  EXPECT_TRUE(avg_pool2d(x, 1, 1, 0, false, true, -1).equal(-x));
  EXPECT_TRUE(
      holds(avg_pool1d(tensor({-3L, -4L, 3L}).view({1, 3}), 2, 2, 0, true), {1, 2}, {-3, 3}));
}

TEST(Windows, ExtremeArgumentsGiveAResultOrAnError) {
  const Sizes values = {INT64_MIN, -1, 0, 1, 2, int64_t{1} << 57, INT64_MAX};
  const Tensor x = ones({1, 8, 3, 3});
  const Tensor weight = ones({8, 8, 2, 1});
  int64_t results = 0;
  const auto attempt = [&](FunctionRef<Tensor()> call) {
    try {
      EXPECT_LE(call().max().item<double>(), 16);
      ++results;
    } catch (const Error& error) {
      EXPECT_FALSE(error.msg().empty());
    }
  };
  for (const int64_t a : values) {
    for (const int64_t b : values) {
      for (const int64_t c : values) {
        for (const Tensor& input : {x, x.contiguous(MemoryFormat::ChannelsLast)}) {
          attempt([&] { return conv2d(input, weight, {}, a, b, c); });
          attempt([&] { return conv2d(input, weight.slice(1, 0, 1), {}, a, b, c, 8); });
          attempt([&] { return conv_transpose2d(input, weight, {}, a, b, 0, 1, c); });
          attempt([&] { return std::get<1>(max_pool2d_with_indices(input, 2, a, b, c, true)); });
          attempt([&] { return max_pool2d(input, 2, a, b, c, true); });
          attempt([&] { return avg_pool2d(input, {a, 1}, b, {c, 0}, true); });
          attempt([&] { return im2col(input, 2, a, b, c); });
        }
      }
    }
  }
  EXPECT_GT(results, 100);
}

TEST(Windows, RefuseWhatDoesNotFit) {
  const Tensor x = ones({1, 4, 3, 3});
  EXPECT_TRUE(fails_with("takes 2 channels", [&] { conv2d(x, ones({1, 2, 1, 1})); }));
  EXPECT_TRUE(fails_with("has only 3", [&] { conv2d(x, ones({1, 4, 4, 1})); }));
  EXPECT_TRUE(fails_with("stride of 1", [&] { conv2d(x, x, {}, 2, "same"); }));
  EXPECT_TRUE(
      fails_with("output_padding", [&] { conv_transpose2d(x, ones({4, 1, 1, 1}), {}, 1, 0, 1); }));
  EXPECT_TRUE(fails_with("more than half", [&] { max_pool2d(x, 2, 1, 2); }));
}

}  // namespace
}  // namespace tensel::test
