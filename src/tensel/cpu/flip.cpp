// A flip is a copy whose source strides may be negative.
#include <algorithm>
#include <bit>

#include "tensel/cpu/flip_items.h"
#include "tensel/cpu/move_bytes.h"
#include "tensel/cpu/tiling.h"
#include "tensel/ops/kernels/rearranging.h"
#include "tensel/runtime/highway_targets.h"
#include "tensel/runtime/parallel.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensel/cpu/flip.cpp"
#include <hwy/foreach_target.h>

#include "tensel/math/lanes.h"

HWY_BEFORE_NAMESPACE();
namespace tensel::cpu::HWY_NAMESPACE {
namespace {

namespace lanes = math::HWY_NAMESPACE;
namespace hn = hwy::HWY_NAMESPACE;

constexpr int64_t kShuffleBytes = 16;

/// Reverses the items within each whole run of `columns` that 16 bytes hold.
class Reversal {
 public:
  Reversal(int64_t item_bytes, int64_t columns, int64_t runs, int64_t skipped) {
    alignas(kShuffleBytes) uint8_t picks[kShuffleBytes] = {};
    uint8_t* next = picks;
    for (int64_t r = 0; r < runs; ++r) {
      for (int64_t c = columns - 1; c >= 0; --c) {
        for (int64_t i = 0; i < item_bytes; ++i) {
          *next++ = static_cast<uint8_t>(skipped + (r * columns + c) * item_bytes + i);
        }
      }
    }
    picks_ = hn::Load(Bytes(), picks);
  }

  /// Reads and writes 16 bytes.
  void operator()(char* to, const char* from) const {
    const auto loaded = hn::LoadU(Bytes(), reinterpret_cast<const uint8_t*>(from));
    hn::StoreU(hn::TableLookupBytes(loaded, picks_), Bytes(), reinterpret_cast<uint8_t*>(to));
  }

 private:
  using Bytes = hn::CappedTag<uint8_t, kShuffleBytes>;
  hn::Vec<Bytes> picks_;
};

void copy_items(const FlippedItems& items, int64_t first_column = 0) {
  if (first_column == 0 && items.columns >= kLongRow && items.bytes <= 8 &&
      std::has_single_bit(static_cast<uint64_t>(items.bytes))) {
    const LineCopy copy = line_copy(items.bytes, items.bytes, items.column_stride);
    for (int64_t r = 0; r < items.rows; ++r) {
      copy(items.out + r * items.row_bytes(), items.bytes,
           const_cast<char*>(items.in) + r * items.row_stride, items.column_stride, items.columns);
    }
    return;
  }
  visit_mover(items.bytes, [&](auto move) {
    const auto [out, in, bytes, columns, column_stride, rows, row_stride] = items;
    for (int64_t r = 0; r < rows; ++r) {
      char* to = out + r * columns * bytes;
      const char* from = in + r * row_stride;
#pragma GCC unroll 4
      for (int64_t c = first_column; c < columns; ++c)
        move(to + c * bytes, from + c * column_stride);
    }
  });
}

/// For adjacent rows that fit a shuffle, such as RGB to BGR.
void reverse_short_rows(FlippedItems items) {
  const int64_t row_bytes = items.row_bytes();
  const int64_t runs = kShuffleBytes / row_bytes;
  const Reversal reverse(items.bytes, items.columns, runs, 0);
  const int64_t step = runs * row_bytes;
  const int64_t steps = (items.rows * row_bytes - kShuffleBytes) / step + 1;
  char* out = items.out;
  const char* in = items.in + items.bytes - row_bytes;
#pragma GCC unroll 4
  for (int64_t i = 0; i < steps; ++i) reverse(out + i * step, in + i * step);
  items.out += steps * step;
  items.in += steps * step;
  items.rows -= steps * runs;
  copy_items(items);
}

void reverse_long_rows(const FlippedItems& items) {
  const int64_t row_bytes = items.row_bytes();
  const int64_t columns = kShuffleBytes / items.bytes;
  const int64_t step = columns * items.bytes;
  const int64_t steps = (row_bytes - kShuffleBytes) / step + 1;
  const Reversal reverse(items.bytes, columns, 1, kShuffleBytes - step);
  for (int64_t r = 0; r < items.rows; ++r) {
    char* out = items.out + r * row_bytes;
    const char* in = items.in + r * items.row_stride + items.bytes - kShuffleBytes;
#pragma GCC unroll 4
    for (int64_t i = 0; i < steps; ++i) reverse(out + i * step, in - i * step);
    // Items that fill a shuffle exactly can end with one that overlaps the one before.
    if (step == kShuffleBytes) reverse(out + row_bytes - step, in - row_bytes + step);
  }
  if (step != kShuffleBytes) copy_items(items, steps * columns);
}

/// For rows of at least one vector of items that are each a T.
template <class T>
void reverse_lanes(const FlippedItems& items) {
  constexpr int64_t kStep = lanes::kLanes<T>;
  const int64_t last = items.columns - kStep;
  for (int64_t r = 0; r < items.rows; ++r) {
    T* out = reinterpret_cast<T*>(items.out + r * items.row_bytes());
    const T* in = reinterpret_cast<const T*>(items.in + r * items.row_stride) - (kStep - 1);
    const auto reverse = [=](int64_t c) HWY_ATTR {
      lanes::store(hn::Reverse(lanes::Tag<T>(), lanes::load(in - c)), out + c);
    };
    for (int64_t c = 0; c < last; c += kStep) reverse(c);
    reverse(last);
  }
}

void flip_items(const FlippedItems& items, int64_t width) {
  constexpr int64_t kTooFewToShuffle = 32;
  if (items.column_stride != -items.bytes || 2 * items.bytes > kShuffleBytes ||
      items.columns * items.rows < kTooFewToShuffle) {
    return copy_items(items);
  }
  if (items.bytes == width && width >= 4 && items.row_bytes() >= lanes::kLanes<uint8_t>) {
    return width == 4 ? reverse_lanes<uint32_t>(items) : reverse_lanes<uint64_t>(items);
  }
  if (items.row_bytes() <= kShuffleBytes && items.row_stride == items.row_bytes())
    return reverse_short_rows(items);
  items.row_bytes() >= kShuffleBytes ? reverse_long_rows(items) : copy_items(items);
}

}  // namespace
}  // namespace tensel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tensel::cpu {

