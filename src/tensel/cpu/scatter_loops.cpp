#include "tensel/cpu/scatter_loops.h"

#include "tensel/core/visit_dtype.h"
#include "tensel/cpu/convert.h"
#include "tensel/cpu/move_bytes.h"
#include "tensel/math/scalar_arithmetic.h"
#include "tensel/runtime/highway_targets.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensel/cpu/scatter_loops.cpp"
#include <hwy/foreach_target.h>

#include "tensel/math/arithmetic.h"

HWY_BEFORE_NAMESPACE();
namespace tensel::cpu::HWY_NAMESPACE {
namespace {

namespace lanes = math::HWY_NAMESPACE;

template <Combine How, class V>
HWY_INLINE V combined_lanes(V a, V b) {
  if constexpr (How == kAdd) return lanes::add(a, b);
  if constexpr (How == kMultiply) return lanes::mul(a, b);
  if constexpr (How == kMaximum) return lanes::maximum(a, b);
  if constexpr (How == kMinimum) return lanes::minimum(a, b);
}

/// For whole rows of at least one vector.
template <Combine How, class T>
void combine_rows(const IndexedTile& tile) {
  constexpr int64_t kStep = lanes::kLanes<T>;
  const int64_t last = tile.columns - kStep;
  for (RowPairs rows(tile); rows.next();) {
    const T* values = reinterpret_cast<const T*>(rows.dense());
    T* targets = reinterpret_cast<T*>(rows.indexed());
    // The last vector may overlap the one before, so it is read before that is written.
    const auto tail = combined_lanes<How>(lanes::load(targets + last), lanes::load(values + last));
    for (int64_t c = 0; c < last; c += kStep) {
      lanes::store(combined_lanes<How>(lanes::load(targets + c), lanes::load(values + c)),
                   targets + c);
    }
    lanes::store(tail, targets + last);
  }
}

constexpr int64_t kVectorBytes = lanes::kLanes<uint8_t>;

}  // namespace
}  // namespace tensel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tensel::cpu {
namespace {

void assign_tile(const IndexedTile& tile) {
  if (!tile.has_whole_rows()) {
    return visit_width(tile.width, [&]<class T>() {
      for_each_element<T>(tile,
                          [](const char* from, char* to) { std::memcpy(to, from, sizeof(T)); });
    });
  }
  visit_mover(tile.columns * tile.width, [&](auto move) {
    for (RowPairs rows(tile); rows.next();) move(rows.indexed(), rows.dense());
  });
}

template <Combine How, class T>
TENSEL_ALWAYS_INLINE T combined(T a, T b) {
  if constexpr (How == kAdd) return math::scalar::add(a, b);
  if constexpr (How == kMultiply) return math::scalar::mul(a, b);
  // With NaN out of the way, the comparison needs no branch.
  if (math::scalar::ne(b, b)) [[unlikely]]
    return b;
  return How == kMaximum ? std::max(a, b) : std::min(a, b);
}

/// Applies a float loop to whole rows of 16-bit floats, widening them piece by piece.
void combine_widened_rows(const IndexedTile& tile, ScalarType dtype, ScatterLoop loop) {
  constexpr int64_t kPiece = kBlockBytes / sizeof(float);
  const ConvertLoop widen = convert_loop(kFloat, dtype);
  const ConvertLoop narrow = convert_loop(dtype, kFloat);
  alignas(kAlignment) char values[kBlockBytes];
  alignas(kAlignment) char targets[kBlockBytes];
  int64_t zero = 0;
  IndexedTile piece = {{values, sizeof(float), 0},
                       {targets, sizeof(float), 0},
                       {reinterpret_cast<char*>(&zero), 0, 0},
                       0,
                       1,
                       sizeof(float),
                       tile.along};
  for (RowPairs rows(tile); rows.next();) {
    for (int64_t c = 0; c < tile.columns; c += kPiece) {
      piece.columns = std::min(kPiece, tile.columns - c);
      widen(values, rows.dense() + c * tile.width, piece.columns);
      widen(targets, rows.indexed() + c * tile.width, piece.columns);
      loop(piece);
      narrow(rows.indexed() + c * tile.width, targets, piece.columns);
    }
  }
}

template <Combine How, class T>
void combine_tile(const IndexedTile& tile) {
  if (tile.has_whole_rows()) {
    if constexpr (is_float16_v<T>) {
      if (tile.columns >= 8)
        return combine_widened_rows(tile, dtype_of<T>, combine_tile<How, float>);
    } else if (tile.columns * tile.width >= TENSEL_FOR_TARGET(kVectorBytes)) {
      return TENSEL_FOR_TARGET(combine_rows<How, T>)(tile);
    }
  }
  const auto visit = [](const char* from, char* to) {
    T& target = *reinterpret_cast<T*>(to);
    target = static_cast<T>(combined<How, MathType<T>>(target, *reinterpret_cast<const T*>(from)));
  };
  // Sums are the common case, and repay a second loop.
  if constexpr (How == kAdd && !is_float16_v<T>) {
    for_each_element<T>(tile, visit);
  } else {
    for_each_strided(tile, visit);
  }
}

}  // namespace

ScatterLoop scatter_loop(Combine combine, ScalarType dtype) {
  if (combine == kAssign) return assign_tile;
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
