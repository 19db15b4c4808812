#include "tensel/cpu/tiling.h"

#include <utility>

#include "tensel/cpu/convert.h"
#include "tensel/runtime/plan_layout.h"

namespace tensel::cpu {
namespace {

/// A usual last-level cache.
constexpr int64_t kCacheBytes = int64_t{32} << 20;

}  // namespace

void convert_tile(const TypedTile& target, const TypedTile& source, int64_t columns, int64_t rows) {
  if (target.dtype == source.dtype) {
    return copy_tile(target.tile, source.tile, columns, rows, element_size(source.dtype));
  }
  if (columns * rows * std::max(element_size(target.dtype), element_size(source.dtype)) >
      kBlockBytes) {
    // The halves of the longer side, so that a transposed tile keeps whole cache lines.
    const auto stride = rows > columns ? &Tile::row_stride : &Tile::column_stride;
    int64_t& side = rows > columns ? rows : columns;
    const int64_t length = std::exchange(side, side / 2);
    const auto rest = [&, skipped = side](TypedTile whole) {
      whole.tile.data += skipped * whole.tile.*stride;
      return whole;
    };
    convert_tile(target, source, columns, rows);
    side = length - side;
    return convert_tile(rest(target), rest(source), columns, rows);
  }
  alignas(kAlignment) char before[kBlockBytes];
  alignas(kAlignment) char after[kBlockBytes];
  const auto usable = [&](const TypedTile& side) {
    return columns >= kLongRow ? side.has_packed_rows(columns) : side.is_packed(columns, rows);
  };
  const TypedTile from = usable(source) ? source : TypedTile::packed(before, source.dtype, columns);
  const TypedTile to = usable(target) ? target : TypedTile::packed(after, target.dtype, columns);

  if (from.tile.data == before) convert_tile(from, source, columns, rows);
  const ConvertLoop convert = convert_loop(to.dtype, from.dtype);
  if (from.is_packed(columns, rows) && to.is_packed(columns, rows)) {
    convert(to.tile.data, from.tile.data, columns * rows);
  } else {
    for (int64_t r = 0; r < rows; ++r) {
      convert(to.tile.data + r * to.tile.row_stride, from.tile.data + r * from.tile.row_stride,
              columns);
    }
  }
  if (to.tile.data == after) convert_tile(target, to, columns, rows);
}

int64_t block_capacity(const IterationPlan& plan, ScalarType dtype) {
  int64_t width = element_size(math_dtype(dtype));
  for (int k = 0; k < plan.operand_count; ++k)
    width = std::max(width, element_size(plan.dtypes[k]));
  return kBlockBytes >> __builtin_ctzll(width);
}

Tiling choose_tiling(const IterationPlan& plan, int64_t capacity) {
  const int64_t* sizes = plan.sizes;
  if (plan.rank == 2 && sizes[0] * sizes[1] <= capacity) return {0, 1, sizes[0], sizes[1]};

  const int64_t transposed = transposed_dim(plan);
  Tiling tiling = {0, transposed != 0 ? transposed : 1, 0, 0};
  // Two short dimensions would make tiles that are all overhead. So span a longer one: the
  // innermost that will do, as the others' rows lie far apart.
  if (sizes[0] * sizes[tiling.row_dim] < 2 * kLongRow) {
    for (int64_t d = 1; d < plan.rank && sizes[0] * sizes[tiling.row_dim] < 4 * kLongRow; ++d) {
      if (sizes[d] > sizes[tiling.row_dim]) tiling.row_dim = d;
    }
  }
  constexpr int64_t kTransposedRows = 32;
  const int64_t least_rows = transposed != 0 ? std::min(sizes[tiling.row_dim], kTransposedRows) : 1;
  // Whole vectors, unless the row ends first.
  tiling.columns = std::min(sizes[0], std::max(capacity / least_rows / 64 * 64, kLongRow));
  tiling.rows = std::min(sizes[tiling.row_dim], capacity / tiling.columns);
  if (tiling.rows < sizes[tiling.row_dim] && tiling.rows > 64) tiling.rows &= ~int64_t{63};
  return tiling;
}

bool should_stream(const IterationPlan& plan) {
  const int64_t width = element_size(plan.dtypes[0]);
  if (plan.numel() < kCacheBytes / 2 / width || plan.strides[0][0] != width) return false;
  // A result that fits in the cache beside its inputs is written faster there.
  int64_t bytes = 0;
  for (int k = 0; k < plan.operand_count; ++k) {
    int64_t distinct = element_size(plan.dtypes[k]);
    for (int64_t d = 0; d < plan.rank; ++d) distinct *= plan.strides[k][d] != 0 ? plan.sizes[d] : 1;
    bytes += std::min(distinct, kCacheBytes);
  }
  if (bytes < kCacheBytes) return false;
  // In place, the lines are in the cache already.
  return std::count(plan.data, plan.data + plan.operand_count, plan.data[0]) == 1;
}

}  // namespace tensel::cpu
