#include "tensel/ops/kernels/resampling.h"

#include <cmath>
#include <cstring>

#include "tensel/core/visit_dtype.h"
#include "tensel/cpu/images.h"
#include "tensel/cpu/resampler.h"
#include "tensel/runtime/parallel.h"

namespace tensel::cpu {
namespace {

/// PyTorch has a second kernel for these, which finds positions in another way.
bool is_small_or_deep(const TensorBase& self, IntList output_size) {
  return output_size[0] + output_size[1] <= 128 ||
         (self.size(1) > 3 && self.is_contiguous(MemoryFormat::ChannelsLast));
}

/// The input position nearest to each output's corner or `centre`. It is rounded as in PyTorch,
/// which decides an output that lies on the edge between two inputs.
template <class T>
void find_nearest(int64_t* positions, int64_t inputs, int64_t outputs, std::optional<double> scale,
                  bool centre, bool is_general) {
  const T ratio = source_ratio<T>(inputs, outputs, scale, false);
  for (int64_t o = 0; o < outputs; ++o) {
    const T index = static_cast<T>(o) + (centre ? T{0.5} : 0);
    const auto position = static_cast<float>(
        centre && is_general ? std::fma(ratio, index, T{-0.5}) + T{0.5} : ratio * index);
    positions[o] =
        position < static_cast<float>(inputs - 1) ? static_cast<int64_t>(position) : inputs - 1;
  }
}

/// Makes a row of the output, whose pixels have `depth` adjacent channels and lie at `offsets`.
template <class T>
void pick_pixels(T* out, const T* in, const Images& input, const int64_t* offsets, int64_t count,
                 int64_t depth, bool doubles) {
  if (doubles) {
#pragma omp simd
    for (int64_t i = 0; i < count / 2; ++i) out[2 * i] = out[2 * i + 1] = in[i];
  } else if (depth == 1) {
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; ++i) out[i] = in[offsets[i]];
  } else if (depth == 3 && input.channel_stride == 1) {
    for (int64_t i = 0; i < count; ++i) std::memcpy(out + i * 3, in + offsets[i], 3 * sizeof(T));
  } else if (depth >= 8 && input.channel_stride == 1) {
    for (int64_t i = 0; i < count; ++i) {
      std::memcpy(out + i * depth, in + offsets[i], static_cast<size_t>(depth) * sizeof(T));
    }
  } else {
    for (int64_t c = 0; c < depth; ++c, ++out, in += input.channel_stride) {
#pragma GCC unroll 4
      for (int64_t i = 0; i < count; ++i) out[i * depth] = in[offsets[i]];
    }
  }
}

void resize_to_nearest(const TensorBase& result, const TensorBase& self,
                       std::optional<double> y_scale, std::optional<double> x_scale, bool centre) {
  const Images input(self, 2);
  const Images output(result, 2);
  const Scratch<int64_t> rows(output.height);
  const Scratch<int64_t> columns(output.width);
  // Single rows stand for PyTorch's 1-D operator, which has the general kernel alone.
  const bool is_general = std::max(input.height, output.height) == 1 ||
                          !is_small_or_deep(self, result.sizes().slice(2));
  const auto find =
      is_general && input.dtype == kDouble ? find_nearest<double> : find_nearest<float>;
  find(rows.data(), input.height, output.height, y_scale, centre, is_general);
  find(columns.data(), input.width, output.width, x_scale, centre, is_general);
  const int64_t depth = result.is_contiguous() ? 1 : output.channels;
  bool doubles = depth == 1 && input.column_stride == 1 && output.width % 2 == 0;
  for (int64_t i = 0; doubles && i < output.width; ++i) doubles = columns[i] == i / 2;
  for (int64_t i = 0; input.column_stride != 1 && i < output.width; ++i) {
    columns[i] *= input.column_stride;
  }

  const int64_t planes = output.channels / depth;
  const int64_t length = output.width * depth;
  parallel_for(0, result.numel() / length, grain_for(length), [&](int64_t first, int64_t last) {
    visit_width(result.element_size(), [&]<class T>() {
      T* out = static_cast<T*>(result.data_ptr()) + first * length;
      for (int64_t line = first; line < last;) {
        const int64_t plane = line / output.height;
        const auto* in = reinterpret_cast<const T*>(input.at(plane / planes, plane % planes));
        const int64_t start = line % output.height;
        for (int64_t row = start; row < output.height && line < last;
             ++row, ++line, out += length) {
          if (row > start && rows[row] == rows[row - 1]) {
            std::memcpy(out, out - length, static_cast<size_t>(length) * sizeof(T));
          } else {
            pick_pixels(out, in + rows[row] * input.row_stride, input, columns.data(), output.width,
                        depth, doubles);
          }
        }
      }
    });
  });
}

}  // namespace

void upsample_nearest2d(const TensorBase& result, const TensorBase& self, IntList output_size,
                        std::optional<double> scales_h, std::optional<double> scales_w) {
  // For some inputs PyTorch ignores the scale of an axis whose size it keeps or doubles.
  if (is_small_or_deep(self, output_size)) {
    const auto is_plain = [&](int64_t axis) {
      const int64_t growth = output_size[axis] - self.size(2 + axis);
      return growth == 0 || growth == self.size(2 + axis);
    };
    if (is_plain(0)) scales_h.reset();
    if (is_plain(1)) scales_w.reset();
  }
  resize_to_nearest(result, self, scales_h, scales_w, false);
}

void nearest_exact2d(const TensorBase& result, const TensorBase& self, IntList /*output_size*/,
                     std::optional<double> scales_h, std::optional<double> scales_w) {
  resize_to_nearest(result, self, scales_h, scales_w, true);
}

void upsample_bilinear2d(const TensorBase& result, const TensorBase& self, IntList /*output_size*/,
                         bool align_corners, std::optional<double> scales_h,
                         std::optional<double> scales_w) {
  resample(result, self, {Filter::Linear, false, align_corners}, scales_h, scales_w);
}

void antialiased_bilinear2d(const TensorBase& result, const TensorBase& self,
                            IntList /*output_size*/, bool align_corners,
                            std::optional<double> scales_h, std::optional<double> scales_w) {
  resample(result, self, {Filter::Linear, true, align_corners}, scales_h, scales_w);
}

void upsample_bicubic2d(const TensorBase& result, const TensorBase& self, IntList /*output_size*/,
                        bool align_corners, std::optional<double> scales_h,
                        std::optional<double> scales_w) {
  resample(result, self, {Filter::Cubic, false, align_corners}, scales_h, scales_w);
}

void antialiased_bicubic2d(const TensorBase& result, const TensorBase& self,
                           IntList /*output_size*/, bool align_corners,
                           std::optional<double> scales_h, std::optional<double> scales_w) {
  resample(result, self, {Filter::Cubic, true, align_corners}, scales_h, scales_w);
}

}  // namespace tensel::cpu
