#include "tensel/ops/kernels/statistics.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "tensel/core/visit_dtype.h"
#include "tensel/runtime/highway_targets.h"
#include "tensel/runtime/parallel.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensel/cpu/statistics.cpp"
#include <hwy/foreach_target.h>

#include "tensel/math/arithmetic.h"

HWY_BEFORE_NAMESPACE();
namespace tensel::cpu::HWY_NAMESPACE {
namespace {

using namespace math::HWY_NAMESPACE;

/// The smallest and the largest of at least one value. Both are NaN if any is.
template <class T>
std::pair<T, T> range_of(const T* values, int64_t count) {
  const Tag<T> d;
  Vec<T> lowest = load_partial(values, std::min(count, kLanes<T>), values[0]);
  Vec<T> highest = lowest;
  Mask<T> all_numbers = eq(lowest, lowest);
  const int64_t last = count - kLanes<T>;
  for (int64_t i = kLanes<T>; i < count; i += 2 * kLanes<T>) {
    const Vec<T> a = load(values + std::min(i, last));
    const Vec<T> b = load(values + std::min(i + kLanes<T>, last));
    lowest = hn::Min(lowest, hn::Min(a, b));
    highest = hn::Max(highest, hn::Max(a, b));
    if constexpr (std::is_floating_point_v<T>)
      all_numbers = hn::And(all_numbers, hn::And(eq(a, a), eq(b, b)));
  }
  if (!hn::AllTrue(d, all_numbers)) {
    return {std::numeric_limits<T>::quiet_NaN(), std::numeric_limits<T>::quiet_NaN()};
  }
  return {hn::GetLane(hn::MinOfLanes(d, lowest)), hn::GetLane(hn::MaxOfLanes(d, highest))};
}

}  // namespace
}  // namespace tensel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tensel::cpu {
namespace {

template <class T>
std::pair<T, T> range_in_parts(const T* values, int64_t count) {
  const auto range = TENSEL_FOR_TARGET(range_of<T>);
  // The parts do not depend on the threads, so the sign of a zero does not either.
  constexpr int64_t kPart = kGrainSize;
  if (count <= kPart) return range(values, count);
  const int64_t parts = ceil_div(count, kPart);
  const Scratch<T> ends(2 * parts);
  parallel_for(0, parts, 1, [&](int64_t first, int64_t last) {
    for (int64_t p = first; p < last; ++p) {
      std::tie(ends[2 * p], ends[2 * p + 1]) =
          range(values + p * kPart, std::min(kPart, count - p * kPart));
    }
  });
  return range(ends.data(), 2 * parts);
}

}  // namespace

void dense_range(const TensorBase& min_out, const TensorBase& max_out, const TensorBase& self) {
  visit_dtype<DtypeSet::of(kInt, kLong, kFloat, kDouble)>(self.dtype(), [&]<class T>() {
    std::tie(*min_out.data_ptr<T>(), *max_out.data_ptr<T>()) =
        range_in_parts(self.data_ptr<T>(), self.numel());
  });
}

}  // namespace tensel::cpu
#endif
