#include "tensel/cpu/attention_kernels.h"

#include <cmath>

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

/// Returns the largest score that remains.
template <class T>
HWY_INLINE T apply_mask(T* scores, const T* mask, int64_t count, bool is_bool) {
  return fold_row(count, -kInfinity<T>, Largest(), [&](auto at) TENSEL_LANES {
    const Vec<T> score = at.load(scores, -kInfinity<T>);
    const Vec<T> term = at.load(mask);
    const Vec<T> masked =
        is_bool ? hn::IfThenElse(hn::Eq(term, splat<T>(0)), splat(-kInfinity<T>), score)
                : score + term;
    at.store(masked, scores);
    return masked;
  });
}

template <class T>
HWY_INLINE void scale_row(T* row, int64_t count, T factor) {
  for_vectors<T>(0, count,
                 [&](auto at) TENSEL_LANES { at.store(at.load(row) * splat(factor), row); });
}

template <class T>
HWY_INLINE T* row_of(const Matrix& matrix, int64_t row) {
  return static_cast<T*>(matrix.data) + row * matrix.row_stride;
}

template <class T>
HWY_FLATTEN void weigh_scores(const ScoreBlock& block) {
  auto* peaks = static_cast<T*>(block.peaks);
  auto* totals = static_cast<T*>(block.totals);
  for (int64_t q = 0; q < block.queries; ++q) {
    T* scores = row_of<T>(block.scores, q);
    const int64_t count = std::clamp<int64_t>(block.visible + q, 0, block.keys);
    const T largest = block.mask.data == nullptr
                          ? largest_of(scores, count)
                          : apply_mask(scores, row_of<T>(block.mask, q), count, block.mask_is_bool);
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
    const T peak = peaks[q];
    Vec<T> sum = splat<T>(0);
    for_vectors<T>(0, count, [&](auto at) TENSEL_LANES {
      const Vec<T> weight = weight_of<T>(at.load(scores, -kInfinity<T>) - splat(peak));
      sum = sum + weight;
      at.store(weight, scores);
    });
    std::fill(scores + count, scores + block.keys, T{0});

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
