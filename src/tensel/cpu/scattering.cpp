// Scatters. No bad index lets them change their target, and each element of it has one thread.
#include "tensel/ops/kernels/scattering.h"

#include "tensel/cpu/copy.h"
#include "tensel/cpu/scatter_loops.h"
#include "tensel/runtime/parallel.h"

namespace tensel::cpu {
namespace {

/// Applies a loop to tiles, first bringing their values into the form that it is quick for.
class TileScatter {
 public:
  TileScatter(int64_t combine, ScalarType target_dtype, ScalarType values_dtype)
      : loop_(scatter_loop(static_cast<Combine>(combine), target_dtype)),
        target_dtype_(target_dtype),
        values_dtype_(values_dtype) {}

  void operator()(const IndexedTile& tile) const {
    const bool has_target_rows =
        tile.index.column_stride == 0 && tile.indexed.column_stride == tile.width;
    const bool gains_rows =
        has_target_rows && !tile.has_whole_rows() && tile.columns * tile.rows >= 2 * kLongRow;
    gains_rows || values_dtype_ != target_dtype_ ? through_block(tile) : loop_(tile);
  }

 private:
  /// Packs and converts the values. Rows that are all alike are packed once.
  void through_block(const IndexedTile& tile) const {
    alignas(kAlignment) char block[kBlockBytes];
    const int64_t capacity = kBlockBytes / tile.width;
    const int64_t columns = std::min(tile.columns, capacity);
    const bool repeats = tile.dense.row_stride == 0 && columns == tile.columns;
    const int64_t rows = repeats ? tile.rows : capacity / columns;
    for (int64_t r = 0; r < tile.rows; r += rows) {
      for (int64_t c = 0; c < tile.columns; c += columns) {
        IndexedTile part = tile.part(c, columns, r, rows);
        const TypedTile packed = TypedTile::packed(block, target_dtype_, part.columns);
        convert_tile(packed, {part.dense, values_dtype_}, part.columns, repeats ? 1 : part.rows);
        part.dense = {block, tile.width, repeats ? 0 : packed.tile.row_stride};
        loop_(part);
      }
    }
  }

  ScatterLoop loop_;
  ScalarType target_dtype_, values_dtype_;
};

/// The outermost dimension whose positions have separate targets, or -1.
int64_t divisible_dim(const IndexPlan& plan) {
  for (int64_t d = plan.rank - 1; d >= 0; --d) {
    if (plan.strides[IndexPlan::kIndexed][d] != 0) return d;
  }
  return -1;
}

void run_serially(const IndexPlan& plan, const TileScatter& scatter) {
  const IndexedTiles tiles(plan);
  tiles.visit(0, tiles.count(), scatter);
}

void run_scatter(IndexPlan&& plan, const TileScatter& scatter) {
  plan.arrange_for_scatter();
  const int64_t dim = divisible_dim(plan);
  if (dim < 0 || plan.numel() < kGrainSize / 2) return run_serially(plan, scatter);
  // Threads that write within a few cache lines of each other only get in the way.
  constexpr int64_t kLeastBytes = 256;
  const int64_t grain = std::max(grain_for(4 * (plan.numel() / plan.sizes[dim])),
                                 kLeastBytes / plan.strides[IndexPlan::kIndexed][dim]);
  parallel_for(0, plan.sizes[dim], grain, [&](int64_t first, int64_t last) {
    IndexPlan part = plan;
    part.sizes[dim] = last - first;
    for (int k = 0; k < plan.operand_count; ++k) part.data[k] += first * plan.strides[k][dim];
    run_serially(part, scatter);
  });
}

/// 16-bit floats that are hit often are totalled in a float copy.
bool totals_in_float(const TensorBase& self, int64_t combine, int64_t count) {
  return is_float16(self.dtype()) && combine != kAssign && count >= self.numel();
}

/// Calls `scatter(target)`, whose loops check each index as they reach it, so that a bad one leaves
/// `self` as it was. The target is `self` once the indices are checked, or a copy if that is
/// cheaper than reading them twice.
template <class Scatter>
void scatter_safely(const TensorBase& self, IntList dims, ArrayRef<TensorBase> indices, bool wraps,
                    int64_t count, int64_t combine, const Scatter& scatter) {
  const bool widens = totals_in_float(self, combine, count);
  const bool copy_is_cheaper = indices[0].is_contiguous() && indices[0].numel() >= kGrainSize &&
                               indices[0].numel() / 4 >= self.numel();
  if (count == 0 || self.numel() == 0 || (!widens && !copy_is_cheaper)) {
    check_indices(self.impl(), dims, indices, wraps);
    if (count > 0) scatter(self.impl());
    return;
  }
  const TensorBase target = allocate(self.sizes(), widens ? kFloat : self.dtype());
  copy(target, self);
  scatter(target.impl());
  copy(self, target);
}

}  // namespace

void scatter_slices_(const TensorBase& self, IntList dims, ArrayRef<TensorBase> indices,
                     const TensorBase& values, int64_t combine, bool wraps) {
  const IndexedShape shape(self.sizes(), dims, indices);
  const int64_t count = product(shape.sizes);
  scatter_safely(self, dims, indices, wraps, count, combine, [&](const TensorImpl& target) {
    const TileScatter scatter(combine, target.dtype(), values.dtype());
    if (dims.size() == 1) {
      const auto tile = slices_tile(values.impl(), target, dims[0], indices[0].impl(), wraps);
      if (tile) return scatter(*tile);
    }
    run_scatter(IndexPlan(values.impl(), target, dims, indices, shape, wraps), scatter);
  });
}

void scatter_elements_(const TensorBase& self, int64_t dim, const TensorBase& index,
                       const TensorBase& src, int64_t combine, bool is_new) {
  const auto scatter_into = [&](const TensorImpl& target) {
    const TileScatter scatter(combine, target.dtype(), src.dtype());
    if (const auto tile = elements_tile(src.impl(), target, dim, index.impl(), false))
      return scatter(*tile);
    run_scatter(IndexPlan(src.impl(), target, dim, index.impl(), false), scatter);
  };
  if (is_new && index.numel() > 0 && self.numel() > 0 &&
      !totals_in_float(self, combine, index.numel())) {
    return scatter_into(self.impl());
  }
  scatter_safely(self, dim, index, false, index.numel(), combine, scatter_into);
}

}  // namespace tensel::cpu
