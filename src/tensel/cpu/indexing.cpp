// Gathers. Their results are new, so they check each index as they use it.
#include "tensel/ops/kernels/indexing.h"

#include "tensel/cpu/copy.h"
#include "tensel/cpu/indexed_tile.h"
#include "tensel/runtime/parallel.h"

namespace tensel::cpu {
namespace {

/// For rows that are strided in the source: gathers down each column, and transposes in blocks.
void gather_transposed(const IndexedTile& tile) {
  constexpr int64_t kBytes = 4 * kBlockBytes;
  constexpr int64_t kColumns = 16;
  alignas(kAlignment) char block[kBytes];
  const int64_t rows = kBytes / kColumns / tile.width;
  for (int64_t c = 0; c < tile.columns; c += kColumns) {
    for (int64_t r = 0; r < tile.rows; r += rows) {
      IndexedTile part = tile.part(c, kColumns, r, rows);
      const Tile target = part.dense;
      const Tile transposed = {block, part.rows * tile.width, tile.width};
      part.dense = transposed;
      part.swap_axes();
      move_tile<true>(part);
      copy_tile(target, transposed, part.rows, part.columns, tile.width);
    }
  }
}

void gather_tile(const IndexedTile& tile) {
  if (tile.has_whole_rows()) return move_tile<true>(tile);
  if (tile.index.column_stride == 0 && tile.index.row_stride == 0) {
    Tile slice = tile.indexed;
    slice.data += tile.along.position(index_at(tile.index.data)) * tile.along.stride;
    return copy_tile(tile.dense, slice, tile.columns, tile.rows, tile.width);
  }
  if (tile.index.column_stride == 0 && tile.along.stride == tile.width && tile.rows >= kLongRow) {
    return gather_transposed(tile);
  }
  constexpr int64_t kShortRow = 8;
  IndexedTile longest = tile;
  const int64_t fewest_columns = tile.looks_up_in_vectors() ? kShortRow / 2 : kShortRow;
  if (tile.columns < fewest_columns && tile.rows > kShortRow) longest.swap_axes();
  move_tile<true>(longest);
}

/// If rows are strided in the source, puts second the dimension along which the source is packed,
/// so that a tile uses the whole of each cache line that it reads.
void follow_source(IndexPlan& plan) {
  const int64_t* strides = plan.strides[IndexPlan::kIndexed];
  const int64_t width = element_size(plan.dtypes[IndexPlan::kIndexed]);
  if (strides[0] <= width || !plan.indices_are_constant(0)) return;
  for (int64_t d = plan.rank - 1; d > 1; --d) {
    const int64_t stride = plan.indices_are_constant(d) ? strides[d] : plan.along[0].stride;
    if (stride != width || plan.sizes[d] < 8) continue;
    DimVector order = DimSet::all(plan.rank).list();
    std::rotate(&order[1], &order[d], &order[d] + 1);
    return plan.arrange(order);
  }
}

bool has_tiny_tiles(const IndexPlan& plan) {
  return plan.rank > 2 && (plan.sizes[0] < 8 || plan.sizes[0] * plan.sizes[1] < 2 * kLongRow);
}

/// `plan_for` plans the gather from `self`, or from a packed copy of it.
void run_gather(const TensorBase& result, const TensorBase& self,
                FunctionRef<IndexPlan(const TensorImpl&)> plan_for) {
  IndexPlan plan = plan_for(self.impl());
  plan.arrange_for_gather();
  follow_source(plan);
  if (has_tiny_tiles(plan) && !self.is_contiguous() && result.is_contiguous() &&
      self.numel() / 2 <= result.numel()) {
    return run_gather(result, packed(self, self.dtype()), plan_for);
  }
  const IndexedTiles tiles(plan);
  const int64_t cost = plan.indices_are_constant(0) ? 1 : 4;
  parallel_for(0, tiles.count(), grain_for(tiles.elements_per_tile() * cost),
               [&](int64_t first, int64_t last) {
                 tiles.visit(first, last, [](const IndexedTile& tile) { gather_tile(tile); });
               });
}

}  // namespace

void gather_elements(const TensorBase& result, const TensorBase& self, int64_t dim,
                     const TensorBase& index, bool wraps) {
  if (result.numel() == 0) return;
  if (self.numel() == 0) return check_indices(self.impl(), dim, index, wraps);
  if (const auto tile = elements_tile(result.impl(), self.impl(), dim, index.impl(), wraps)) {
    return gather_tile(*tile);
  }
  run_gather(result, self, [&](const TensorImpl& source) {
    return IndexPlan(result.impl(), source, dim, index.impl(), wraps);
  });
}

void gather_slices(const TensorBase& result, const TensorBase& self, IntList dims,
                   ArrayRef<TensorBase> indices, bool subscript) {
  if (result.numel() == 0 || self.numel() == 0) {
    return check_indices(self.impl(), dims, indices, subscript);
  }
  if (dims.size() == 1) {
    const auto tile =
        slices_tile(result.impl(), self.impl(), dims[0], indices[0].impl(), subscript);
    if (tile) return gather_tile(*tile);
  }
  const IndexedShape shape(self.sizes(), dims, indices);
  run_gather(result, self, [&](const TensorImpl& source) {
    return IndexPlan(result.impl(), source, dims, indices, shape, subscript);
  });
}

TensorBase repeated_positions(const TensorBase& repeats) {
  const IntList counts(repeats.const_data_ptr<int64_t>(), static_cast<size_t>(repeats.numel()));
  int64_t total = 0;
  for (const int64_t count : counts) {
    TENSEL_CHECK(count >= 0, "repeats must not be negative, but one is ", count);
    total = checked_add(total, count);
  }
  TensorBase result = allocate({total}, kLong);
  int64_t* out = result.data_ptr<int64_t>();
  const int64_t* end = out + total;
  // A fixed first run spares short counts a mispredicted branch; later ones overwrite the excess.
  constexpr int64_t kRun = 8;
  for (int64_t i = 0; i < counts.ssize(); out += counts[i++]) {
    if (counts[i] <= kRun && end - out >= kRun) {
      std::fill_n(out, kRun, i);
    } else {
      std::fill_n(out, counts[i], i);
    }
  }
  return result;
}

}  // namespace tensel::cpu
