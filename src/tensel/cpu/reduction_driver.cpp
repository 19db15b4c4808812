// Reductions. A tile spans one kept and one reduced dimension and folds to one partial total per
// kept position. Partial totals are combined as a binary tree whose shape depends on the plan
// alone, so sums are pairwise-accurate and the same on any number of threads.
#include <cstring>
#include <optional>

#include "tensel/cpu/byte_sums.h"
#include "tensel/cpu/drivers.h"
#include "tensel/cpu/evaluator.h"
#include "tensel/runtime/parallel.h"

namespace tensel::cpu {
namespace {

/// Work is split along the reduced dimensions when there are fewer pieces than this without.
constexpr int64_t kEnoughPieces = 64;
/// Few enough that adding them one after another loses little accuracy.
constexpr int64_t kFoldedRows = 16;

/// How elements become partial totals.
struct Reading {
  Fold fold;
  ScalarType dtype;  ///< Of the tiles that `fold` reads.
  bool maps;         ///< Whether the map makes those tiles, as it is not part of `fold`.
};

Reading choose_reading(const DeclaredReduction& reduction, const IterationPlan& plan) {
  const ScalarType total = plan.dtypes[0];
  const bool maps = reduction.direct_fold(total).each_row == nullptr;
  const ScalarType source = maps ? reduction.map->loop_dtype(0, total) : plan.dtypes[1];
  if (reduction.is_sum && total == kLong && (source == kBool || source == kByte)) {
    return {byte_sums(source), source, maps};
  }
  if (maps) return {reduction.cpu(total), total, true};
  const ScalarType dtype = math_dtype(source) == total ? source : total;
  return {reduction.direct_fold(dtype), dtype, false};
}

struct Layout {
  Tiling tiling;
  DimSet kept, reduced;
  bool folds_rows;  ///< Whether columns are the reduced dimension; otherwise rows are.
  bool buffered;
  Reading reading;
  /// If above 1, so many short rows that follow one another are folded as one long row.
  int64_t joined_rows;

  int64_t kept_dim() const { return folds_rows ? tiling.row_dim : tiling.column_dim; }
};

/// The innermost of `dims`, or the longest if that is too short to be worth a tile's overhead.
int64_t tile_dim(const IterationPlan& plan, DimSet dims, int64_t long_enough) {
  const int64_t innermost = __builtin_ctzll(dims.bits);
  int64_t best = innermost;
  for (int64_t d = innermost; plan.sizes[innermost] < long_enough && d < plan.rank; ++d) {
    if (dims.contains(d) && plan.sizes[d] > plan.sizes[best]) best = d;
  }
  return best;
}

/// Sorts the dimensions into kept and reduced, adding one of size 1 if there is none of a kind.
void classify_dims(IterationPlan& plan, Layout& layout) {
  for (int64_t d = 0; d < plan.rank; ++d) {
    if (plan.sizes[d] == 1) continue;
    (plan.strides[0][d] == 0 ? layout.reduced : layout.kept).bits |= DimSet::only(d).bits;
  }
  for (DimSet* kind : {&layout.reduced, &layout.kept}) {
    if (!kind->empty()) continue;
    const int64_t spare = __builtin_ctzll(~(layout.kept.bits | layout.reduced.bits));
    *kind = DimSet::only(spare);
    if (spare < plan.rank) continue;
    plan.sizes[plan.rank++] = 1;
    for (int k = 0; k < plan.operand_count; ++k) plan.strides[k][spare] = 0;
  }
}

Layout choose_layout(IterationPlan& plan, const DeclaredReduction& reduction, ScalarType dtype) {
  Layout layout = {};
  classify_dims(plan, layout);
  int64_t kept = tile_dim(plan, layout.kept, 1);
  int64_t reduced = tile_dim(plan, layout.reduced, 1);
  if (plan.sizes[kept] * plan.sizes[reduced] < 2 * kLongRow) {
    kept = tile_dim(plan, layout.kept, kLongRow);
    reduced = tile_dim(plan, layout.reduced, kLongRow);
  }
  const int64_t kept_size = plan.sizes[kept];
  const int64_t reduced_size = plan.sizes[reduced];
  const Reading& reading = layout.reading = choose_reading(reduction, plan);
  const int64_t width = element_size(reading.dtype);
  const bool is_ready = !reading.maps && plan.dtypes[1] == reading.dtype;
  const int64_t joined = kept_size <= 16 ? 32 : 8;
  if (is_ready && 1 < kept_size && kept_size < 2 * kLongRow && reduced_size >= 4 * joined &&
      plan.strides[1][kept] == width && plan.strides[1][reduced] == kept_size * width) {
    layout.joined_rows = joined;
    layout.tiling = {kept, reduced, kept_size, std::min(reduced_size, 2 * kFoldedRows * joined)};
    return layout;
  }

  // Follow memory unless the inner dimension is so short that transposing the tile is cheaper.
  constexpr int64_t kShort = 12;
  layout.folds_rows = reduced < kept ? reduced_size > kShort || kept_size < kShort
                                     : kept_size < kShort / 2 && reduced_size > kShort;
  const int64_t column_dim = layout.folds_rows ? reduced : kept;
  const int64_t row_dim = layout.folds_rows ? kept : reduced;

  layout.buffered = !is_ready || plan.strides[1][column_dim] != width;
  const bool whole_rows = layout.folds_rows && !layout.buffered;
  const int64_t capacity = whole_rows ? 8 * kBlockBytes / width : block_capacity(plan, dtype);
  const int64_t row_count = plan.sizes[row_dim];
  int64_t least_rows = layout.buffered ? std::min(row_count, kFoldedRows) : 1;
  if (layout.folds_rows && plan.strides[1][column_dim] <= plan.strides[1][row_dim]) least_rows = 1;
  const int64_t columns = std::min(plan.sizes[column_dim], capacity / least_rows / 64 * 64);
  int64_t rows = capacity / columns;
  if (!layout.buffered && !whole_rows) rows = std::max(rows, kFoldedRows * (width == 1 ? 4 : 1));
  if (!layout.folds_rows) rows = std::min(rows, 4 * kFoldedRows);
  layout.tiling = {column_dim, row_dim, columns, std::min(rows, row_count)};
  return layout;
}

/// Combines rows of partial totals like a binary counter: equal-sized subtrees merge at once.
class Cascade {
 public:
  Cascade(const Fold& fold, int64_t row_bytes, int64_t most_rows)
      : fold_(fold), row_bytes_(row_bytes), rows_(row_bytes * (65 - __builtin_clzll(most_rows))) {}

