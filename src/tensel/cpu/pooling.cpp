#include "tensel/ops/kernels/pooling.h"

#include <cmath>
#include <limits>

#include "tensel/core/visit_dtype.h"
#include "tensel/cpu/matrices.h"
#include "tensel/cpu/pooling_few.h"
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

Scalar lowest_of(ScalarType dtype) {
  return visit_dtype(dtype, []<class T>() {
    if constexpr (std::is_integral_v<T>) return Scalar(std::numeric_limits<T>::min());
    return Scalar(-std::numeric_limits<double>::infinity());
  });
}

/// Every plane is pooled alike, so one line runs through all of a tile's if they are spaced alike.
Taps through_all_planes(const SlidingTile& tile) {
  Taps taps = tile.taps;
  if (tile.spacing == tile.plane_size) {
    taps.length += (tile.groups.size() - 1) * tile.plane_size;
  } else {
    taps.outputs = tile.groups.size();
    taps.advance = tile.plane_size;
  }
  return taps;
}

/// Whether a window is so much larger than the input that visiting its padding would be most of the
/// work. Going by pixels skips it.
bool is_mostly_padding(const Window& window) {
  const int64_t inside =
      std::min(window.y.taps, window.y.input) * std::min(window.x.taps, window.x.input);
  return window.taps() / 4 > std::max<int64_t>(inside, 64);
}

/// A pooling's images. Where they can, planes follow one another as those of a single sample.
struct Pooling {
  Pooling(const TensorBase& result, const TensorBase& self, IntList packed)
      : window(Window::unpack(packed)),
        output(result, window.rank),
        input(self, window.rank),
        dtype(pooling_dtype(self.dtype())),
        by_pixels(has_long_pixels(output, input) || is_mostly_padding(window)) {
    if (!by_pixels && output.has_flat_channels() && input.has_flat_channels()) {
      output.flatten_channels();
      input.flatten_channels();
    }
  }

  void run(const Scalar& fill, FunctionRef<void(const PixelRun&)> pixel_kernel,
           FunctionRef<void(const SlidingTile&)> tile_kernel) const {
    by_pixels ? slide_over_pixels(output, input, window, dtype, pixel_kernel)
              : slide(output, input, window, input.channels, dtype, fill, tile_kernel);
  }

  bool has_few() const { return has_few_windows(output, input, window); }

  Window window;
  Images output;
  Images input;
  ScalarType dtype;  ///< That the kernels work in.
  bool by_pixels;
};

/// How many taps of output `o` count towards its mean.
inline int64_t counted_taps(const Axis& axis, int64_t o, bool with_padding) {
  const int64_t margin = with_padding ? axis.padding : 0;
  const int64_t start = axis.position(o, 0);
  return std::min(start + axis.taps, axis.input + margin) - std::max(start, -margin);
}

int64_t wrapping_quotient(int64_t sum, int64_t divisor) {
  return divisor == -1 ? static_cast<int64_t>(0 - static_cast<uint64_t>(sum)) : sum / divisor;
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
    T* sums = static_cast<T*>(tile.taps.out) + plane * tile.spacing;
#pragma omp simd
    for (int64_t i = 0; i < length; ++i) {
      if constexpr (std::is_integral_v<T>) {
        sums[i] = wrapping_quotient(sums[i], divisors[i]);
      } else {
        sums[i] /= divisors[i];
      }
    }
  }
}

/// Finds maxima, and turns the taps that won into positions in the flattened plane.
template <class T>
class Argmax {
 public:
  Argmax(const Pooling& pooling, const Images& indices)
      : pooling_(pooling),
        y_(pooling.window.y),
        x_(pooling.window.x),
        indices_(indices),
        floor_(lowest_of(pooling.input.dtype)) {}

  void run() const {
    if constexpr (std::is_floating_point_v<T>) {
      if (pooling_.has_few()) return locate_few();
    }
    pooling_.run(
        floor_, [&](const PixelRun& run) { locate(run); },
        [&](const SlidingTile& tile) { locate(tile); });
  }

 private:
  /// Of the first element in the window that is not padding, which wins if no other does.
  int64_t first_position(int64_t row, int64_t column) const {
    const Span ys = y_.taps_inside(row);
    const Span xs = x_.taps_inside(column);
    if (ys.size() == 0 || xs.size() == 0) return -1;
    return y_.position(row, ys.first) * x_.input + x_.position(column, xs.first);
  }

