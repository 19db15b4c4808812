#include "tensel/ops/kernels/pooling.h"

#include <cmath>
#include <limits>

#include "tensel/core/visit_dtype.h"
#include "tensel/cpu/resampler.h"
#include "tensel/cpu/sliding.h"
#include "tensel/runtime/parallel.h"

namespace tensel::cpu {
namespace {

/// The narrowest of float, double and int64 that holds every value of `dtype`.
ScalarType pooling_dtype(ScalarType dtype) {
  if (dtype == kInt) return kDouble;
  return element_size(dtype) == 8 ? dtype : kFloat;
}

/// Every plane is pooled alike, so one line runs through all of a tile's.
Taps through_all_planes(const SlidingTile& tile) {
  Taps taps = tile.taps;
  taps.length += (tile.groups.size() - 1) * tile.plane_size;
  return taps;
}

void pool(const TensorBase& result, const TensorBase& self, const Window& window,
          const Scalar& fill, FunctionRef<void(const PixelRun&)> pixel_kernel,
          FunctionRef<void(const SlidingTile&)> kernel) {
  Images output(result, window.rank);
  Images input(self, window.rank);
  if (has_long_pixels(output, input)) return slide_over_pixels(output, input, window, pixel_kernel);
  if (output.has_flat_channels() && input.has_flat_channels()) {
    output.flatten_channels();
    input.flatten_channels();
  }
  slide(output, input, window, input.channels, pooling_dtype(self.dtype()), fill, kernel);
}

/// How many taps of output `o` count towards its mean.
int64_t counted_taps(const Axis& axis, int64_t o, bool with_padding) {
  const int64_t margin = with_padding ? axis.padding : 0;
  const int64_t start = axis.position(o, 0);
  return std::min(start + axis.taps, axis.input + margin) - std::max(start, -margin);
}

template <class T>
void divide_sums(const SlidingTile& tile, const Window& window, bool with_padding,
                 std::optional<int64_t> divisor) {
  const int64_t length = tile.taps.length;
  const Scratch<T> memory(length + tile.pitch);
  T* widths = memory.data();
  T* divisors = widths + tile.pitch;
  for (int64_t c = 0; c < tile.pitch; ++c) {
    const bool counts = !divisor && c < tile.columns.size();
    widths[c] =
        static_cast<T>(counts ? counted_taps(window.x, tile.columns.first + c, with_padding) : 1);
  }
  for (int64_t r = 0; r < tile.rows.size(); ++r) {
    const auto height =
        static_cast<T>(divisor.value_or(counted_taps(window.y, tile.rows.first + r, with_padding)));
    const int64_t count = std::min(tile.pitch, length - r * tile.pitch);
#pragma omp simd
    for (int64_t c = 0; c < count; ++c) divisors[r * tile.pitch + c] = height * widths[c];
  }
  for (int64_t plane = 0; plane < tile.groups.size(); ++plane) {
    T* sums = static_cast<T*>(tile.taps.out) + plane * tile.plane_size;
#pragma omp simd
    for (int64_t i = 0; i < length; ++i) {
      if constexpr (std::is_integral_v<T>) {
        sums[i] = divisors[i] == -1 ? static_cast<T>(0 - static_cast<uint64_t>(sums[i]))
                                    : sums[i] / divisors[i];
      } else {
        sums[i] /= divisors[i];
      }
    }
  }
}

/// The first largest element of each window of a plane, or its last NaN.
template <class T>
void locate_maxima(const Images& output, const Images& input, const Window& window, int64_t sample,
                   int64_t channel) {
  const auto* in = reinterpret_cast<const T*>(input.at(sample, channel));
  auto* out = reinterpret_cast<int64_t*>(output.at(sample, channel));
  for (int64_t row = 0; row < output.height; ++row) {
    const Span ys = window.y.taps_inside(row);
    for (int64_t column = 0; column < output.width; ++column) {
      const Span xs = window.x.taps_inside(column);
      int64_t place = -1;
      MathType<T> best = 0;
      for (int64_t ty = ys.first; ty < ys.last; ++ty) {
        const int64_t y = window.y.position(row, ty);
        for (int64_t tx = xs.first; tx < xs.last; ++tx) {
          const int64_t x = window.x.position(column, tx);
          const auto value =
              static_cast<MathType<T>>(in[y * input.row_stride + x * input.column_stride]);
          const bool wins = (place < 0) | (value > best) | std::isnan(value);
          best = wins ? value : best;
          place = wins ? y * input.width + x : place;
        }
      }
      out[row * output.row_stride + column * output.column_stride] = place;
    }
  }
}

}  // namespace

void window_maxima(const TensorBase& result, const TensorBase& self, IntList window) {
  const Scalar lowest = visit_dtype(self.dtype(), []<class T>() {
    if constexpr (std::is_integral_v<T>) return Scalar(std::numeric_limits<T>::min());
    return Scalar(-std::numeric_limits<double>::infinity());
  });
  pool(
      result, self, Window::unpack(window), lowest,
      [&](const PixelRun& run) { max_taps(self.dtype(), run.taps); },
      [&](const SlidingTile& tile) {
        max_taps(pooling_dtype(self.dtype()), through_all_planes(tile));
      });
}

void window_means(const TensorBase& result, const TensorBase& self, IntList window,
                  bool count_include_pad, std::optional<int64_t> divisor) {
  const Window unpacked = Window::unpack(window);
  const ScalarType dtype = pooling_dtype(self.dtype());
  const auto average_pixels = [&](const PixelRun& run) {
    const int64_t count = counted_taps(unpacked.y, run.row, count_include_pad) *
                          counted_taps(unpacked.x, run.column, count_include_pad);
    sum_taps(dtype, run.taps, static_cast<double>(divisor.value_or(count)));
  };
  const auto is_uniform = [&](const Axis& axis) {
    return counted_taps(axis, 0, count_include_pad) == axis.taps &&
           counted_taps(axis, axis.output - 1, count_include_pad) == axis.taps;
  };
  const bool has_one_divisor =
      dtype != kLong && (divisor || (is_uniform(unpacked.y) && is_uniform(unpacked.x)));
  pool(result, self, unpacked, 0, average_pixels, [&](const SlidingTile& tile) {
    if (has_one_divisor)
      return sum_taps(dtype, through_all_planes(tile),
                      static_cast<double>(divisor.value_or(unpacked.taps())));
    sum_taps(dtype, through_all_planes(tile));
    visit_dtype<DtypeSet::of(kFloat, kDouble, kLong)>(
        dtype, [&]<class T>() { divide_sums<T>(tile, unpacked, count_include_pad, divisor); });
  });
}

void window_argmax(const TensorBase& result, const TensorBase& self, IntList window) {
  const Window unpacked = Window::unpack(window);
  const Images output(result, unpacked.rank);
  const Images input(self, unpacked.rank);
  const int64_t grain =
      grain_for(output.height * output.width * std::min(unpacked.taps(), kGrainSize));
  parallel_for(0, output.samples * output.channels, grain, [&](int64_t first, int64_t last) {
    for (int64_t plane = first; plane < last; ++plane) {
      visit_dtype<kNumericDtypes>(self.dtype(), [&]<class T>() {
        locate_maxima<T>(output, input, unpacked, plane / output.channels, plane % output.channels);
      });
    }
  });
}

void adaptive_means(const TensorBase& result, const TensorBase& self, int64_t /*height*/,
                    int64_t /*width*/) {
  resample(result, self, {Filter::Box}, {}, {});
}

}  // namespace tensel::cpu
