// The two-dimensional pieces of an IndexPlan, which gathers and scatters loop over.
#pragma once

#include <optional>

#include "tensel/core/function_ref.h"
#include "tensel/cpu/tiling.h"
#include "tensel/runtime/index_plan.h"

namespace tensel::cpu {

/// Pairs `dense` elements with `indexed` ones, each moved along a dimension by its int64 `index`.
struct IndexedTile {
  Tile dense, indexed, index;
  int64_t columns, rows;
  int64_t width;
  IndexedDim along;

  /// Whether each row has one index, and is contiguous on both sides.
  bool has_whole_rows() const {
    return index.column_stride == 0 && dense.column_stride == width &&
           indexed.column_stride == width;
  }
};

TENSEL_ALWAYS_INLINE int64_t index_at(const char* address) {
  return *reinterpret_cast<const int64_t*>(address);
}

/// Calls `visit(dense, indexed)` with the addresses of each pair, in order.
template <class Visit>
TENSEL_ALWAYS_INLINE void for_each_element(const IndexedTile& tile, const Visit& visit) {
  // Copies, which the writes cannot alias.
  const auto [dense, indexed, index, columns, rows, width, along] = tile;
  for (int64_t r = 0; r < rows; ++r) {
    char* near = dense.data + r * dense.row_stride;
    char* far = indexed.data + r * indexed.row_stride;
    const char* pick = index.data + r * index.row_stride;
    for (int64_t left = columns; left > 0; --left) {
      visit(near, far + along.position(index_at(pick)) * along.stride);
      near += dense.column_stride;
      far += indexed.column_stride;
      pick += index.column_stride;
    }
  }
}

/// The same with the address of each row, for a tile that has whole rows.
template <class Visit>
TENSEL_ALWAYS_INLINE void for_each_row(const IndexedTile& tile, const Visit& visit) {
  constexpr int64_t kRowsAhead = 8;
  constexpr int64_t kLine = 64;
  const auto [dense, indexed, index, columns, rows, width, along] = tile;
  // Within a long row the processor's own prefetcher takes over.
  const int64_t fetched_bytes = columns * width < kLine ? 0 : std::min(columns * width, 4 * kLine);
  for (int64_t r = 0; r < rows; ++r) {
    char* far = indexed.data + r * indexed.row_stride;
    const char* pick = index.data + r * index.row_stride;
    if (fetched_bytes > 0 && r + kRowsAhead < rows) {
      const int64_t ahead = along.position(index_at(pick + kRowsAhead * index.row_stride));
      for (int64_t i = 0; i < fetched_bytes; i += kLine) {
        __builtin_prefetch(far + kRowsAhead * indexed.row_stride + ahead * along.stride + i);
      }
    }
    visit(dense.data + r * dense.row_stride, far + along.position(index_at(pick)) * along.stride);
  }
}

/// The one tile of a small call on contiguous tensors, which needs no plan. `dense` has the indexed
/// shape, and is not empty.
TENSEL_ALWAYS_INLINE std::optional<IndexedTile> single_tile(const TensorImpl& dense,
                                                            const TensorImpl& indexed, int64_t dim,
                                                            const TensorImpl& index, bool wraps) {
  constexpr int64_t kTooFewToPlan = 4096;
  const bool small = dense.numel() <= kTooFewToPlan && indexed.numel() > 0;
  if (!small || !dense.is_contiguous() || !indexed.is_contiguous() || !index.is_contiguous()) {
    return std::nullopt;
  }
  int64_t outer = 1;
  int64_t inner = 1;
  for (int64_t d = 0; d < dim; ++d) outer *= indexed.size(d);
  for (int64_t d = dim + 1; d < indexed.dim(); ++d) inner *= indexed.size(d);
  const int64_t count = index.numel();
  const int64_t width = dense.element_size();
  const IndexedDim along(indexed, dim, wraps);
  if (inner == 1) {
    return IndexedTile{{dense.data(), width, count * width},
                       {indexed.data(), 0, along.size * width},
                       {index.data(), sizeof(int64_t), 0},
                       count,
                       outer,
                       width,
                       along};
  }
  if (outer > 1) return std::nullopt;
  return IndexedTile{{dense.data(), width, inner * width},
                     {indexed.data(), width, 0},
                     {index.data(), 0, sizeof(int64_t)},
                     inner,
                     count,
                     width,
                     along};
}

/// Cuts an arranged plan into tiles, whose order keeps that of repeated indices.
class IndexedTiles {
 public:
  explicit IndexedTiles(const IndexPlan& plan);

  int64_t count() const { return TileWalk::count(plan_, tiling_, DimSet::all(plan_.rank)); }
  int64_t elements_per_tile() const { return tiling_.columns * tiling_.rows; }
  /// Several indices are checked and merged into one, block by block.
  void visit(int64_t first, int64_t last, FunctionRef<void(const IndexedTile&)> body) const;

 private:
  const IndexPlan& plan_;
  Tiling tiling_;
};

/// Throws unless every index is in range for its dimension. If one is empty, none is ever used.
void check_indices(const TensorImpl& indexed, IntList dims, ArrayRef<TensorBase> indices,
                   bool wraps);

}  // namespace tensel::cpu
