// Chooses among the ways to convolve.
#include "tensel/ops/kernels/convolution.h"

#include "tensel/cpu/indirect_convolution.h"
#include "tensel/cpu/sliding.h"
#include "tensel/cpu/unfolding.h"
#include "tensel/cpu/winograd.h"
#include "tensel/runtime/parallel.h"
#include "tensel/shape/convolution.h"

namespace tensel::cpu {
namespace {

/// With so few filters in a group, unfolding the input costs more than a matrix product saves;
/// unless windows are patches that hardly overlap, which unfold by one transposition.
bool suits_direct(const Images& output, const Window& window, int64_t filters, bool are_patches) {
  const int64_t overlap = window.taps() / window.x.stride / window.y.stride;
  if (are_patches && overlap <= 2 && filters >= 4) return false;
  const int64_t pixels = output.height * output.width;
  return filters <= 4 || (filters <= 64 && pixels >= 128) || (filters <= 16 && pixels >= 16);
}

/// Whether lanes are better spent on pixels than on filters: because the filters are few, or
/// because windows are so small that transposing the result would take longer than computing it.
bool wants_pixel_lanes(const Images& output, const Images& input, const Window& window,
                       int64_t groups) {
  const int64_t filters = output.channels / groups;
  const int64_t depth = input.channels / groups * window.taps();
  const bool few = filters < 16 && depth <= 1024;
  if (output.height * output.width < 256) return false;
  return output.channel_stride == 1 ? few && filters % 8 != 0 : few || depth < 40;
}

/// Whether a filter per channel is faster with a lane for each channel than for each pixel. Small
/// planes would be mostly padding, so they repay being transposed.
bool suits_pixels(const Images& output, const Images& input) {
  const bool small_planes = output.channels == input.channels && input.channels >= 32 &&
                            input.height * input.width <= 256;
  return is_floating(input.dtype) && input.channels >= 2 * gemm_kernels(input.dtype).lanes &&
         (has_long_pixels(output, input) || small_planes);
}

/// For one filter per channel.
void convolve_pixels(const Images& output, const Images& input, const TensorBase& weight,
                     const TensorBase& bias, const Window& window) {
  const int64_t channels = input.channels;
  const ScalarType dtype = math_dtype(input.dtype);
  const Parameters weights(weight, dtype);
  // A line of biases, then a line for each tap.
  const Scratch<char> lines((window.taps() + 1) * channels * element_size(dtype));
  char* by_tap = lines.data() + channels * element_size(dtype);
  int64_t zero = 0;
  const Matrix biases = bias.defined() ? Matrix{bias.data_ptr(), 0, bias.stride(0)} : Matrix{&zero};
  convert_matrix({lines.data(), 0, 1}, dtype, biases, input.dtype, 1, channels);
  convert_matrix({by_tap, channels, 1}, dtype, {weights.data(), 1, window.taps()}, dtype,
                 window.taps(), channels);
  slide_over_pixels(output, input, window, dtype, [&](const PixelRun& run) {
    weigh_taps_by_element(dtype, run.taps, by_tap, run.tap_numbers, lines.data());
  });
}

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
    for (int64_t group = tile.groups.first; group < tile.groups.last; ++group) {
      const int64_t skipped = group * filters * width;
      apply_filters(
          dtype, taps,
          {filters, static_cast<char*>(weights.data()) + skipped * members * window.taps(),
           bias.defined() ? static_cast<char*>(biases.data()) + skipped : nullptr, tile.spacing});
      taps.out = static_cast<char*>(taps.out) + filters * tile.spacing * width;
      taps.in = static_cast<const char*>(taps.in) + members * plane_bytes;
    }
  });
}

/// A batch of short signals is one image, with a row for each.
void convolve_signals(Images output, Images input, const TensorBase& weight, const TensorBase& bias,
                      Window window, int64_t groups) {
  window.y.input = window.y.output = input.samples;
  for (Images* images : {&output, &input}) {
    std::swap(images->samples, images->height);
    std::swap(images->sample_stride, images->row_stride);
  }
  convolve_directly(output, input, weight, bias, window, groups);
}

/// Whether one window is exactly the input.
bool covers_input(const Axis& axis) {
  return axis.taps == axis.input && axis.output == 1 && axis.padding == 0 && axis.dilation == 1;
}

/// Filters as large as their contiguous samples make a linear layer.
void convolve_whole_samples(const Images& output, const Images& input, const TensorBase& weight,
                            const TensorBase& bias) {
  const Parameters weights(weight, input.dtype);
  const int64_t depth = input.channels * input.height * input.width;
  const Matrix addend = bias.defined() ? Matrix{bias.data_ptr(), 0, bias.stride(0)} : Matrix{};
  gemm(input.dtype, {1, output.samples, output.channels, depth}, 1, {input.data, depth, 1},
       {weights.data(), 1, depth}, bias.defined(), addend, {output.data, output.channels, 1});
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
  if (groups == 1 && covers_input(unpacked.y) && covers_input(unpacked.x) &&
      input.is_contiguous()) {
    return convolve_whole_samples(output, images, weight, bias);
  }
  if (groups == 1 && suits_winograd(output, images, unpacked) &&
      convolve_winograd(output, images, weight, bias, unpacked)) {
    return;
  }
  if (groups == images.channels && suits_pixels(output, images)) {
    return convolve_pixels(output, images, weight, bias, unpacked);
  }
  const bool are_patches =
      has_separate_runs(images, unpacked) && output.height * output.width >= 128;
  if (!is_pointwise && !are_patches && !wants_pixel_lanes(output, images, unpacked, groups) &&
      suits_indirect(output, images, unpacked, groups)) {
    return convolve_indirectly(output, images, weight, bias, unpacked, groups);
  }
  if (!is_pointwise && is_floating(images.dtype) && input.numel() > 0 &&
      suits_direct(output, unpacked, output.channels / groups, are_patches)) {
    const bool are_signals = unpacked.rank == 1 && images.width < 64;
    return are_signals ? convolve_signals(output, images, weight, bias, unpacked, groups)
                       : convolve_directly(output, images, weight, bias, unpacked, groups);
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
