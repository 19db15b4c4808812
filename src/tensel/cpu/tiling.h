// Cuts a plan into two-dimensional tiles, which are what the CPU's inner loops work on.
#pragma once

#include <algorithm>

#include "tensel/cpu/tile_copy.h"
#include "tensel/runtime/iteration_plan.h"

namespace tensel::cpu {

/// The size of a block buffer. A few of them fit the first-level cache together.
inline constexpr int64_t kBlockBytes = 8192;
/// Rows this long repay a call of their own; shorter ones are packed together first.
inline constexpr int64_t kLongRow = 32;

struct TypedTile {
  Tile tile;
  ScalarType dtype;

  /// Packed rows of `columns` elements.
  static TypedTile packed(char* data, ScalarType dtype, int64_t columns) {
    return {{data, element_size(dtype), columns * element_size(dtype)}, dtype};
  }
  bool has_packed_rows(int64_t columns) const {
    return columns == 1 || tile.column_stride == element_size(dtype);
  }
  bool is_packed(int64_t columns, int64_t rows) const {
    return has_packed_rows(columns) &&
           (rows == 1 || tile.row_stride == columns * element_size(dtype));
  }
};

/// Copies and converts.
void convert_tile(const TypedTile& target, const TypedTile& source, int64_t columns, int64_t rows);

/// The two dimensions that tiles span, and their extents.
struct Tiling {
  int64_t column_dim, row_dim;
  int64_t columns, rows;

  int64_t step(int64_t dim) const {
    return dim == column_dim ? columns : dim == row_dim ? rows : 1;
  }
};

/// The elements of the plan's widest dtype, or of `dtype`, that a block buffer holds.
int64_t block_capacity(const IterationPlan& plan, ScalarType dtype);

/// Tiles of at most `capacity` elements for a loop that may visit positions in any order: long
/// rows where there are any, and squares where an operand is transposed.
Tiling choose_tiling(const IterationPlan& plan, int64_t capacity);

/// Whether the plan's first operand is too large to be worth passing through the cache.
bool should_stream(const IterationPlan& plan);

/// Steps through the tiles along some of a plan's dimensions.
class TileWalk {
 public:
  TileWalk(const IterationPlan& plan, const Tiling& tiling, DimSet dims, int64_t first = 0)
      : plan_(plan), tiling_(tiling) {
    for (int k = 0; k < plan.operand_count; ++k) offsets_[k] = 0;
    for (int64_t d = 0; d < plan.rank; ++d) {
      position_[d] = 0;
      if (!dims.contains(d) || plan.sizes[d] <= tiling.step(d)) continue;
      moving_dims_ |= DimSet::only(d).bits;
      if (first == 0) continue;
      const int64_t steps = ceil_div(plan.sizes[d], tiling.step(d));
      move(d, first % steps * tiling.step(d));
      first /= steps;
    }
  }

  static int64_t count(const IterationPlan& plan, const Tiling& tiling, DimSet dims) {
    int64_t count = 1;
    for (int64_t d = 0; d < plan.rank; ++d) {
      if (dims.contains(d) && plan.sizes[d] > tiling.step(d)) {
        count *= ceil_div(plan.sizes[d], tiling.step(d));
      }
    }
    return count;
  }

  /// After the last tile it is back at the first.
  void advance() {
    for (uint64_t dims = moving_dims_; dims != 0; dims &= dims - 1) {
      const int64_t d = __builtin_ctzll(dims);
      if (position_[d] + tiling_.step(d) < plan_.sizes[d]) return move(d, tiling_.step(d));
      move(d, -position_[d]);
    }
  }

  /// The current tile's extent along `dim`.
  int64_t extent(int64_t dim) const {
    return std::min(tiling_.step(dim), plan_.sizes[dim] - position_[dim]);
  }
  int64_t columns() const { return extent(tiling_.column_dim); }
  int64_t rows() const { return extent(tiling_.row_dim); }

  int64_t offset(int operand) const { return offsets_[operand]; }
  char* data(int operand) const { return plan_.data[operand] + offsets_[operand]; }
  TypedTile tile(int operand, int64_t extra_offset = 0) const {
    const int64_t* strides = plan_.strides[operand];
    return {{data(operand) + extra_offset, strides[tiling_.column_dim], strides[tiling_.row_dim]},
            plan_.dtypes[operand]};
  }

 private:
  void move(int64_t dim, int64_t distance) {
    position_[dim] += distance;
    for (int k = 0; k < plan_.operand_count; ++k) offsets_[k] += distance * plan_.strides[k][dim];
  }

  const IterationPlan& plan_;
  Tiling tiling_;
  uint64_t moving_dims_ = 0;  ///< Those with more than one tile.
  int64_t offsets_[kMaxOperands];
  int64_t position_[kMaxRank];
};

}  // namespace tensel::cpu
