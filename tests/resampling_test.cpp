#include "layer_support.h"

namespace tensel::test {
namespace {

/// [outputs, inputs] weights of a triangle filter, `width` inputs to either side.
Tensor triangle_weights(int64_t inputs, int64_t outputs, double width) {
  const double ratio = static_cast<double>(inputs) / static_cast<double>(outputs);
  const Tensor centres = (arange(outputs, kDouble).unsqueeze(1) + 0.5) * ratio - 0.5;
  const Tensor weights = (1 - (arange(inputs, kDouble) - centres).abs() / width).clamp_min(0);
  return weights / weights.sum(1, true);
}

TEST(Resize, BilinearIsTwoMatrixProducts) {
  for (const int64_t channels : {3, 33}) {
    const Tensor x = (noise({1, channels, 72, 48}) * 48 + 128).to(kByte);
    for (const auto& [height, width] : {std::pair{9, 128}, {96, 16}}) {
      const auto expected = [&](bool antialiased) {
        const auto weights = [&](int64_t inputs, int64_t outputs) {
          return triangle_weights(inputs, outputs,
                                  antialiased && inputs > outputs ? inputs / outputs : 1);
        };
        return weights(72, height).matmul(x.to(kDouble)).matmul(weights(48, width).t());
      };
      const std::vector<int64_t> size = {height, width};
      on_every_target([&] {
        for (const MemoryFormat format : {MemoryFormat::Contiguous, MemoryFormat::ChannelsLast}) {
          for (const ScalarType dtype : {kByte, kHalf, kFloat, kDouble}) {
            const Tensor input = x.to(dtype).contiguous(format);
            // Bytes are rounded after each pass.
            const double tolerance = dtype == kByte    ? 1.02
                                     : dtype == kHalf  ? 0.07
                                     : dtype == kFloat ? 1e-3
                                                       : 1e-10;
            EXPECT_TRUE(upsample_bilinear2d(input, size, false)
                            .to(kDouble)
                            .allclose(expected(false), 0, tolerance));
            EXPECT_TRUE(_upsample_bilinear2d_aa(input, size, false)
                            .to(kDouble)
                            .allclose(expected(true), 0, tolerance));
          }
        }
      });
    }
  }
}

TEST(Resize, SmallPlanesSignalsAndViewsOfInterleavedPixels) {
  const Tensor pixels = noise({1, 150, 20, 3}).permute({0, 3, 1, 2});
  const Tensor inputs[] = {noise({2, 35, 6, 8}), noise({2, 20, 1, 800}), pixels[0].unsqueeze(0),
                           noise({1, 6, 8, 130}).permute({0, 3, 1, 2})};
  for (const Tensor& x : inputs) {
    const int64_t rows = x.size(2);
    const int64_t columns = x.size(3);
    for (const int64_t halves : {1, 4}) {
      const int64_t height = rows == 1 ? 1 : rows * halves / 2;
      const int64_t width = columns * halves / 2;
      const Tensor expected = triangle_weights(rows, height, 1)
                                  .matmul(x.to(kDouble))
                                  .matmul(triangle_weights(columns, width, 1).t());
      on_every_target([&] {
        for (const ScalarType dtype : kFloats) {
          EXPECT_TRUE(matches(upsample_bilinear2d(x.to(dtype), {height, width}, false), expected));
        }
      });
    }
  }
}

TEST(Resize, FewSignals) {
  on_every_target([] {
    for (const ScalarType dtype : {kFloat, kDouble}) {
      const Tensor stereo = noise({1, 1, 512, 2}, dtype).permute({0, 3, 1, 2});
      for (const Tensor& x : {stereo, stereo.contiguous(), stereo.transpose(0, 1)}) {
        for (const int64_t width : {1, 128, 2048}) {
          EXPECT_TRUE(matches(upsample_bilinear2d(x, {1, width}, false),
                              x.to(kDouble).matmul(triangle_weights(512, width, 1).t())));
        }
        EXPECT_TRUE(
            matches(adaptive_avg_pool2d(x, {1, 16}), x.to(kDouble).unflatten(3, {16, 32}).mean(4)));
      }
    }
  });
}

TEST(Resize, SmallCases) {
  const Tensor step = tensor({0, 0, 255, 255}, kByte).view({1, 1, 1, 4});
  EXPECT_TRUE(holds(upsample_nearest2d(step, {2, 3}), {1, 1, 2, 3}, {0, 0, 255, 0, 0, 255}));
  EXPECT_TRUE(holds(_upsample_nearest_exact2d(step, {1, 3}), {1, 1, 1, 3}, {0, 255, 255}));
  EXPECT_TRUE(
      holds(upsample_bilinear2d(step, {1, 7}, true), {1, 1, 1, 7}, {0, 0, 0, 128, 255, 255, 255}));
  // Halfway between pixels, the cubic's weights are -3/32, 19/32, 19/32 and -3/32.
  EXPECT_TRUE(holds(upsample_bicubic2d(step / 255, {1, 7}, true), {1, 1, 1, 7},
                    {0, -3.0 / 32, 0, 0.5, 1, 35.0 / 32, 1}));
  EXPECT_TRUE(
      holds(upsample_bicubic2d(step, {1, 7}, true), {1, 1, 1, 7}, {0, 0, 0, 128, 255, 255, 255}));
  EXPECT_TRUE(holds(adaptive_avg_pool2d(step / 255, {1, 3}), {1, 1, 1, 3}, {0, 0.5, 1}));
  const Tensor square = arange(16.0).view({1, 1, 4, 4});
  EXPECT_TRUE(holds(_upsample_bilinear2d_aa(square, {2, 1}, false), {1, 1, 2, 1},
                    {61.0 / 14, 149.0 / 14}, 1e-6));
}

TEST(Resize, AbsurdScalesStayInsideTheInput) {
  const Tensor x = ones({1, 1, 5, 5});
  for (const double scale : {kNan, kInf, -1.0, 0.0, 1e-300, 1e-3, 1e300}) {
    EXPECT_TRUE(upsample_nearest2d(x, {3, 7}, scale, scale).eq(1).all().item<bool>());
    EXPECT_TRUE(upsample_bicubic2d(x, {3, 7}, false, scale, scale).allclose(ones({3, 7})));
    EXPECT_TRUE(
        _upsample_bilinear2d_aa(x, {3, 7}, false, scale, scale).isfinite().all().item<bool>());
  }
  EXPECT_TRUE(fails_with("gives a size",
                         [&] { upsample_nearest2d(x, std::nullopt, std::vector{kNan, 1.0}); }));
  EXPECT_TRUE(fails_with("positive", [&] { upsample_bilinear2d(x, {0, 1}, false); }));
}

TEST(GridSampler, ReproducesARamp) {
  on_every_target([] {
    for (const ScalarType dtype : {kFloat, kDouble}) {
      const Tensor ramp =
          linspace(-1, 1, 9, dtype).view({1, 1, 1, 9}) + linspace(-10, 10, 5, dtype).view({5, 1});
      const Tensor grid = noise({1, 13, 23, 2}, dtype);
      const auto at = [](const Tensor& points) {
        return (points.select(3, 0) + 10 * points.select(3, 1)).unsqueeze(0);
      };
      for (const Tensor& image : {ramp, ramp.mT().contiguous().mT()}) {
        EXPECT_TRUE(matches(grid_sampler(image, grid / 2, 0, 0, true), at(grid / 2)));
        EXPECT_TRUE(matches(grid_sampler(image, grid, 0, 1, true), at(grid.clamp(-1, 1))));
        EXPECT_TRUE(
            matches(grid_sampler(image, grid, 0, 2, true), at(2 * grid.clamp(-1, 1) - grid)));
      }
    }
  });
}

TEST(GridSampler, TheCentresOfPixelsGiveThePixels) {
  on_every_target([] {
    const std::vector<Tensor> axes = meshgrid({linspace(-1, 1, 17), linspace(-1, 1, 9)}, "xy");
    for (const ScalarType dtype : kFloats) {
      const Tensor grid = stack(axes).to(dtype).permute({1, 2, 0}).unsqueeze(0);
      for (const int64_t channels : {3, 11}) {
        const Tensor image = noise({1, channels, 9, 17}, dtype);
        for (int64_t mode = 0; mode < 9; ++mode) {
          for (const Tensor& input : {image, image.contiguous(MemoryFormat::ChannelsLast)}) {
            EXPECT_TRUE(matches(grid_sampler(input, grid, mode / 3, mode % 3, true), image));
          }
        }
      }
    }
  });
}

TEST(GridSampler, ManyAdjacentChannelsAreSampledAsPlanesAre) {
  on_every_target([] {
    for (const ScalarType dtype : kFloats) {
      for (const int64_t channels : {8, 19}) {
        const Tensor planes = noise({2, channels, 5, 6}, dtype);
        const Tensor pixels = planes.contiguous(MemoryFormat::ChannelsLast);
        const Tensor grid = noise({2, 13, 11, 2}, dtype);
        for (int64_t mode = 0; mode < 9; ++mode) {
          EXPECT_TRUE(grid_sampler(pixels, grid, mode / 3, mode % 3, false)
                          .equal(grid_sampler(planes, grid, mode / 3, mode % 3, false)));
        }
      }
    }
  });
}

TEST(GridSampler, CubicTapsFoldAtTheEdges) {
  // Halfway between the first two pixels the weights are -3/32, 19/32, 19/32 and -3/32.
  const Tensor image = tensor({32.0, 64.0, 128.0}).view({1, 1, 1, 3});
  const Tensor grid = tensor({-0.5, 0.0}).view({1, 1, 1, 2});
  EXPECT_TRUE(holds(grid_sampler(image, grid, 2, 0, true), {1, 1, 1, 1}, {45}));
  EXPECT_TRUE(holds(grid_sampler(image, grid, 2, 1, true), {1, 1, 1, 1}, {42}));
  EXPECT_TRUE(holds(grid_sampler(image, grid, 2, 2, true), {1, 1, 1, 1}, {39}));
}

TEST(GridSampler, PaddingHidesWhatIsInTheInput) {
  const Tensor image = tensor({kNan, 4.0}).view({1, 1, 1, 2});
  const Tensor grid = tensor({1.0, 0.0, 1e300, 0.0, -3.0, 0.0}).view({1, 1, 3, 2});
  EXPECT_TRUE(holds(grid_sampler(image, grid, 0, 0, false), {1, 1, 1, 3}, {2, 0, 0}));
  for (int64_t mode = 0; mode < 9; ++mode) {
    const Tensor result = grid_sampler(ones_like(image), grid * kInf, mode / 3, mode % 3, true);
    EXPECT_FALSE(result.gt(1).any().item<bool>());
  }
}

}  // namespace
}  // namespace tensel::test
