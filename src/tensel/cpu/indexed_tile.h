// The two-dimensional pieces of an IndexPlan, which gathers and scatters loop over.
#pragma once

#include <optional>

#include "tensel/core/function_ref.h"
#include "tensel/core/visit_dtype.h"
#include "tensel/cpu/move_bytes.h"
#include "tensel/cpu/tiling.h"
#include "tensel/runtime/index_plan.h"

namespace tensel::cpu {

/// Pairs `dense` elements with `indexed` ones, each moved along a dimension by its int64 `index`.
struct IndexedTile {
  Tile dense, indexed, index;
  int64_t columns, rows;
  int64_t width;  ///< Of the indexed elements.
  IndexedDim along;

  /// Whether each row has one index, and is contiguous on both sides.
  bool has_whole_rows() const {
    return index.column_stride == 0 && dense.column_stride == width &&
           indexed.column_stride == width;
  }

  /// Whether each row has one index, and repays a call of its own.
  bool has_long_slices() const { return index.column_stride == 0 && columns >= kLongRow; }

  /// Whether each row looks up packed indices in a packed vector, and is itself packed.
  bool looks_up_in_vectors() const {
    return dense.column_stride == width && along.stride == width && indexed.column_stride == 0 &&
           index.column_stride == sizeof(int64_t);
  }

  /// At most so many columns and rows, from the given ones.
  IndexedTile part(int64_t column, int64_t most_columns, int64_t row, int64_t most_rows) const {
    IndexedTile part = *this;
    for (Tile* side : {&part.dense, &part.indexed, &part.index}) {
      side->data += column * side->column_stride + row * side->row_stride;
    }
    part.columns = std::min(most_columns, columns - column);
    part.rows = std::min(most_rows, rows - row);
    return part;
  }

