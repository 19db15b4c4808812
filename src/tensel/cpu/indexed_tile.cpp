#include "tensel/cpu/indexed_tile.h"

#include "tensel/runtime/parallel.h"

namespace tensel::cpu {
namespace {

constexpr int64_t kTileElements = 8192;
constexpr int64_t kMergedIndices = kBlockBytes / sizeof(int64_t);

/// Sums the element offsets that the current tile's indices stand for into `offsets`, once for each
/// place where they can differ.
Tile merge_indices(const IndexPlan& plan, const Tiling& tiling, const TileWalk& walk,
                   int64_t* offsets) {
  const int64_t columns = plan.indices_are_constant(tiling.column_dim) ? 1 : walk.columns();
  const int64_t rows = plan.indices_are_constant(tiling.row_dim) ? 1 : walk.rows();
  std::fill_n(offsets, columns * rows, 0);
  for (int k = 0; k < plan.index_count(); ++k) {
    const Tile index = walk.tile(IndexPlan::kFirstIndex + k).tile;
    const IndexedDim along = plan.along[k];
    const int64_t step = along.stride / element_size(plan.dtypes[IndexPlan::kIndexed]);
    for (int64_t r = 0; r < rows; ++r) {
      const char* row = index.data + r * index.row_stride;
#pragma GCC unroll 4
      for (int64_t c = 0; c < columns; ++c) {
        const int64_t position = along.position(index_at(row + c * index.column_stride));
        offsets[r * columns + c] += position * step;
      }
    }
  }
  constexpr int64_t kWidth = sizeof(int64_t);
  return {reinterpret_cast<char*>(offsets), columns > 1 ? kWidth : 0,
          rows > 1 ? columns * kWidth : 0};
}

bool has_whole_rows(const IndexPlan& plan) {
  return plan.strides[IndexPlan::kIndexed][0] == element_size(plan.dtypes[IndexPlan::kIndexed]) &&
         plan.indices_are_constant(0);
}

/// When each row touches a few bytes of many indexed cache lines, narrow strips of columns let the
/// following rows find those lines still in the cache.
int64_t strip_columns(const IndexPlan& plan) {
  constexpr int64_t kCachedBytes = 512 << 10;
  const int64_t* strides = plan.strides[IndexPlan::kIndexed];
  const IndexedDim& along = plan.along[0];
  const int64_t width = element_size(plan.dtypes[IndexPlan::kIndexed]);
  if (strides[0] == 0 || strides[1] != 0 || has_whole_rows(plan) || plan.sizes[1] < along.size / 8)
    return INT64_MAX;
  // The rows of a transposed index share cache lines too, which are to stay in the first level.
  const int64_t* index_strides = plan.strides[IndexPlan::kFirstIndex];
  if (index_strides[1] != 0 && index_strides[1] < index_strides[0]) return 16;
  return std::max<int64_t>(kCachedBytes / width / along.size / 16 * 16, 16);
}

void check_run(const char* data, int64_t stride, int64_t count, const IndexedDim& along) {
  if (stride == sizeof(int64_t)) {
    // An index outside the range makes one of the two differences negative.
    const auto* indices = reinterpret_cast<const uint64_t*>(data);
    const auto lowest = static_cast<uint64_t>(along.lowest);
    const auto highest = static_cast<uint64_t>(along.size - 1);
    uint64_t signs = 0;
#pragma omp simd reduction(| : signs)
    for (int64_t i = 0; i < count; ++i) signs |= (indices[i] - lowest) | (highest - indices[i]);
    if (signs >> 63 == 0) return;
  }
  for (int64_t i = 0; i < count; ++i) along.position(index_at(data + i * stride));
}

void check_index(const TensorImpl& index, const IndexedDim& along) {
  constexpr int64_t kWidth = sizeof(int64_t);
  if (index.is_contiguous()) {
    return parallel_for(0, index.numel(), kGrainSize, [&](int64_t first, int64_t last) {
      check_run(index.data() + first * kWidth, kWidth, last - first, along);
    });
  }
  IterationPlan plan(index.sizes(), 1);
  plan.set_tensor(0, index);
  for (int64_t d = 0; d < plan.rank; ++d) {
    if (plan.strides[0][d] == 0) plan.sizes[d] = 1;
  }
  plan.arrange(plan.memory_order());
  const Tiling tiling = {0, 1, plan.sizes[0], plan.sizes[1]};
  const DimSet dims = DimSet::all(plan.rank);
  TileWalk walk(plan, tiling, dims);
  for (int64_t left = TileWalk::count(plan, tiling, dims); left > 0; --left, walk.advance()) {
    const Tile tile = walk.tile(0).tile;
    for (int64_t r = 0; r < tiling.rows; ++r) {
      check_run(tile.data + r * tile.row_stride, tile.column_stride, tiling.columns, along);
    }
  }
}

}  // namespace

IndexedTiles::IndexedTiles(const IndexPlan& plan) : plan_(plan), tiling_{0, 1, 0, 0} {
  const int64_t* sizes = plan.sizes;
  // Two short dimensions would make tiles that are all overhead, so span a longer one. Indices that
  // meet do so only along dimensions where the indexed operand stands still.
  const int64_t width = element_size(plan.dtypes[IndexPlan::kIndexed]);
  const int64_t row_cost = has_whole_rows(plan) ? ceil_div(sizes[0] * width, 16) : sizes[0];
  for (int64_t d = 2; d < plan.rank && row_cost * sizes[tiling_.row_dim] < 2 * kLongRow; ++d) {
    if (plan.strides[IndexPlan::kIndexed][d] != 0 && sizes[d] > sizes[tiling_.row_dim]) {
      tiling_.row_dim = d;
    }
  }
  const bool merges = plan.index_count() > 1;
  const int64_t capacity = merges && !plan.indices_are_constant(0) ? kMergedIndices : kTileElements;
  tiling_.columns = std::min(sizes[0], capacity);
  tiling_.rows = std::min(sizes[tiling_.row_dim], capacity / tiling_.columns);
  if (merges) {
    tiling_.rows = std::min(tiling_.rows, kMergedIndices);
  } else if (const int64_t strip = strip_columns(plan); tiling_.row_dim == 1 && strip < sizes[0]) {
    tiling_.columns = strip;
    tiling_.rows = sizes[1];
  }
}

void IndexedTiles::visit(int64_t first, int64_t last,
                         FunctionRef<void(const IndexedTile&)> body) const {
  int64_t offsets[kMergedIndices];
  TileWalk walk(plan_, tiling_, DimSet::all(plan_.rank), first);
  for (; first < last; ++first, walk.advance()) {
    IndexedTile tile = {walk.tile(IndexPlan::kDense).tile,
                        walk.tile(IndexPlan::kIndexed).tile,
                        walk.tile(IndexPlan::kFirstIndex).tile,
                        walk.columns(),
                        walk.rows(),
                        element_size(plan_.dtypes[IndexPlan::kIndexed]),
                        plan_.along[0]};
    if (plan_.index_count() > 1) {
      tile.index = merge_indices(plan_, tiling_, walk, offsets);
      tile.along.size = INT64_MAX;
      tile.along.stride = tile.width;
    }
    body(tile);
  }
}

void check_indices(const TensorImpl& indexed, IntList dims, ArrayRef<TensorBase> indices,
                   bool wraps) {
  for (const TensorBase& index : indices) {
    if (index.numel() == 0) return;
  }
  for (size_t k = 0; k < dims.size(); ++k) {
    check_index(indices[k].impl(), IndexedDim(indexed, dims[k], wraps));
  }
}

}  // namespace tensel::cpu