  char* next_row() const { return rows_.data() + depth_ * row_bytes_; }
  /// Takes in the row at next_row().
  void push(int64_t columns) {
    ++depth_;
    merge(1 + __builtin_ctzll(++pushed_), columns);
  }
  /// The total of all rows. The cascade is then empty.
  char* finish(int64_t columns) {
    merge(depth_, columns);
    depth_ = pushed_ = 0;
    return rows_.data();
  }

 private:
  void merge(int64_t count, int64_t columns) {
    if (count < 2) return;
    depth_ -= count;
    fold_.each_column(next_row(), next_row(), row_bytes_, columns, count);
    ++depth_;
  }

  const Fold& fold_;
  int64_t row_bytes_;
  Scratch<char> rows_;
  int64_t depth_ = 0;
  int64_t pushed_ = 0;
};

void write_totals(const IterationPlan& plan, const Layout& layout, const TileWalk& kept,
                  char* totals) {
  const int64_t width = element_size(plan.dtypes[0]);
  const Tile target = {kept.data(0), plan.strides[0][layout.kept_dim()], 0};
  copy_tile(target, {totals, width, 0}, kept.extent(layout.kept_dim()), 1, width);
}

/// One thread's state.
class Reducer {
 public:
  Reducer(const IterationPlan& plan, const Layout& layout, const Fold& fold, const BoundLoop* map,
          int64_t most_tiles)
      : plan_(plan),
        layout_(layout),
        fold_(fold),
        cascade_(fold, layout.tiling.step(layout.kept_dim()) * element_size(plan.dtypes[0]),
                 most_tiles) {
    if (map != nullptr) evaluator_.emplace(*map);
  }

  /// The totals over `count` reduced tiles from `first`, for the kept tile that `kept` is at.
  char* reduce(const TileWalk& kept, int64_t first, int64_t count) {
    const int64_t totals = kept.extent(layout_.kept_dim());
    TileWalk reduced(plan_, layout_.tiling, layout_.reduced, first);
    for (; count > 0; --count, reduced.advance()) {
      fold(cascade_.next_row(), kept, reduced);
      cascade_.push(totals);
    }
    return cascade_.finish(totals);
  }

  /// Writes the totals of `count` kept tiles that each have one reduced tile.
  void reduce_singly(TileWalk& kept, int64_t count) {
    const TileWalk reduced(plan_, layout_.tiling, layout_.reduced);
    const bool is_packed = plan_.strides[0][layout_.kept_dim()] == element_size(plan_.dtypes[0]);
    for (; count > 0; --count, kept.advance()) {
      fold(is_packed ? kept.data(0) : cascade_.next_row(), kept, reduced);
      if (!is_packed) write_totals(plan_, layout_, kept, cascade_.next_row());
    }
  }