  /// Of a tap of output (`row`, `column`), if that is inside the input.
  int64_t position(int64_t row, int64_t column, int64_t ty, int64_t tx) const {
    return static_cast<int64_t>(static_cast<uint64_t>(y_.position(row, ty)) * x_.input +
                                x_.position(column, tx));
  }

  void locate_few() const {
    const FewWindows<T> windows(pooling_.input, pooling_.window, floor_.cast<T>());
    T maxima[kFewWindows];
    int64_t places[kFewWindows];  // From the corner of the window, at first.
    std::fill_n(maxima, windows.count(), floor_.cast<T>());
    std::fill_n(places, windows.count(), -1);
    windows.fold([&](int64_t i, T value, int64_t ty, int64_t tx) {
      if (value <= maxima[i] || (std::isnan(maxima[i]) && !std::isnan(value))) return;
      maxima[i] = value;
      places[i] = ty * y_.dilation * x_.input + tx * x_.dilation;
    });
    windows.for_each([&](int64_t i, int64_t /*channel*/, int64_t row, int64_t column) {
      places[i] =
          places[i] < 0 ? first_position(row, column) : places[i] + position(row, column, 0, 0);
    });
    windows.store(pooling_.output, maxima);
    windows.store(indices_, places);
  }

  void locate(const PixelRun& run) const {
    const Taps& taps = run.taps;
    const Scratch<T> winners(taps.outputs * taps.length);
    argmax_taps(dtype_of<T>, taps, floor_, winners.data());
    const Scratch<int64_t> positions(taps.starts[1] + 1);  // Of tap -1 and the others.
    positions[0] = first_position(run.row, run.column);
    for (int64_t t = 0; t < taps.starts[1]; ++t) {
      const int64_t number = run.tap_numbers[t];
      positions[t + 1] = position(run.row, run.column, number / x_.taps, number % x_.taps);
    }
    auto* out = reinterpret_cast<int64_t*>(indices_.at(run.sample, 0, run.row, run.column));
    const T* winner = winners.data();
    for (int64_t o = 0; o < taps.outputs; ++o) {
      const int64_t shift = taps.starts[1] > 0 ? o * x_.stride : 0;
      for (int64_t c = 0; c < taps.length; ++c, ++winner) {
        out[o * indices_.column_stride + c * indices_.channel_stride] =
            positions[static_cast<int64_t>(*winner) + 1] + shift;
      }
    }
  }

  void locate(const SlidingTile& tile) const {
    const Scratch<T> winners(tile.groups.size() * tile.spacing);
    argmax_taps(dtype_of<T>, through_all_planes(tile), floor_, winners.data());
    const Scratch<uint64_t> positions(pooling_.window.taps());  // For the first output. They wrap.
    for (int64_t ty = 0; ty < y_.taps; ++ty) {
      for (int64_t tx = 0; tx < x_.taps; ++tx)
        positions[ty * x_.taps + tx] = position(0, 0, ty, tx);
    }
    const int64_t step = indices_.column_stride;
    const uint64_t stride = x_.stride;
    for (int64_t plane = 0; plane < tile.groups.size(); ++plane) {
      for (int64_t row = tile.rows.first; row < tile.rows.last; ++row) {
        const T* winner = &winners[plane * tile.spacing + (row - tile.rows.first) * tile.pitch];
        auto* out =
            reinterpret_cast<int64_t*>(indices_.at(tile.sample, tile.groups.first + plane, row));
        const uint64_t shift = static_cast<uint64_t>(row * y_.stride) * x_.input;
        for (auto [column, end] = tile.columns; column < end; ++column) {
          const auto tap = static_cast<int64_t>(*winner++);
          out[column * step] = tap < 0
                                   ? first_position(row, column)
                                   : static_cast<int64_t>(positions[tap] + shift + column * stride);
        }
      }
    }
  }

  const Pooling& pooling_;
  const Axis& y_;
  const Axis& x_;
  Images indices_;
  Scalar floor_;
};

constexpr DtypeSet kPoolingDtypes = DtypeSet::of(kFloat, kDouble, kLong);

}  // namespace

