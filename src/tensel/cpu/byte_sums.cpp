#include "tensel/cpu/byte_sums.h"

#include <algorithm>

#include "tensel/runtime/highway_targets.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensel/cpu/byte_sums.cpp"
#include <hwy/foreach_target.h>

#include "tensel/math/lanes.h"

HWY_BEFORE_NAMESPACE();
namespace tensel::cpu::HWY_NAMESPACE {
namespace {

using namespace math::HWY_NAMESPACE;

/// An element counts for at most `kLimit`, as any byte but zero is a true bool.
template <uint8_t kLimit>
struct ByteSums {
  static constexpr int64_t kStep = kLanes<uint8_t>;

  static HWY_INLINE Vec<uint8_t> read(const char* from, int64_t available) {
    const auto* bytes = reinterpret_cast<const uint8_t*>(from);
    return hn::Min(available >= kStep ? load(bytes) : load_partial<uint8_t>(bytes, available, 0),
                   splat(kLimit));
  }

  static void each_row(char* results, const char* data, int64_t row_stride, int64_t columns,
                       int64_t rows) {
    for (int64_t r = 0; r < rows; ++r, data += row_stride) {
      Vec<uint64_t> total = splat<uint64_t>(0);
      int64_t i = 0;
#pragma GCC unroll 2
      for (; i + kStep <= columns; i += kStep) total += hn::SumsOf8(read(data + i, kStep));
      if (i < columns) total += hn::SumsOf8(read(data + i, columns - i));
      reinterpret_cast<uint64_t*>(results)[r] = hn::GetLane(hn::SumOfLanes(Tag<uint64_t>(), total));
    }
  }

  static void each_column(char* results, const char* data, int64_t row_stride, int64_t columns,
                          int64_t rows) {
    const Tag<uint16_t> wide;
    const hn::Half<Tag<uint8_t>> half;
    for (int64_t i = 0; i < columns; i += kStep) {
      Vec<uint16_t> lower = hn::Zero(wide);
      Vec<uint16_t> upper = lower;
      for (int64_t r = 0; r < rows; ++r) {
        const Vec<uint8_t> bytes = read(data + r * row_stride + i, columns - i);
        lower += hn::PromoteTo(wide, hn::LowerHalf(half, bytes));
        upper += hn::PromoteTo(wide, hn::UpperHalf(half, bytes));
      }
      uint16_t totals[kStep];
      store(lower, totals);
      store(upper, totals + kStep / 2);
      std::copy_n(totals, std::min(kStep, columns - i), reinterpret_cast<int64_t*>(results) + i);
    }
  }

  static constexpr Fold kEntry = {each_row, each_column};
};

}  // namespace
}  // namespace tensel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tensel::cpu {

Fold byte_sums(ScalarType dtype) {
  return dtype == kBool ? TENSEL_FOR_TARGET(ByteSums<1>::kEntry)
                        : TENSEL_FOR_TARGET(ByteSums<255>::kEntry);
}

}  // namespace tensel::cpu
#endif
