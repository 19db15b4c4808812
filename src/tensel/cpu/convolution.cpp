// Chooses among the ways to convolve.
#include "tensel/ops/kernels/convolution.h"

#include "tensel/cpu/sliding.h"
#include "tensel/cpu/unfolding.h"
#include "tensel/runtime/parallel.h"
#include "tensel/shape/convolution.h"

namespace tensel::cpu {
namespace {

/// With so few filters in a group, unfolding the input costs more than a matrix product saves.
constexpr int64_t kFewFilters = 4;

/// One weighted sum of shifted lines for each output plane.
void convolve_directly(const Images& output, const Images& input, const TensorBase& weight,
                       const TensorBase& bias, const Window& window, int64_t groups) {
  const ScalarType dtype = math_dtype(input.dtype);
  const int64_t width = element_size(dtype);
  const Parameters weights(weight, dtype);
  const Parameters biases(bias, dtype);
  const int64_t members = input.channels / groups;
  const int64_t filters = output.channels / groups;
  slide(output, input, window, groups, dtype, 0, [&](const SlidingTile& tile) {
    const int64_t plane_bytes = tile.plane_size * width;
    Taps taps = tile.taps;
    int64_t filter = tile.groups.first * filters;
    for (int64_t group = tile.groups.first; group < tile.groups.last; ++group) {
      for (; filter < (group + 1) * filters; ++filter) {
        const double initial =
            bias.defined() ? Scalar::load(static_cast<char*>(biases.data()) + filter * width, dtype)
                                 .cast<double>()
                           : 0;
        weigh_taps(dtype, taps,
                   static_cast<char*>(weights.data()) + filter * members * window.taps() * width,
                   initial);
        taps.out = static_cast<char*>(taps.out) + plane_bytes;
      }
      taps.in = static_cast<const char*>(taps.in) + members * plane_bytes;
    }
  });
}

/// The filters times the unfolded input, which for a pointwise window is the input itself.
void convolve_by_product(const Images& output, const Images& input, const TensorBase& weight,
                         const TensorBase& bias, const Window& window, int64_t groups,
                         bool is_pointwise) {
  const bool channels_innermost = !weight.is_contiguous() && weight.dim() == 4 &&
                                  weight.is_contiguous(MemoryFormat::ChannelsLast);
  const Parameters packed(channels_innermost ? TensorBase() : weight, input.dtype);
  const int64_t members = input.channels / groups;
  const int64_t filters = output.channels / groups;
  const int64_t depth = members * window.taps();
  const int64_t bias_stride = bias.defined() ? bias.stride(0) : 0;
  const Scalar beta = bias.defined();

  // One product's batches are the groups of a sample or, without groups, all the samples.
  const bool grouped = groups > 1;
  const GemmShape shape{grouped ? groups : output.samples, filters, output.height * output.width,
                        depth};
  const Matrix a{channels_innermost ? weight.data_ptr() : packed.data(), depth, 1,
                 grouped ? filters * depth : 0};
  const Matrix addend{bias.defined() ? bias.data_ptr() : nullptr, bias_stride, 0,
                      grouped ? filters * bias_stride : 0};
  const auto planes_of = [&](const Images& images, int64_t sample, int64_t per_group) {
    return Matrix{images.at(sample, 0), images.channel_stride, images.pixel_stride(),
                  grouped ? per_group * images.channel_stride : images.sample_stride};
  };
  const Unfolding unfolding{input, window, groups, channels_innermost};
  for (int64_t sample = 0; sample < (grouped ? output.samples : 1); ++sample) {
    const Matrix c = planes_of(output, sample, filters);
    if (is_pointwise) {
      gemm(input.dtype, shape, 1, a, planes_of(input, sample, members), beta, addend, c);
      continue;
    }
    const auto unfold = [&](PanelRequest block) {
      block.batch += sample * groups;
      unfolding.write(block);
    };
    gemm(input.dtype, shape, 1, a, PanelPacker(unfold), beta, addend, c);
  }
}

}  // namespace

void convolve(const TensorBase& result, const TensorBase& input, const TensorBase& weight,
              const TensorBase& bias, IntList window, int64_t groups) {
  const Window unpacked = Window::unpack(window);
  const Images output(result, unpacked.rank);
  const Images images(input, unpacked.rank);
  const bool is_pointwise =
      unpacked.y.is_identity() && unpacked.x.is_identity() && images.has_flat_planes();
  const bool has_few_filters = output.channels <= kFewFilters * groups;
  if (has_few_filters && !is_pointwise && is_floating(images.dtype) && input.numel() > 0) {
    return convolve_directly(output, images, weight, bias, unpacked, groups);
  }
  convolve_by_product(output, images, weight, bias, unpacked, groups, is_pointwise);
}

void im2col(const TensorBase& result, const TensorBase& self, IntList kernel_size, IntList dilation,
            IntList padding, IntList stride) {
  const Unfolding unfolding{
      Images(self, 2), unfolding_window(self, kernel_size, dilation, padding, stride), 1, false};
  const int64_t rows = result.size(-2);
  const int64_t columns = result.size(-1);
  // Blocks stay in the cache while their margins are cleared.
  const int64_t step = std::max<int64_t>(1, kGrainSize / (columns * unfolding.window.taps())) *
                       unfolding.window.taps();
  parallel_for(0, result.numel() / columns, grain_for(columns), [&](int64_t row, int64_t last) {
    while (row < last) {
      const int64_t count = std::min({step, last - row, rows - row % rows});
      unfolding.write({result.impl().data() + row * columns * result.element_size(), columns,
                       row / rows, row % rows, count, 0, columns});
      row += count;
    }
  });
}

}  // namespace tensel::cpu