void flip(const TensorBase& result, const TensorBase& self, DimSet dims) {
  IterationPlan plan(self.sizes(), 2);
  plan.set_tensor(0, result.impl());
  plan.set_tensor(1, self.impl());
  const DimVector order = dims_by_stride(result.strides());
  for (int64_t d = 0; d < plan.rank; ++d) {
    if (!dims.contains(d) || plan.sizes[d] == 1) continue;
    plan.data[1] += (plan.sizes[d] - 1) * plan.strides[1][d];
    plan.strides[1][d] = -plan.strides[1][d];
  }
  plan.arrange(order);

  // An innermost dimension that stays in order becomes part of the item, unless it is worth
  // cutting.
  constexpr int64_t kTileBytes = 32768;
  int64_t bytes = self.element_size();
  const bool in_order = plan.strides[1][0] == bytes;
  const bool cuts_items = in_order && plan.sizes[0] * bytes > kTileBytes;
  if (in_order && !cuts_items) {
    bytes *= std::exchange(plan.sizes[0], 1);
    DimVector unchanged;
    for (int64_t d = 0; d < plan.rank; ++d) unchanged.push_back(d);
    plan.arrange(unchanged);
  }
  Tiling tiling = {0, 1, plan.sizes[0], plan.sizes[1]};
  if (tiling.columns * tiling.rows * bytes > kTileBytes) {
    tiling.columns = std::min(tiling.columns, kTileBytes / bytes);
    tiling.rows = std::min(tiling.rows, kTileBytes / (tiling.columns * bytes));
  }

  const DimSet all = DimSet::all(plan.rank);
  const int64_t grain = grain_for(tiling.columns * tiling.rows * bytes / 4);
  parallel_for(0, TileWalk::count(plan, tiling, all), grain, [&](int64_t first, int64_t last) {
    for (TileWalk walk(plan, tiling, all, first); first < last; ++first, walk.advance()) {
      char* out = plan.data[0] + walk.offset(0);
      const char* in = plan.data[1] + walk.offset(1);
      if (cuts_items) {
        move_bytes(out, in, walk.columns() * bytes);
      } else {
        TENSEL_FOR_TARGET(flip_items)
        ({out, in, bytes, walk.columns(), plan.strides[1][0], walk.rows(), plan.strides[1][1]},
         self.element_size());
      }
    }
  });
}

}  // namespace tensel::cpu
#endif
