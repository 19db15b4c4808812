#include "tensel/cpu/scatter_loops.h"

#include "tensel/core/visit_dtype.h"
#include "tensel/math/scalar_arithmetic.h"
#include "tensel/runtime/highway_targets.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensel/cpu/scatter_loops.cpp"
#include <hwy/foreach_target.h>

#include "tensel/cpu/row_lanes.h"

HWY_BEFORE_NAMESPACE();
namespace tensel::cpu::HWY_NAMESPACE {
namespace {

template <Combine How, class V>
HWY_INLINE V combined_lanes(V a, V b) {
  if constexpr (How == kAdd) return lanes::add(a, b);
  if constexpr (How == kMultiply) return lanes::mul(a, b);
  if constexpr (How == kMaximum) return lanes::maximum(a, b);
  if constexpr (How == kMinimum) return lanes::minimum(a, b);
}

template <class T>
constexpr int64_t kRowLanes = kLanes<MathType<T>>;

/// For whole rows of at least one vector.
template <Combine How, class T>
void combine_rows(const IndexedTile& tile) {
  const WholeVector<MathType<T>> last{tile.columns - kRowLanes<T>};
  for (RowPairs rows(tile); rows.next();) {
    const T* values = reinterpret_cast<const T*>(rows.dense());
    T* targets = reinterpret_cast<T*>(rows.indexed());
    // The last vector may overlap the one before, so it is read before that is written.
    const auto tail = combined_lanes<How>(last.load(targets), last.load(values));
    for (WholeVector<MathType<T>> at{0}; at.index < last.index; at.index += kRowLanes<T>) {
      at.store(combined_lanes<How>(at.load(targets), at.load(values)), targets);
    }
    last.store(tail, targets);
  }
}

}  // namespace
}  // namespace tensel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tensel::cpu {
namespace {

template <Combine How, class T>
TENSEL_ALWAYS_INLINE T combined(T a, T b) {
  if constexpr (How == kAdd) return math::scalar::add(a, b);
  if constexpr (How == kMultiply) return math::scalar::mul(a, b);
  // With NaN out of the way, the comparison needs no branch.
  if (math::scalar::ne(b, b)) [[unlikely]]
    return b;
  return How == kMaximum ? std::max(a, b) : std::min(a, b);
}

template <Combine How, class T>
void combine_tile(const IndexedTile& tile) {
  if (tile.has_whole_rows() && tile.columns >= TENSEL_FOR_TARGET(kRowLanes<T>)) {
    return TENSEL_FOR_TARGET(combine_rows<How, T>)(tile);
  }
  const auto visit = [](const char* from, char* to) {
    T& target = *reinterpret_cast<T*>(to);
    target = static_cast<T>(combined<How, MathType<T>>(target, *reinterpret_cast<const T*>(from)));
  };
  // The common cases repay a second loop.
  if constexpr (!is_float16_v<T> && (How == kAdd || sizeof(T) >= 4)) {
    for_each_element<T>(tile, visit);
  } else {
    for_each_strided(tile, visit);
  }
}

}  // namespace

ScatterLoop scatter_loop(Combine combine, ScalarType dtype) {
  if (combine == kAssign) return move_tile<false>;
  if (dtype == kBool) {
    const bool is_or = combine == kAdd || combine == kMaximum;
    return is_or ? combine_tile<kMaximum, uint8_t> : combine_tile<kMinimum, uint8_t>;
  }
  return visit_dtype<kNumericDtypes>(dtype, [&]<class T>() -> ScatterLoop {
    switch (combine) {
      case kAdd: return combine_tile<kAdd, T>;
      case kMultiply: return combine_tile<kMultiply, T>;
      case kMaximum: return combine_tile<kMaximum, T>;
      default: return combine_tile<kMinimum, T>;
    }
  });
}

}  // namespace tensel::cpu
#endif