 private:
  void fold(char* totals, const TileWalk& kept, const TileWalk& reduced) {
    const int64_t columns = (layout_.folds_rows ? reduced : kept).columns();
    const int64_t rows = (layout_.folds_rows ? kept : reduced).rows();
    const Tile tile = read(kept, reduced, columns, rows);
    const Fold& first = layout_.reading.fold;
    const int64_t joined = layout_.joined_rows;
    if (joined <= 1) {
      const auto loop = layout_.folds_rows ? first.each_row : first.each_column;
      return loop(totals, tile.data, tile.row_stride, columns, rows);
    }
    const int64_t row_bytes = columns * element_size(plan_.dtypes[0]);
    const int64_t left_over = rows % joined;
    first.each_column(block_, tile.data, joined * tile.row_stride, joined * columns, rows / joined);
    first.each_column(block_ + joined * row_bytes, tile.data + (rows - left_over) * tile.row_stride,
                      tile.row_stride, columns, left_over);
    fold_.each_column(totals, block_, row_bytes, columns, joined + 1);
  }

  Tile read(const TileWalk& kept, const TileWalk& reduced, int64_t columns, int64_t rows) {
    if (!layout_.buffered) return reduced.tile(1, kept.offset(1)).tile;
    TypedTile tiles[kMaxOperands];
    tiles[0] = TypedTile::packed(block_, layout_.reading.dtype, columns);
    for (int k = 1; k < plan_.operand_count; ++k) tiles[k] = reduced.tile(k, kept.offset(k));
    if (evaluator_) {
      (*evaluator_)(tiles, columns, rows);
    } else {
      convert_tile(tiles[0], tiles[1], columns, rows);
    }
    return tiles[0].tile;
  }

  const IterationPlan& plan_;
  const Layout& layout_;
  const Fold& fold_;
  Cascade cascade_;
  std::optional<Evaluator> evaluator_;
  alignas(kAlignment) char block_[kBlockBytes];
};

}  // namespace

void run_reduction(const DeclaredReduction& reduction, IterationPlan& plan, ScalarType dtype) {
  const Layout layout = choose_layout(plan, reduction, dtype);
  const Tiling& tiling = layout.tiling;
  const Fold fold = reduction.cpu(plan.dtypes[0]);
  std::optional<BoundLoop> bound_map;
  if (layout.reading.maps) bound_map.emplace(*reduction.map, dtype, plan.operand_count);
  const BoundLoop* map = bound_map ? &*bound_map : nullptr;

  const int64_t kept_tiles = TileWalk::count(plan, tiling, layout.kept);
  const int64_t reduced_tiles = TileWalk::count(plan, tiling, layout.reduced);
  const int64_t tile_elements = tiling.columns * tiling.rows;
  const int64_t group_tiles =
      std::max({ceil_div(reduced_tiles, ceil_div(kEnoughPieces, kept_tiles)),
                grain_for(tile_elements), int64_t{4}});
  const int64_t groups = ceil_div(reduced_tiles, group_tiles);

  if (groups == 1) {
    parallel_for(0, kept_tiles, grain_for(reduced_tiles * tile_elements),
                 [&](int64_t first, int64_t last) {
                   Reducer reducer(plan, layout, fold, map, reduced_tiles);
                   TileWalk kept(plan, tiling, layout.kept, first);
                   if (reduced_tiles == 1) return reducer.reduce_singly(kept, last - first);
                   for (; first < last; ++first, kept.advance()) {
                     write_totals(plan, layout, kept, reducer.reduce(kept, 0, reduced_tiles));
                   }
                 });
    return;
  }

  const int64_t width = element_size(plan.dtypes[0]);
  const int64_t row_bytes = tiling.step(layout.kept_dim()) * width;
  const Scratch<char> partials(kept_tiles * groups * row_bytes);
  parallel_for(0, kept_tiles * groups, 1, [&](int64_t first, int64_t last) {
    Reducer reducer(plan, layout, fold, map, group_tiles);
    for (int64_t piece = first; piece < last; ++piece) {
      const TileWalk kept(plan, tiling, layout.kept, piece % kept_tiles);
      const int64_t start = piece / kept_tiles * group_tiles;
      const char* totals =
          reducer.reduce(kept, start, std::min(group_tiles, reduced_tiles - start));
      std::memcpy(&partials[piece * row_bytes], totals, kept.extent(layout.kept_dim()) * width);
    }
  });
  Cascade cascade(fold, row_bytes, groups);
  TileWalk kept(plan, tiling, layout.kept);
  for (int64_t tile = 0; tile < kept_tiles; ++tile, kept.advance()) {
    const int64_t count = kept.extent(layout.kept_dim());
    for (int64_t group = 0; group < groups; ++group) {
      std::memcpy(cascade.next_row(), &partials[(group * kept_tiles + tile) * row_bytes],
                  count * width);
      cascade.push(count);
    }
    write_totals(plan, layout, kept, cascade.finish(count));
  }
}

}  // namespace tensel::cpu
