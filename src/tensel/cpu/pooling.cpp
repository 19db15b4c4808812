#include "tensel/ops/kernels/pooling.h"

#include <limits>

#include "tensel/core/visit_dtype.h"
#include "tensel/cpu/resampler.h"
#include "tensel/cpu/sliding.h"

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
          const Scalar& fill, FunctionRef<void(const SlidingTile&)> kernel) {
  Images output(result, window.rank);
  Images input(self, window.rank);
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

}  // namespace

void window_maxima(const TensorBase& result, const TensorBase& self, IntList window) {
  const Scalar lowest = visit_dtype(self.dtype(), []<class T>() {
    if constexpr (std::is_integral_v<T>) return Scalar(std::numeric_limits<T>::min());
    return Scalar(-std::numeric_limits<double>::infinity());
  });
  pool(result, self, Window::unpack(window), lowest, [&](const SlidingTile& tile) {
    max_taps(pooling_dtype(self.dtype()), through_all_planes(tile));
  });
}

void window_means(const TensorBase& result, const TensorBase& self, IntList window,
                  bool count_include_pad, std::optional<int64_t> divisor) {
  const Window unpacked = Window::unpack(window);
  const ScalarType dtype = pooling_dtype(self.dtype());
  pool(result, self, unpacked, 0, [&](const SlidingTile& tile) {
    sum_taps(dtype, through_all_planes(tile));
    visit_dtype<DtypeSet::of(kFloat, kDouble, kLong)>(
        dtype, [&]<class T>() { divide_sums<T>(tile, unpacked, count_include_pad, divisor); });
  });
}

void adaptive_means(const TensorBase& result, const TensorBase& self, int64_t /*height*/,
                    int64_t /*width*/) {
  resample(result, self, {Filter::Box}, {}, {});
}

}  // namespace tensel::cpu
