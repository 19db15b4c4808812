#include "tensel/cpu/attention_kernels.h"

#include <cmath>

#include "tensel/cpu/staging.h"
#include "tensel/runtime/highway_targets.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensel/cpu/attention_kernels.cpp"
#include <hwy/foreach_target.h>

#include "tensel/cpu/row_lanes.h"
#include "tensel/math/exponential.h"

HWY_BEFORE_NAMESPACE();
namespace tensel::cpu::HWY_NAMESPACE {
namespace {

/// exp of a score that is not positive. Weights too small to matter become zero, because products
/// with subnormal numbers are slow.
template <class T>
HWY_INLINE Vec<T> weight_of(Vec<T> score) {
  const auto vanishes = hn::Lt(score, splat<T>(sizeof(T) == 4 ? -70 : -600));
  return hn::IfThenZeroElse(vanishes, lanes::detail::ordinary_exp(score));
}

/// Masks a row and pads it to whole vectors with scores of no weight. Returns the largest.
template <class T>
HWY_INLINE T apply_mask(T* scores, const T* mask, int64_t count, bool is_bool) {
  const Vec<T> hidden = splat(-kInfinity<T>);
  const auto masked = [&](auto at) TENSEL_LANES {
    const Vec<T> score = lanes::load(scores + at.index);
    const Vec<T> term = at.load(mask);
    return is_bool ? hn::IfThenElse(hn::Eq(term, splat<T>(0)), hidden, score) : score + term;
  };
  const int64_t whole = count & -kLanes<T>;
  Vec<T> even = hidden;
  Vec<T> odd = hidden;
  if (whole < count) {
    const PartialVector<T> rest{whole, count - whole};
    even = hn::IfThenElse(hn::FirstN(Tag<T>(), static_cast<size_t>(rest.count)),
                          mask == nullptr ? lanes::load(scores + whole) : masked(rest), hidden);
    lanes::store(even, scores + whole);
  }
  for (int64_t i = 0; mask == nullptr && i < whole; i += 2 * kLanes<T>) {
    even = hn::Max(even, lanes::load(scores + i));
    odd = hn::Max(odd, lanes::load(scores + std::min(i + kLanes<T>, whole - kLanes<T>)));
  }
  for (int64_t i = 0; mask != nullptr && i < whole; i += kLanes<T>) {
    const Vec<T> score = masked(WholeVector<T>{i});
    lanes::store(score, scores + i);
    even = hn::Max(even, score);
  }
  return lanes::fold_lanes<T>(hn::Max(even, odd), Largest());
}

template <class T>
HWY_INLINE void scale_row(T* row, int64_t count, T factor) {
  write_row<T>(row, count, [&](auto at) TENSEL_LANES { return at.load(row) * splat(factor); });
}

template <class T>
HWY_INLINE T* row_of(const Matrix& matrix, int64_t row) {
  return static_cast<T*>(matrix.data) + row * matrix.row_stride;
}

template <class T>
HWY_FLATTEN void weigh_scores(const ScoreBlock& given) {
  const ScoreBlock block = given;
  auto* peaks = static_cast<T*>(block.peaks);
  auto* totals = static_cast<T*>(block.totals);
  for (int64_t q = 0; q < block.queries; ++q) {
    T* scores = row_of<T>(block.scores, q);
    const int64_t count = std::clamp<int64_t>(block.visible + q, 0, block.keys);
    const T* mask = block.mask.data == nullptr ? nullptr : row_of<T>(block.mask, q);
    if (mask != nullptr && block.mask.row_stride > block.keys && q + 2 < block.queries)
      prefetch_rows(part_of(block.mask, sizeof(T), 0, q + 2, 0), sizeof(T), 1, count);
    const T largest = apply_mask(scores, mask, count, block.mask_is_bool);
    // A finite peak makes the weights of a fully masked row zero rather than NaN.
    const T before = block.is_first ? std::numeric_limits<T>::lowest() : peaks[q];
    peaks[q] = std::max(before, largest);
    const T decay = block.is_first ? 0 : hn::GetLane(weight_of<T>(splat(before - peaks[q])));
    totals[q] = block.is_first ? 0 : decay * totals[q];
    if (!block.is_first && decay != 1) scale_row(row_of<T>(block.sums, q), block.value_size, decay);
  }
  for (int64_t q = 0; q < block.queries; ++q) {
    T* scores = row_of<T>(block.scores, q);
    const int64_t count = std::clamp<int64_t>(block.visible + q, 0, block.keys);
    const Vec<T> peak = splat(peaks[q]);
    Vec<T> sum = splat<T>(0);
    int64_t i = 0;
#pragma GCC unroll 2
    for (; i < count; i += kLanes<T>) {
      const Vec<T> weight = weight_of<T>(lanes::load(scores + i) - peak);
      sum = sum + weight;
      lanes::store(weight, scores + i);
    }
    for (; i < block.keys; i += kLanes<T>) lanes::store(splat<T>(0), scores + i);
    totals[q] += lanes::fold_lanes<T>(sum, Sum());
  }
}

template <class T>
HWY_FLATTEN void normalize_sums(const ScoreBlock& block) {
  for (int64_t q = 0; q < block.queries; ++q) {
    const T total = static_cast<const T*>(block.totals)[q];
    if (total != 0) scale_row(row_of<T>(block.sums, q), block.value_size, 1 / total);
  }
}

}  // namespace
}  // namespace tensel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tensel::cpu {

void weigh_scores(ScalarType dtype, const ScoreBlock& block) {
  if (dtype == kDouble) return TENSEL_FOR_TARGET(weigh_scores<double>)(block);
  TENSEL_FOR_TARGET(weigh_scores<float>)(block);
}

void normalize_sums(ScalarType dtype, const ScoreBlock& block) {
  if (dtype == kDouble) return TENSEL_FOR_TARGET(normalize_sums<double>)(block);
  TENSEL_FOR_TARGET(normalize_sums<float>)(block);
}

}  // namespace tensel::cpu
#endif
