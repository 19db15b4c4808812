#include "tensel/cpu/drivers.h"
#include "tensel/cpu/evaluator.h"
#include "tensel/cpu/strips.h"
#include "tensel/runtime/parallel.h"
#include "tensel/runtime/plan_layout.h"

namespace tensel::cpu {
namespace {

/// The elements in a tile that no buffer limits: enough to hide the cost of reaching it.
constexpr int64_t kUnbufferedCapacity = 16384;
/// The blocks in a tile of a transposed operand, as memory is slow to give short runs.
constexpr int64_t kSquareBlocks = 4;

/// The bytes that each element of kGrainSize stands for: two floats read and one written.
constexpr int64_t kGrainBytes = 12;

/// The bytes that each position moves or, for `cost` additions in `dtype`, could move meanwhile.
int64_t effort_of(const IterationPlan& plan, int64_t cost, ScalarType dtype) {
  int64_t moved = 0;
  bool is_packed = true;
  for (int k = 0; k < plan.operand_count; ++k) {
    const int64_t width = element_size(plan.dtypes[k]);
    moved += std::min(plan.strides[k][0], 4 * width);
    is_packed &= plan.strides[k][0] <= width;
  }
  // Only the plainest loops run at the speed of the cache.
  const int64_t least =
      is_packed && cost == 1 && plan.sizes[0] >= 4 * kLongRow ? 0 : cost * kGrainBytes;
  return std::max({moved, least, 2 * cost * element_size(math_dtype(dtype))});
}

/// Calls `body(walk, count)` on each thread with its share of the tiles.
template <class Body>
void share_tiles(const IterationPlan& plan, int64_t capacity, int64_t effort, const Body& body) {
  const Tiling tiling = choose_tiling(plan, capacity);
  const DimSet dims = DimSet::all(plan.rank);
  const int64_t count = TileWalk::count(plan, tiling, dims);
  const bool is_light = count == 1 || plan.numel() < 2 * kGrainSize * kGrainBytes / effort;
  const int64_t grain =
      is_light ? count : grain_for(tiling.columns * tiling.rows * effort / kGrainBytes);
  parallel_for(0, count, grain, [&](int64_t first, int64_t last) {
    TileWalk walk(plan, tiling, dims, first);
    body(walk, last - first);
  });
}

template <class Evaluate>
void evaluate_tiles(Evaluate evaluate, const IterationPlan& plan, TileWalk& walk, int64_t count) {
  TypedTile tiles[kMaxOperands];
  for (int k = 0; k < plan.operand_count; ++k) tiles[k] = walk.tile(k);
  for (; count > 0; --count, walk.advance()) {
    for (int k = 0; k < plan.operand_count; ++k) tiles[k].tile.data = walk.data(k);
    evaluate(tiles, walk.columns(), walk.rows());
  }
}

/// Writes the whole cache lines in the middle of each row around the cache. The ends are each at
/// least a line long, as the loop needs a vector.
void stream_rows(const BoundLoop& loop, const TileWalk& walk, Stream* streams) {
  constexpr auto kLine = static_cast<int64_t>(kAlignment);
  const int64_t width = element_size(loop.dtype);
  for (int64_t r = 0; r < walk.rows(); ++r) {
    const auto address = reinterpret_cast<uintptr_t>(walk.data(0) + r * streams[0].row_stride);
    const int64_t head = 2 * kLine - static_cast<int64_t>(address % kLine);
    const int64_t middle = (walk.columns() * width - head - kLine) & -kLine;
    const int64_t ends[] = {0, head / width, (head + middle) / width, walk.columns()};
    for (int part = 0; part < 3; ++part) {
      for (int k = 0; k < loop.operand_count; ++k) {
        const Tile tile = walk.tile(k).tile;
        streams[k].data = tile.data + r * tile.row_stride + ends[part] * tile.column_stride;
      }
      streams[0].bypasses_cache = part == 1;
      loop.run(streams, ends[part + 1] - ends[part]);
    }
  }
  streams[0].bypasses_cache = false;
}

void run_bare_loop(const BoundLoop& loop, TileWalk& walk, int64_t count, bool streaming) {
  Stream streams[kMaxOperands];
  for (int k = 0; k < loop.operand_count; ++k) {
    const Tile tile = walk.tile(k).tile;
    const bool repeats = tile.column_stride == 0 && k >= loop.formula.result_count;
    streams[k] = {nullptr, repeats, tile.row_stride};
  }
  for (; count > 0; --count, walk.advance()) {
    if (streaming && walk.columns() * element_size(loop.dtype) >= kBlockBytes) {
      stream_rows(loop, walk, streams);
      continue;
    }
    for (int k = 0; k < loop.operand_count; ++k) streams[k].data = walk.data(k);
    loop.run(streams, walk.columns(), walk.rows());
  }
  if (streaming) finish_streaming();
}

bool has_squares(const IterationPlan& plan) {
  const int64_t dim = transposed_dim(plan);
  return dim != 0 && plan.sizes[0] >= kLongRow && plan.sizes[dim] >= kLongRow;
}

/// A large target's rows go around the cache if they are whole
/// cache lines, since fetching them first costs more than the rest of the copy.
void run_transposition(const IterationPlan& plan) {
  constexpr int64_t kTileBytes = kSquareBlocks * kBlockBytes;
  constexpr int64_t kStreamingBytes = int64_t{8} << 20;
  const int64_t width = element_size(plan.dtypes[0]);
  auto address_bits = reinterpret_cast<uintptr_t>(plan.data[0]);
  for (int64_t d = 1; d < plan.rank; ++d) address_bits |= plan.strides[0][d];
  const bool streaming = plan.numel() >= kStreamingBytes / width && plan.strides[0][0] == width &&
                         address_bits % kAlignment == 0;
  const int64_t effort = effort_of(plan, 1, kByte);
  share_tiles(plan, kTileBytes / width, effort, [&](TileWalk& walk, int64_t count) {
    const Scratch<char> block(streaming ? kTileBytes : 0);
    for (; count > 0; --count, walk.advance()) {
      const Tile target = walk.tile(0).tile;
      const Tile staged = {block.data(), width, walk.columns() * width};
      copy_tile(streaming ? staged : target, walk.tile(1).tile, walk.columns(), walk.rows(), width);
      for (int64_t r = 0; streaming && r < walk.rows(); ++r) {
        stream_bytes(target.data + r * target.row_stride, staged.data + r * staged.row_stride,
                     staged.row_stride);
      }
    }
    if (streaming) finish_streaming();
  });
}

}  // namespace

void run_formula(const Formula& formula, const IterationPlan& plan, ScalarType dtype) {
  const BoundLoop loop = BoundLoop::for_plan(formula, plan, dtype);
  const int64_t effort = effort_of(plan, formula.cost, loop.dtype);
  const int64_t unbuffered = kUnbufferedCapacity / (formula.cost > 1 ? 8 : 2);
  if (StripEvaluator::suits(plan)) {
    return share_tiles(plan, unbuffered, effort, [&](TileWalk& walk, int64_t count) {
      evaluate_tiles(StripEvaluator(loop, plan), plan, walk, count);
    });
  }
  const bool streaming = should_stream(plan);
  // The evaluator would stream rows that start inside cache lines from a buffer, which is slow.
  const bool splits_lines = plan.sizes[1] > 1 && plan.strides[0][1] % kAlignment != 0;
  if ((!streaming || splits_lines) && suits_bare_loop(loop, plan)) {
    const bool streams = streaming && !formula.is_mask(0) && !is_float16(loop.dtype) &&
                         reinterpret_cast<uintptr_t>(plan.data[0]) % element_size(loop.dtype) == 0;
    return share_tiles(plan, unbuffered, effort, [&](TileWalk& walk, int64_t count) {
      run_bare_loop(loop, walk, count, streams);
    });
  }
  const int64_t blocks = has_squares(plan) ? kSquareBlocks : 1;
  share_tiles(plan, blocks * block_capacity(plan, loop.dtype), effort,
              [&](TileWalk& walk, int64_t count) {
                evaluate_tiles(Evaluator(loop, streaming, blocks), plan, walk, count);
              });
}

void run_copy(const IterationPlan& plan) {
  if (plan.rank == 2 && plan.sizes[0] * plan.sizes[1] <= kBlockBytes / int64_t{sizeof(double)}) {
    const auto whole = [&](int k) {
      return TypedTile{{plan.data[k], plan.strides[k][0], plan.strides[k][1]}, plan.dtypes[k]};
    };
    return convert_tile(whole(0), whole(1), plan.sizes[0], plan.sizes[1]);
  }
  if (plan.sizes[0] < kLongRow / 4 && run_small_copy(plan)) return;
  if (plan.dtypes[0] == plan.dtypes[1] && has_squares(plan)) return run_transposition(plan);
  const ScalarType dtype = plan.dtypes[0];
  const int64_t width = element_size(dtype);
  const bool streaming = should_stream(plan);
  const bool same_dtype = plan.dtypes[1] == dtype;
  const bool plain_rows = same_dtype && !streaming && plan.strides[1][0] <= width;
  const int64_t capacity =
      plain_rows ? kUnbufferedCapacity * 4 / width : block_capacity(plan, dtype);
  const int64_t effort = effort_of(plan, 1, same_dtype ? kByte : dtype);
  share_tiles(plan, capacity, effort, [&](TileWalk& walk, int64_t count) {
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
