#include "tensel/cpu/norm_kernels.h"

#include <cmath>

#include "tensel/runtime/highway_targets.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensel/cpu/norm_kernels.cpp"
#include <hwy/foreach_target.h>

#include "tensel/cpu/column_deviations.h"
#include "tensel/cpu/row_lanes.h"

HWY_BEFORE_NAMESPACE();
namespace tensel::cpu::HWY_NAMESPACE {
namespace {

/// Short enough to stay in L1 for a second pass, and for float sums to stay accurate.
constexpr int64_t kRun = 2048;

// Elements are stored as an S, and computed with as a T.

/// The mean of each row of at most kRun elements, or else 0, and the sum of the squares about that.
/// Each is one long chain, so several rows are started before any is used.
template <class S, class T>
HWY_NOINLINE HWY_FLATTEN void measure_rows(T* means, T* squares, const S* in, int64_t rows,
                                           int64_t count, int64_t stride, bool centred) {
  for (int64_t r = 0; r < rows; ++r) {
    const auto element = [&](auto at) TENSEL_LANES { return at.load(in + r * stride); };
    means[r] = centred ? fold_row(count, T{0}, Sum(), element) / static_cast<T>(count) : 0;
  }
  for (int64_t r = 0; r < rows; ++r) {
    const T mean = means[r];
    squares[r] = fold_row(count, T{0}, Sum(), [&](auto at) TENSEL_LANES {
      const Vec<T> deviation = at.load(in + r * stride, mean) - splat(mean);
      return deviation * deviation;
    });
  }
}

template <class S, class T = MathType<S>>
HWY_NOINLINE Moments moments_of(const S* row, int64_t count, bool centred) {
  Moments moments;
  for (int64_t first = 0; first < count; first += kRun) {
    const int64_t length = std::min(kRun, count - first);
    T mean = 0;
    T squares = 0;
    measure_rows(&mean, &squares, row + first, 1, length, 0, centred);
    moments.merge({static_cast<double>(length), mean, squares});
  }
  return moments;
}

template <class S>
Moments row_moments(const void* row, int64_t count) {
  return moments_of(static_cast<const S*>(row), count, true);
}

template <class S, class T = MathType<S>>
void normalize_rows(const Block& block, const void* weights, const void* biases, double eps,
                    bool centred) {
  constexpr int64_t kMostRows = 8;
  const int64_t count = block.columns;
  const int64_t step = count <= 256 ? kMostRows : count <= 1024 ? 2 : 1;
  const auto* weight = static_cast<const T*>(weights);
  const auto* bias = static_cast<const T*>(biases);
  for (int64_t first = 0; first < block.rows; first += step) {
    const int64_t rows = std::min(step, block.rows - first);
    const S* in = static_cast<const S*>(block.in) + first * block.stride;
    S* out = static_cast<S*>(block.out) + first * block.stride;
    const int64_t lookahead =
        first + 2 * step <= block.rows && count <= kRun ? step * block.stride : 0;
    T means[kMostRows];
    T scales[kMostRows];
    const auto scale_for = [&](T variance) {
      return 1 / std::sqrt(variance + static_cast<T>(eps));
    };
    if (count <= kRun) {
      measure_rows(means, scales, in, rows, count, block.stride, centred);
      for (int64_t r = 0; r < rows; ++r) scales[r] = scale_for(scales[r] / static_cast<T>(count));
    } else {
      const Moments moments = moments_of(in, count, centred);
      means[0] = static_cast<T>(moments.mean);
      scales[0] = scale_for(static_cast<T>(moments.variance()));
    }
    for (int64_t r = 0; r < rows; ++r, in += block.stride, out += block.stride) {
      const Vec<T> mean = splat(means[r]);
      const Vec<T> scale = splat(scales[r]);
      const auto normalized = [&](auto at) TENSEL_LANES {
        __builtin_prefetch(in + at.index + lookahead);
        return (at.load(in) - mean) * scale;
      };
      if (weight != nullptr && bias != nullptr) {
        write_row<T>(out, count, [&](auto at) TENSEL_LANES {
          return hn::MulAdd(normalized(at), at.load(weight), at.load(bias));
        });
      } else {
        write_row<T>(out, count, [&](auto at) TENSEL_LANES {
          const Vec<T> value = normalized(at);
          if (weight != nullptr) return value * at.load(weight);
          return bias != nullptr ? value + at.load(bias) : value;
        });
      }
    }
  }
}

/// Takes one pass, over the deviations from the first row. As that row is one of few, it cannot lie
/// far enough from their mean to cost many digits.
template <class S, class T = MathType<S>>
void column_moments(const Block& block, Moments* moments) {
  constexpr int64_t kWidth = ColumnDeviations<T>::kMostColumns;
  const auto rows = static_cast<double>(block.rows);
  for (int64_t first = 0; first < block.columns; first += kWidth) {
    const int64_t columns = std::min(kWidth, block.columns - first);
    const S* top = static_cast<const S*>(block.in) + first;
    const auto [origins, sums, squares] =
        ColumnDeviations<T>(top, top, columns, block.rows, block.stride);
    for (int64_t i = 0; i < columns; ++i) {
      const double gap = sums[i] * (1 / rows);
      moments[first + i].merge({rows, origins[i] + gap, std::max(squares[i] - gap * sums[i], 0.0)});
    }
  }
}

template <class S, class T = MathType<S>>
void affine_by_row(const Block& block, const Affine& affine) {
  for (int64_t r = 0; r < block.rows; ++r) {
    const S* in = static_cast<const S*>(block.in) + r * block.stride;
    const Vec<T> mean = splat(static_cast<const T*>(affine.mean)[r]);
    const Vec<T> scale = splat(static_cast<const T*>(affine.scale)[r]);
    const Vec<T> shift = splat(static_cast<const T*>(affine.shift)[r]);
    write_row<T>(static_cast<S*>(block.out) + r * block.stride, block.columns,
                 [&](auto at)
                     TENSEL_LANES { return hn::MulAdd(at.load(in) - mean, scale, shift); });
  }
}

template <class S, class T = MathType<S>>
void affine_by_column(const Block& block, const Affine& affine) {
  const auto* means = static_cast<const T*>(affine.mean);
  const auto* scales = static_cast<const T*>(affine.scale);
  const auto* shifts = static_cast<const T*>(affine.shift);
  const auto [results, inputs, rows, columns, stride] = block;
  for (int64_t r = 0; r < rows; ++r) {
    const S* in = static_cast<const S*>(inputs) + r * stride;
    write_row<T>(static_cast<S*>(results) + r * stride, columns, [&](auto at) TENSEL_LANES {
      return hn::MulAdd(at.load(in) - at.load(means), at.load(scales), at.load(shifts));
    });
  }
}

template <class S>
constexpr NormKernels kKernels = {normalize_rows<S>, row_moments<S>, column_moments<S>,
                                  affine_by_row<S>, affine_by_column<S>};

}  // namespace
}  // namespace tensel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tensel::cpu {

const NormKernels& norm_kernels(ScalarType dtype) {
  if (dtype == kFloat) return TENSEL_FOR_TARGET(kKernels<float>);
  if (dtype == kDouble) return TENSEL_FOR_TARGET(kKernels<double>);
  if (dtype == kHalf) return TENSEL_FOR_TARGET(kKernels<Half>);
  return TENSEL_FOR_TARGET(kKernels<BFloat16>);
}

}  // namespace tensel::cpu
#endif