void window_maxima(const TensorBase& result, const TensorBase& self, IntList window) {
  const Pooling pooling(result, self, window);
  if (pooling.has_few()) {
    return visit_float_or_double(pooling.dtype, [&]<class T>() {
      constexpr T kLowest = -std::numeric_limits<T>::infinity();
      const FewWindows<T> windows(pooling.input, pooling.window, kLowest);
      T maxima[kFewWindows];
      std::fill_n(maxima, windows.count(), kLowest);
      windows.fold([&](int64_t i, T value, auto... /*tap*/) {
        maxima[i] = std::isnan(value) ? value : std::max(maxima[i], value);
      });
      windows.store(pooling.output, maxima);
    });
  }
  pooling.run(
      lowest_of(self.dtype()), [&](const PixelRun& run) { max_taps(pooling.dtype, run.taps); },
      [&](const SlidingTile& tile) { max_taps(pooling.dtype, through_all_planes(tile)); });
}

void window_means(const TensorBase& result, const TensorBase& self, IntList window,
                  bool count_include_pad, std::optional<int64_t> divisor) {
  const Pooling pooling(result, self, window);
  const Axis& y = pooling.window.y;
  const Axis& x = pooling.window.x;
  const auto count_at = [&](int64_t row, int64_t column) {
    return divisor.value_or(counted_taps(y, row, count_include_pad) *
                            counted_taps(x, column, count_include_pad));
  };
  const auto divisor_at = [&](int64_t row, int64_t column) {
    return static_cast<double>(count_at(row, column));
  };
  const ScalarType dtype = pooling.dtype;
  const auto is_uniform = [&](const Axis& axis) {
    return counted_taps(axis, 0, count_include_pad) == axis.taps &&
           counted_taps(axis, axis.output - 1, count_include_pad) == axis.taps;
  };
  const bool has_one_divisor = dtype != kLong && (divisor || (is_uniform(y) && is_uniform(x)));
  if (pooling.has_few()) {
    return visit_float_or_double(dtype, [&]<class T>() {
      const FewWindows<T> windows(pooling.input, pooling.window, 0);
      T sums[kFewWindows];
      std::fill_n(sums, windows.count(), T{0});
      windows.fold([&](int64_t i, T value, auto... /*tap*/) { sums[i] += value; });
      if (has_one_divisor) {
        const auto count = static_cast<T>(divisor_at(0, 0));
#pragma omp simd
        for (int64_t i = 0; i < windows.count(); ++i) sums[i] /= count;
      } else {
        windows.for_each([&](int64_t i, int64_t /*channel*/, int64_t row, int64_t column) {
          sums[i] /= static_cast<T>(divisor_at(row, column));
        });
      }
      windows.store(pooling.output, sums);
    });
  }
  pooling.run(
      0,
      [&](const PixelRun& run) {
        if (dtype != kLong) return sum_taps(dtype, run.taps, divisor_at(run.row, run.column));
        sum_taps(dtype, run.taps);
        const int64_t count = count_at(run.row, run.column);
        auto* sums = static_cast<int64_t*>(run.taps.out);
        for (int64_t i = 0; i < run.taps.outputs * run.taps.length; ++i) {
          sums[i] = wrapping_quotient(sums[i], count);
        }
      },
      [&](const SlidingTile& tile) {
        if (has_one_divisor) return sum_taps(dtype, through_all_planes(tile), divisor_at(0, 0));
        sum_taps(dtype, through_all_planes(tile));
        visit_dtype<kPoolingDtypes>(dtype, [&]<class T>() {
          divide_sums<T>(tile, pooling.window, count_include_pad, divisor);
        });
      });
}

std::tuple<TensorBase, TensorBase> window_argmax(const TensorBase& self, IntList window) {
  const Spec spec = shape::window_maxima_shape(self, window);
  const auto make = [&](ScalarType dtype) {
    return spec.strides.empty() ? allocate(spec.sizes, dtype, self.device())
                                : allocate(spec.sizes, spec.strides, dtype, self.device());
  };
  TensorBase maxima = make(spec.dtype);
  TensorBase indices = make(kLong);
  if (maxima.numel() == 0) return {maxima, indices};
  Pooling pooling(maxima, self, window);
  // The kernel numbers the taps in its own dtype.
  if (pooling.dtype == kFloat && pooling.window.taps() > (1 << 24)) pooling.dtype = kDouble;
  Images positions = pooling.output;
  positions.data = indices.impl().data();
  positions.dtype = kLong;
  visit_dtype<kPoolingDtypes>(pooling.dtype,
                              [&]<class T>() { Argmax<T>(pooling, positions).run(); });
  return {std::move(maxima), std::move(indices)};
}

void adaptive_means(const TensorBase& result, const TensorBase& self, int64_t /*height*/,
                    int64_t /*width*/) {
  resample(result, self, {Filter::Box}, {}, {});
}

}  // namespace tensel::cpu
