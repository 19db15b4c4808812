#include "tensel/cpu/drivers.h"
#include "tensel/cpu/evaluator.h"
#include "tensel/runtime/parallel.h"

namespace tensel::cpu {
namespace {

/// The elements in a tile that no buffer limits: enough to hide the cost of reaching it.
constexpr int64_t kUnbufferedCapacity = 16384;

/// Calls `body(walk, count)` on each thread with its share of the tiles.
template <class Body>
void share_tiles(const IterationPlan& plan, int64_t capacity, const Body& body) {
  const Tiling tiling = choose_tiling(plan, capacity);
  const DimSet dims = DimSet::all(plan.rank);
  const int64_t count = TileWalk::count(plan, tiling, dims);
  const int64_t grain = count == 1 ? 1 : grain_for(tiling.columns * tiling.rows);
  parallel_for(0, count, grain, [&](int64_t first, int64_t last) {
    TileWalk walk(plan, tiling, dims, first);
    body(walk, last - first);
  });
}

}  // namespace

void run_formula(const Formula& formula, const IterationPlan& plan, ScalarType dtype) {
  const BoundLoop loop(formula, dtype, plan.operand_count);
  const bool streaming = should_stream(plan);
  const bool buffered = streaming || Evaluator::needs_buffer(loop, plan);
  const int64_t capacity = buffered ? block_capacity(plan, dtype) : kUnbufferedCapacity;
  share_tiles(plan, capacity, [&](TileWalk& walk, int64_t count) {
    Evaluator evaluate(loop, streaming);
    TypedTile tiles[kMaxOperands];
    for (; count > 0; --count, walk.advance()) {
      for (int k = 0; k < plan.operand_count; ++k) tiles[k] = walk.tile(k);
      evaluate(tiles, walk.columns(), walk.rows());
    }
  });
}

void run_copy(const IterationPlan& plan) {
  const ScalarType dtype = plan.dtypes[0];
  const int64_t width = element_size(dtype);
  const bool streaming = should_stream(plan);
  const bool same_dtype = plan.dtypes[1] == dtype;
  const bool plain_rows = same_dtype && !streaming && plan.strides[1][0] <= width;
  const int64_t capacity =
      plain_rows ? kUnbufferedCapacity * 4 / width : block_capacity(plan, dtype);
  share_tiles(plan, capacity, [&](TileWalk& walk, int64_t count) {
    alignas(kAlignment) char block[kBlockBytes];
    for (; count > 0; --count, walk.advance()) {
      const int64_t columns = walk.columns();
      const int64_t rows = walk.rows();
      const TypedTile target = walk.tile(0);
      const TypedTile source = walk.tile(1);
      if (streaming && target.is_packed(columns, rows)) {
        const bool ready = same_dtype && source.is_packed(columns, rows);
        if (!ready) convert_tile(TypedTile::packed(block, dtype, columns), source, columns, rows);
        stream_bytes(target.tile.data, ready ? source.tile.data : block, columns * rows * width);
      } else {
        convert_tile(target, source, columns, rows);
      }
    }
    if (streaming) finish_streaming();
  });
}

}  // namespace tensel::cpu