  void swap_axes() {
    for (Tile* side : {&dense, &indexed, &index}) std::swap(side->column_stride, side->row_stride);
    std::swap(columns, rows);
  }
};

TENSEL_ALWAYS_INLINE int64_t index_at(const char* address) {
  return *reinterpret_cast<const int64_t*>(address);
}

/// Calls `visit(dense, indexed)` with the addresses of each pair, in order.
template <class Visit>
TENSEL_ALWAYS_INLINE void for_each_strided(const IndexedTile& tile, const Visit& visit) {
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

/// The same, with a tighter loop for rows that look up in vectors of T.
template <class T, class Visit>
TENSEL_ALWAYS_INLINE void for_each_element(const IndexedTile& tile, const Visit& visit) {
  constexpr int64_t kWidth = sizeof(T);
  constexpr int64_t kUnrolled = 8;
  if (!tile.looks_up_in_vectors()) return for_each_strided(tile, visit);
  const auto [dense, indexed, index, columns, rows, width, along] = tile;
  for (int64_t r = 0; r < rows; ++r) {
    char* near = dense.data + r * dense.row_stride;
    char* far = indexed.data + r * indexed.row_stride;
    const auto* picks = reinterpret_cast<const int64_t*>(index.data + r * index.row_stride);
    const auto visit_next = [&, &dim = along](int64_t i) {
      visit(near + i * kWidth, far + dim.position(picks[i]) * kWidth);
    };
    int64_t left = columns;
    // The next row's vector is looked up in no order that the processor could foresee.
    for (const char* next = far + indexed.row_stride; left >= kUnrolled; left -= kUnrolled) {
      __builtin_prefetch(next);
#pragma GCC unroll 8
      for (int64_t i = 0; i < kUnrolled; ++i) visit_next(i);
      next += kUnrolled * kWidth;
      near += kUnrolled * kWidth;
      picks += kUnrolled;
    }
#pragma GCC unroll 8
    for (int64_t i = 0; i < kUnrolled - 1; ++i) {
      if (i == left) break;
      visit_next(i);
    }
  }
}

/// Steps through the pairs of rows of a tile that has one index per row, fetching ahead.
class RowPairs {
 public:
  TENSEL_ALWAYS_INLINE explicit RowPairs(const IndexedTile& tile)
      : tile_(tile),
        fetched_bytes_(std::min(tile.columns * tile.width, kMostFetched) / kLine * kLine) {}

  /// Moves to the next pair, at first to the first, if there is one.
  TENSEL_ALWAYS_INLINE bool next() {
    if (++row_ == tile_.rows) return false;
    if (fetched_bytes_ > 0 && row_ + kRowsAhead < tile_.rows) {
      const char* ahead = indexed_row(row_ + kRowsAhead);
      for (int64_t i = 0; i < fetched_bytes_; i += kLine) __builtin_prefetch(ahead + i);
    }
    return true;
  }
  TENSEL_ALWAYS_INLINE char* dense() const {
    return tile_.dense.data + row_ * tile_.dense.row_stride;
  }
  TENSEL_ALWAYS_INLINE char* indexed() const { return indexed_row(row_); }

 private:
  static constexpr int64_t kLine = 64;
  static constexpr int64_t kRowsAhead = 8;
  /// Within a longer row the processor's own prefetcher takes over.
  static constexpr int64_t kMostFetched = 4 * kLine;

  TENSEL_ALWAYS_INLINE char* indexed_row(int64_t row) const {
    const int64_t position =
        tile_.along.position(index_at(tile_.index.data + row * tile_.index.row_stride));
    return tile_.indexed.data + row * tile_.indexed.row_stride + position * tile_.along.stride;
  }

  IndexedTile tile_;  // A copy, which the writes cannot alias.
  int64_t fetched_bytes_;
  int64_t row_ = -1;
};

/// Copies each indexed element to its dense one if `Gathers`, and otherwise the other way.
template <bool Gathers>
void move_tile(const IndexedTile& tile) {
  const auto in_direction = [](auto dense, auto indexed, const auto& move) {
    Gathers ? move(dense, indexed) : move(indexed, dense);
  };
  if (tile.has_whole_rows()) {
    visit_mover(tile.columns * tile.width, [&](auto move) {
      for (RowPairs rows(tile); rows.next();) in_direction(rows.dense(), rows.indexed(), move);
    });
  } else if (tile.has_long_slices()) {
    for (RowPairs rows(tile); rows.next();) {
      in_direction(Tile{rows.dense(), tile.dense.column_stride, 0},
                   Tile{rows.indexed(), tile.indexed.column_stride, 0},
                   [&](Tile to, Tile from) { copy_tile(to, from, tile.columns, 1, tile.width); });
    }
  } else {
    visit_width(tile.width, [&]<class T>() {
      for_each_element<T>(tile, [](char* dense, char* indexed) {
        std::memcpy(Gathers ? dense : indexed, Gathers ? indexed : dense, sizeof(T));
      });
    });
  }
}

/// A call of at most so many elements needs no plan if it makes one tile.
inline constexpr int64_t kTooFewToPlan = 4096;

/// That tile, for one index of one dimension of contiguous tensors. Nothing is empty.
TENSEL_ALWAYS_INLINE std::optional<IndexedTile> slices_tile(const TensorImpl& dense,
                                                            const TensorImpl& indexed, int64_t dim,
                                                            const TensorImpl& index, bool wraps) {
  if (!dense.is_contiguous() || !indexed.is_contiguous() || !index.is_contiguous())
    return std::nullopt;
  int64_t outer = 1;
  int64_t inner = 1;
  for (int64_t d = 0; d < dim; ++d) outer *= indexed.size(d);
  for (int64_t d = dim + 1; d < indexed.dim(); ++d) inner *= indexed.size(d);
  const int64_t count = index.numel();
  const int64_t total = outer * count * inner;
  const bool broadcasts = dense.numel() != total;
  if (total > kTooFewToPlan || (outer > 1 && inner > 1) || (broadcasts && dense.numel() > 1)) {
    return std::nullopt;
  }
  const int64_t step = broadcasts ? 0 : dense.element_size();
  const int64_t width = indexed.element_size();
  const IndexedDim along(indexed, dim, wraps);
  if (inner == 1) {
    return IndexedTile{{dense.data(), step, count * step},
                       {indexed.data(), 0, along.size * width},
                       {index.data(), sizeof(int64_t), 0},
                       count,
                       outer,
                       width,
                       along};
  }
  return IndexedTile{{dense.data(), step, inner * step},
                     {indexed.data(), width, 0},
                     {index.data(), 0, sizeof(int64_t)},
                     inner,
                     count,
                     width,
                     along};
}

/// That tile, for an index of at most two dimensions that has an entry for each element.
TENSEL_ALWAYS_INLINE std::optional<IndexedTile> elements_tile(const TensorImpl& dense,
                                                              const TensorImpl& indexed,
                                                              int64_t dim, const TensorImpl& index,
                                                              bool wraps) {
  const int64_t last = index.dim() - 1;
  if (last > 1 || index.numel() > kTooFewToPlan) return std::nullopt;
  const auto tile_of = [&](const TensorImpl& tensor, int64_t still_dim) {
    const auto stride = [&](int64_t d) {
      const bool moves = 0 <= d && d < tensor.dim() && d != still_dim && index.size(d) > 1;
      return moves ? tensor.stride(d) * tensor.element_size() : 0;
    };
    return Tile{tensor.data(), stride(last), stride(last - 1)};
  };
  return IndexedTile{tile_of(dense, -1),
                     tile_of(indexed, dim),
                     tile_of(index, -1),
                     index.size(last),
                     last == 0 ? 1 : index.size(0),
                     indexed.element_size(),
                     IndexedDim(indexed, dim, wraps)};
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
