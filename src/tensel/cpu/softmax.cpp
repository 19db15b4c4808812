// Softmax along the rows of a block, or down its columns with a lane for each.
#include <cmath>

#include "tensel/cpu/staging.h"
#include "tensel/ops/kernels/normalization.h"
#include "tensel/runtime/highway_targets.h"
#include "tensel/runtime/parallel.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensel/cpu/softmax.cpp"
#include <hwy/foreach_target.h>

#include "tensel/cpu/row_lanes.h"
#include "tensel/math/exponential.h"
#include "tensel/math/logarithm.h"

HWY_BEFORE_NAMESPACE();
namespace tensel::cpu::HWY_NAMESPACE {
namespace {

constexpr int64_t kMostColumns = 512;
/// Sums are gathered in runs of this many terms per lane, which keeps long ones accurate.
constexpr int64_t kRun = 256;

/// Weights are exponentials times a power of two, which keeps them from underflowing.
template <class T>
HWY_INLINE Vec<T> weight_of(Vec<T> score) {
  return lanes::detail::boosted_exp(score);
}

template <class T>
constexpr T kUnboost = lanes::detail::kUnboost<Vec<T>>;

/// What a line's weights are multiplied by or, for the logarithm, what its scores are lessened by.
template <class T>
HWY_INLINE Vec<T> normalizer(Vec<T> total, bool logarithm) {
  return logarithm ? lanes::log(total * splat(kUnboost<T>)) : splat<T>(1) / total;
}

/// The sum of the weights of a row of more than one vector, which `kKeeps` also writes to `out`.
template <class T, bool kKeeps>
HWY_INLINE T sum_weights(T* out, const T* in, int64_t count, T largest, int64_t lookahead) {
  constexpr int64_t kStep = kLanes<T>;
  const Vec<T> peak = splat(largest);
  // The last vector overlaps its neighbour. It is read first, as the row may be its own input.
  const int64_t whole = (count - 1) & -kStep;
  const Vec<T> tail = weight_of<T>(lanes::load(in + count - kStep) - peak);
  Vec<T> sum =
      hn::IfThenZeroElse(hn::FirstN(Tag<T>(), static_cast<size_t>(whole + kStep - count)), tail);
  const auto take = [&](Vec<T> weight, int64_t i) TENSEL_LANES {
    sum = sum + weight;
    if constexpr (kKeeps) lanes::store(weight, out + i);
  };
  double total = 0;
  for (int64_t i = 0; i < whole; sum = splat<T>(0)) {
    const int64_t end = std::min(whole, i + kRun * kStep);
    for (; i + 2 * kStep <= end; i += 2 * kStep) {
      __builtin_prefetch(in + i + lookahead);
      if constexpr (!kKeeps) __builtin_prefetch(out + i);
      const Vec<T> first = weight_of<T>(lanes::load(in + i) - peak);
      const Vec<T> second = weight_of<T>(lanes::load(in + i + kStep) - peak);
      take(first, i);
      take(second, i + kStep);
    }
    for (; i < end; i += kStep) take(weight_of<T>(lanes::load(in + i) - peak), i);
    total += lanes::fold_lanes<T>(sum, Sum());
  }
  if constexpr (kKeeps) lanes::store(tail, out + count - kStep);
  return static_cast<T>(total);
}

/// For rows that stay in `Vectors` registers.
template <class T, int Vectors>
HWY_NOINLINE HWY_FLATTEN void softmax_short_rows(const Block& block, bool logarithm) {
  constexpr int kLast = Vectors - 1;
  const PartialVector<T> tail{kLast * kLanes<T>, block.columns - kLast * kLanes<T>};
  const T* in = static_cast<const T*>(block.in);
  T* out = static_cast<T*>(block.out);
  for (int64_t r = 0; r < block.rows; ++r, in += block.stride, out += block.stride) {
    Vec<T> scores[Vectors];
    Vec<T> weights[Vectors];
    Vec<T> peak = scores[kLast] = tail.load(in, in[0]);
#pragma GCC unroll 4
    for (int v = 0; v < kLast; ++v)
      peak = hn::Max(peak, scores[v] = lanes::load(in + v * kLanes<T>));
    peak = splat(lanes::fold_lanes<T>(peak, Largest()));
    Vec<T> sum = weights[kLast] = tail.or_zero(weight_of<T>(scores[kLast] - peak));
#pragma GCC unroll 4
    for (int v = 0; v < kLast; ++v) sum = sum + (weights[v] = weight_of<T>(scores[v] - peak));
    sum = normalizer<T>(splat(lanes::fold_lanes<T>(sum, Sum())), logarithm);
#pragma GCC unroll 4
    for (int v = 0; v < Vectors; ++v) {
      const Vec<T> result = logarithm ? scores[v] - peak - sum : weights[v] * sum;
      v < kLast ? lanes::store(result, out + v * kLanes<T>) : tail.store(result, out);
    }
  }
}

template <class T, bool kLogarithm>
HWY_NOINLINE HWY_FLATTEN void softmax_rows(const Block& block) {
  // Each pass waits for the one before, so it is made over several short rows at a time.
  constexpr int64_t kMostRows = 8;
  const int64_t count = block.columns;
  const int64_t stride = block.stride;
  const int64_t step = count <= 256 ? kMostRows : 1;
  for (int64_t first = 0; first < block.rows; first += step) {
    const int64_t rows = std::min(step, block.rows - first);
    const int64_t lookahead = first + 2 * step <= block.rows && count <= 4096 ? step * stride : 0;
    const T* in = static_cast<const T*>(block.in) + first * stride;
    T* out = static_cast<T*>(block.out) + first * stride;
    T peaks[kMostRows];
    T totals[kMostRows];
    for (int64_t r = 0; r < rows; ++r) peaks[r] = largest_of(in + r * stride, count);
    for (int64_t r = 0; r < rows; ++r) {
      const T total = sum_weights<T, !kLogarithm>(out + r * stride, in + r * stride, count,
                                                  peaks[r], lookahead);
      totals[r] = kLogarithm ? std::log(total * kUnboost<T>) : 1 / total;
    }
    for (int64_t r = 0; r < rows; ++r, in += stride, out += stride) {
      const Vec<T> peak = splat(peaks[r]);
      const Vec<T> total = splat(totals[r]);
      write_row<T>(out, count, [&](auto at) TENSEL_LANES {
        return kLogarithm ? at.load(in) - peak - total : at.load(out) * total;
      });
    }
  }
}

/// For at most kMostColumns.
template <class T>
HWY_NOINLINE HWY_FLATTEN void softmax_columns(const Block& block, bool logarithm) {
  const int64_t rows = block.rows;
  const int64_t columns = block.columns;
  const int64_t stride = block.stride;
  HWY_ALIGN T peaks[kMostColumns];
  HWY_ALIGN T sums[kMostColumns];
  HWY_ALIGN T totals[kMostColumns];
  for (int64_t i = 0; i < columns; i += kLanes<T>) {
    lanes::store(splat(-kInfinity<T>), peaks + i);
    lanes::store(splat<T>(0), sums + i);
    lanes::store(splat<T>(0), totals + i);
  }
  const T* in = static_cast<const T*>(block.in);
  for (int64_t r = 0; r < rows; ++r, in += stride) {
    for_vectors<T>(0, columns, [&](auto at) TENSEL_LANES {
      __builtin_prefetch(in + at.index + (r + 4 < rows ? 4 * stride : 0));
      lanes::store(hn::Max(lanes::load(peaks + at.index), at.load(in)), peaks + at.index);
    });
  }

  in = static_cast<const T*>(block.in);
  T* out = static_cast<T*>(block.out);
  for (int64_t r = 1; r <= rows; ++r, in += stride, out += stride) {
    for_vectors<T>(0, columns, [&](auto at) TENSEL_LANES {
      const int64_t ahead = at.index + (r + 2 < rows ? 2 * stride : 0);
      __builtin_prefetch(in + ahead);
      __builtin_prefetch(out + ahead);
      const Vec<T> weight = weight_of<T>(at.load(in) - lanes::load(peaks + at.index));
      lanes::store(lanes::load(sums + at.index) + weight, sums + at.index);
      if (!logarithm) at.store(weight, out);
    });
    if (r % kRun != 0 && r < rows) continue;
    for (int64_t i = 0; i < columns; i += kLanes<T>) {
      Vec<T> total = lanes::load(totals + i) + lanes::load(sums + i);
      if (r == rows) total = normalizer<T>(total, logarithm);
      lanes::store(total, totals + i);
      lanes::store(splat<T>(0), sums + i);
    }
  }

  in = static_cast<const T*>(block.in);
  out = static_cast<T*>(block.out);
  for (int64_t r = 0; r < rows; ++r, in += stride, out += stride) {
    for_vectors<T>(0, columns, [&](auto at) TENSEL_LANES {
      const Vec<T> total = lanes::load(totals + at.index);
      at.store(
          logarithm ? at.load(in) - lanes::load(peaks + at.index) - total : at.load(out) * total,
          out);
    });
  }
}

template <class T>
HWY_INLINE void softmax_by_shape(const Block& block, bool by_columns, bool logarithm) {
  if (by_columns) return softmax_columns<T>(block, logarithm);
  if (block.columns <= kLanes<T>) return softmax_short_rows<T, 1>(block, logarithm);
  if (block.columns <= 2 * kLanes<T>) return softmax_short_rows<T, 2>(block, logarithm);
  if (block.columns <= 3 * kLanes<T>) return softmax_short_rows<T, 3>(block, logarithm);
  logarithm ? softmax_rows<T, true>(block) : softmax_rows<T, false>(block);
}

void softmax_block(const Block& block, bool is_double, bool by_columns, bool logarithm) {
  is_double ? softmax_by_shape<double>(block, by_columns, logarithm)
            : softmax_by_shape<float>(block, by_columns, logarithm);
}

}  // namespace
}  // namespace tensel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tensel::cpu {
namespace {

constexpr int64_t kShortLine = 16;

/// A line is the elements along `dim`. Lines come in groups, within which they are evenly spaced.
void softmax_lines(const TensorBase& result, const TensorBase& self, int64_t dim, bool logarithm) {
  const char* in = elements_like(result, self);
  const ScalarType dtype = result.dtype();
  const IntList sizes = result.sizes();
  const int64_t length = sizes[dim];
  if (dim + 1 == sizes.ssize() && result.numel() <= 128 && !is_float16(dtype)) {
    const auto rows = static_cast<uint32_t>(result.numel()) / static_cast<uint32_t>(length);
    const Block block{result.data_ptr(), in, rows, length, length};
    if (rows < 16)
      return TENSEL_FOR_TARGET(softmax_block)(block, dtype == kDouble, false, logarithm);
  }
  const int64_t outer = product(IntList(sizes.begin(), sizes.begin() + dim));
  const int64_t inner = product(IntList(sizes.begin() + dim + 1, sizes.end()));
  const bool is_short = length <= kShortLine;
  const bool spans_outer = inner == 1 || (inner < 8 && is_short && outer >= 16);
  const int64_t groups = spans_outer ? inner : outer;
  const int64_t lines = spans_outer ? outer : inner;
  const bool by_columns = spans_outer ? is_short && lines >= 16 : is_short || lines >= 8;
  const Matrix all = spans_outer ? Matrix{result.data_ptr(), length * inner, inner, 1}
                                 : Matrix{result.data_ptr(), 1, inner, length * inner};

  const auto kernel = [&](const Block& block) {
    TENSEL_FOR_TARGET(softmax_block)(block, dtype == kDouble, by_columns, logarithm);
  };
  const auto run = [&](int64_t group, int64_t first, int64_t count) {
    const Matrix out = part_of(all, element_size(dtype), group, first, 0);
    const char* from = in + (static_cast<char*>(out.data) - static_cast<char*>(all.data));
    transform(by_columns ? out.transposed() : out, from, dtype, by_columns ? length : count,
              by_columns ? count : length, kernel);
  };
  if (groups == 1 && lines <= 64 && result.numel() <= 2048) return run(0, 0, lines);

  // Columns stay in L2 from pass to pass, but are wide enough to read memory in long runs.
  const int64_t step =
      by_columns
          ? std::clamp<int64_t>(((spans_outer ? 2048 : 32768) / length) & -64,
                                spans_outer || is_float16(dtype) || groups * lines < 512 ? 64 : 256,
                                HWY_NAMESPACE::kMostColumns)
          : std::max<int64_t>(2048 / length, spans_outer ? 1 : lines);
  const int64_t chunks = ceil_div(lines, step);
  const int64_t grain = grain_for(4 * std::min(step, lines) * length);
  parallel_for(0, groups * chunks, grain, [&](int64_t first, int64_t last) {
    for (int64_t task = first; task < last; ++task) {
      const int64_t line = (spans_outer ? task / groups : task % chunks) * step;
      run(spans_outer ? task % groups : task / chunks, line, std::min(step, lines - line));
    }
  });
}

}  // namespace

void softmax(const TensorBase& result, const TensorBase& self, int64_t dim,
             std::optional<ScalarType> /*dtype*/) {
  softmax_lines(result, self, dim, false);
}

void log_softmax(const TensorBase& result, const TensorBase& self, int64_t dim,
                 std::optional<ScalarType> /*dtype*/) {
  softmax_lines(result, self, dim, true);
}

}  // namespace tensel::cpu
#endif
