#include "tensel/cpu/norm_kernels.h"

#include <cmath>

#include "tensel/runtime/highway_targets.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensel/cpu/norm_kernels.cpp"
#include <hwy/foreach_target.h>

#include "tensel/cpu/row_lanes.h"

HWY_BEFORE_NAMESPACE();
namespace tensel::cpu::HWY_NAMESPACE {
namespace {

/// Short enough to stay in L1 for a second pass, and for float sums to stay accurate.
constexpr int64_t kRun = 2048;

template <class T>
HWY_INLINE T sum_of(const T* row, int64_t count) {
  return fold_row(count, T{0}, Sum(), [&](auto at) TENSEL_LANES { return at.load(row); });
}

template <class T>
HWY_INLINE T squares_about(T centre, const T* row, int64_t count) {
  return fold_row(count, T{0}, Sum(), [&](auto at) TENSEL_LANES {
    const Vec<T> deviation = at.load(row, centre) - splat(centre);
    return deviation * deviation;
  });
}

template <class T, bool kCentred = true>
HWY_NOINLINE HWY_FLATTEN Moments row_moments(const void* data, int64_t count) {
  Moments moments;
  for (int64_t first = 0; first < count; first += kRun) {
    const T* row = static_cast<const T*>(data) + first;
    const int64_t length = std::min(kRun, count - first);
    const T mean = kCentred ? sum_of(row, length) / static_cast<T>(length) : 0;
    moments.merge({static_cast<double>(length), mean, squares_about(mean, row, length)});
  }
  return moments;
}

template <class T>
HWY_FLATTEN void normalize_rows(const Block& block, const void* weights, const void* biases,
                                double eps, bool centred) {
  // A row's statistics are one long chain, so several are started before any is used.
  constexpr int64_t kMostRows = 8;
  const int64_t count = block.columns;
  const int64_t step = count <= 256 ? kMostRows : 1;
  const auto* weight = static_cast<const T*>(weights);
  const auto* bias = static_cast<const T*>(biases);
  for (int64_t first = 0; first < block.rows; first += step) {
    const int64_t rows = std::min(step, block.rows - first);
    const T* in = static_cast<const T*>(block.in) + first * block.stride;
    T* out = static_cast<T*>(block.out) + first * block.stride;
    const int64_t lookahead =
        first + 2 * step <= block.rows && count <= kRun ? step * block.stride : 0;
    T means[kMostRows];
    T variances[kMostRows];
    if (count <= kRun) {
      const auto length = static_cast<T>(count);
      for (int64_t r = 0; r < rows; ++r) {
        means[r] = centred ? sum_of(in + r * block.stride, count) / length : 0;
      }
      for (int64_t r = 0; r < rows; ++r) {
        variances[r] = squares_about(means[r], in + r * block.stride, count) / length;
      }
    } else {
      const Moments moments = (centred ? row_moments<T> : row_moments<T, false>)(in, count);
      means[0] = static_cast<T>(moments.mean);
      variances[0] = static_cast<T>(moments.squares / moments.count);
    }
    for (int64_t r = 0; r < rows; ++r, in += block.stride, out += block.stride) {
      const Vec<T> mean = splat(means[r]);
      const Vec<T> scale = splat(1 / std::sqrt(variances[r] + static_cast<T>(eps)));
      const auto write = [&](auto finish) TENSEL_LANES {
        for_vectors<T>(0, count, [&](auto at) TENSEL_LANES {
          __builtin_prefetch(in + at.index + lookahead);
          at.store(finish((at.load(in) - mean) * scale, at), out);
        });
      };
      if (weight != nullptr && bias != nullptr) {
        write([&](Vec<T> value, auto at)
                  TENSEL_LANES { return hn::MulAdd(value, at.load(weight), at.load(bias)); });
      } else {
        write([&](Vec<T> value, auto at) TENSEL_LANES {
          if (weight != nullptr) return value * at.load(weight);
          return bias != nullptr ? value + at.load(bias) : value;
        });
      }
    }
  }
}

template <class T>
HWY_FLATTEN void column_moments(const Block& block, Moments* moments) {
  constexpr int64_t kWidth = 256;
  const auto rows = static_cast<T>(block.rows);
  for (int64_t first = 0; first < block.columns; first += kWidth) {
    const int64_t columns = std::min(kWidth, block.columns - first);
    HWY_ALIGN T means[kWidth] = {};
    HWY_ALIGN T squares[kWidth] = {};
    const auto gather = [&](T* totals, auto add) TENSEL_LANES {
      for (int64_t r = 0; r < block.rows; ++r) {
        const T* in = static_cast<const T*>(block.in) + r * block.stride + first;
        for_vectors<T>(0, columns, [&](auto at) TENSEL_LANES {
          lanes::store(add(lanes::load(totals + at.index), at.load(in), at.index),
                       totals + at.index);
        });
      }
    };
    gather(means,
           [&](Vec<T> sum, Vec<T> value, int64_t /*i*/) TENSEL_LANES { return sum + value; });
    for (int64_t i = 0; i < columns; i += kLanes<T>)
      lanes::store(lanes::load(means + i) / splat(rows), means + i);
    gather(squares, [&](Vec<T> sum, Vec<T> value, int64_t i) TENSEL_LANES {
      const Vec<T> deviation = value - lanes::load(means + i);
      return hn::MulAdd(deviation, deviation, sum);
    });
    for (int64_t i = 0; i < columns; ++i) moments[first + i].merge({rows, means[i], squares[i]});
  }
}

template <class T, bool kByRow>
HWY_FLATTEN void apply_affine(const Block& block, const Affine& affine) {
  const auto* means = static_cast<const T*>(affine.mean);
  const auto* scales = static_cast<const T*>(affine.scale);
  const auto* shifts = static_cast<const T*>(affine.shift);
  const int64_t columns = block.columns;
  for (int64_t r = 0; r < block.rows; ++r) {
    const T* in = static_cast<const T*>(block.in) + r * block.stride;
    T* out = static_cast<T*>(block.out) + r * block.stride;
    if constexpr (kByRow) {
      const Vec<T> mean = splat(means[r]);
      const Vec<T> scale = splat(scales[r]);
      const Vec<T> shift = splat(shifts[r]);
      for_vectors<T>(0, columns, [&](auto at) TENSEL_LANES {
        at.store(hn::MulAdd(at.load(in) - mean, scale, shift), out);
      });
    } else {
      for_vectors<T>(0, columns, [&](auto at) TENSEL_LANES {
        at.store(hn::MulAdd(at.load(in) - at.load(means), at.load(scales), at.load(shifts)), out);
      });
    }
  }
}

template <class T>
constexpr NormKernels kKernels = {normalize_rows<T>, row_moments<T>, column_moments<T>,
                                  apply_affine<T, true>, apply_affine<T, false>};

}  // namespace
}  // namespace tensel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tensel::cpu {

const NormKernels& norm_kernels(ScalarType dtype) {
  return dtype == kDouble ? TENSEL_FOR_TARGET(kKernels<double>)
                          : TENSEL_FOR_TARGET(kKernels<float>);
}

}  // namespace tensel::cpu
#endif
