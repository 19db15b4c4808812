#include "tensel/cpu/evaluator.h"

#include <cstring>

namespace tensel::cpu {
namespace {

/// Up to this length, repeating a broadcast row in a buffer beats one call for each row.
constexpr int64_t kLongestPackedRow = 512;

template <int64_t Piece>
void copy_ends(char* target, const char* source, int64_t bytes) {
  std::memcpy(target, source, Piece);
  std::memcpy(target + bytes - Piece, source + bytes - Piece, Piece);
}

/// Copies 1 to 64 bytes without a call.
TENSEL_ALWAYS_INLINE void copy_short(char* target, const char* source, int64_t bytes) {
  if (bytes >= 32) return copy_ends<32>(target, source, bytes);
  if (bytes >= 16) return copy_ends<16>(target, source, bytes);
  if (bytes >= 8) return copy_ends<8>(target, source, bytes);
  if (bytes >= 4) return copy_ends<4>(target, source, bytes);
  if (bytes >= 2) return copy_ends<2>(target, source, bytes);
  *target = *source;
}

/// Whether rows that do not follow one another are better packed than run one by one, as they are
/// short or have a last vector that must be staged.
bool packs_rows(const BoundLoop& loop, int64_t columns, bool in_place) {
  const bool is_staged =
      (columns & (loop.loop.lanes - 1)) != 0 && (in_place || columns < loop.loop.lanes);
  return columns < (is_staged ? 8 * kLongRow : kLongRow);
}

/// Whether the loop itself can stream its first result: it writes whole, aligned vectors.
bool can_bypass_cache(const BoundLoop& loop, const Tile& result, int64_t rows) {
  const auto starts = reinterpret_cast<uintptr_t>(result.data) | (rows > 1 ? result.row_stride : 0);
  return !loop.formula.is_mask(0) && !is_float16(loop.dtype) && starts % kAlignment == 0;
}

bool is_same(const TypedTile& a, const TypedTile& b) {
  return a.tile.data == b.tile.data && a.tile.column_stride == b.tile.column_stride &&
         a.tile.row_stride == b.tile.row_stride && a.dtype == b.dtype;
}

}  // namespace

void BoundLoop::run_ragged(const Stream* streams, int64_t columns, int64_t rows) const {
  constexpr int64_t kMostRows = 8;
  if (rows > kMostRows) {
    Stream part[kMaxOperands];
    std::copy_n(streams, operand_count, part);
    for (int64_t left = rows; left > 0; left -= kMostRows) {
      for (int k = 0; k < operand_count; ++k) part[k].data = streams[k].row(rows - left);
      run_ragged(part, columns, std::min(left, kMostRows));
    }
    return;
  }
  const int64_t width = element_size(dtype);
  const auto bytes = [&](int k, int64_t elements) {
    return formula.is_mask(k) ? elements : elements * width;
  };
  // A row's last vector overlaps the one before it or, if it is alone, is padded. Its results wait
  // until the others are done, because they may replace inputs.
  const int64_t whole = columns & -loop.lanes;
  const int64_t start = std::max<int64_t>(columns - loop.lanes, 0);
  alignas(kWidestVector) char staged[kMostRows][kMaxOperands + 1][kWidestVector];
  Stream last[kMaxOperands];
  for (int k = 0; k < operand_count; ++k) {
    const Stream& stream = streams[k];
    const bool is_result = k < formula.result_count;
    if (stream.repeats || (whole > 0 && !is_result)) {
      last[k] = {stream.data + (stream.repeats ? 0 : bytes(k, start)), stream.repeats,
                 stream.row_stride};
      continue;
    }
    last[k] = {staged[0][k], false, sizeof(staged[0])};
    for (int64_t r = 0; !is_result && r < rows; ++r) {
      std::memset(staged[r][k], kOrdinaryByte, kWidestVector);
      copy_short(staged[r][k], stream.row(r), bytes(k, columns));
    }
  }
  loop.run(last, loop.lanes, rows);
  if (whole > 0) loop.run(streams, whole, rows);
  for (int k = 0; k < formula.result_count; ++k) {
    for (int64_t r = 0; r < rows; ++r) {
      copy_short(streams[k].row(r) + bytes(k, start), staged[r][k], bytes(k, columns - start));
    }
  }
}

Evaluator::Evaluator(const BoundLoop& loop, bool streaming, int64_t blocks)
    : loop_(loop),
      streaming_(streaming),
      pitch_(blocks * kBlockBytes + kAlignment),
      buffers_(loop.operand_count * pitch_) {
  for (int k = 0; k < loop.operand_count; ++k) contents_[k].source = nullptr;
}

Evaluator::~Evaluator() {
  if (streaming_) finish_streaming();
}

bool Evaluator::needs_buffer(const BoundLoop& loop, const IterationPlan& plan) {
  const bool has_rows = plan.sizes[1] > 1;
  bool needed = has_rows && packs_rows(loop, plan.sizes[0],
                                       plan.data[0] == plan.data[loop.formula.result_count]);
  bool repeats_a_row = false;
  bool rows_join_up = true;
  for (int k = 0; k < plan.operand_count; ++k) {
    const int64_t stride = plan.strides[k][0];
    const int64_t row_stride = plan.strides[k][1];
    repeats_a_row |= stride != 0 && row_stride == 0;
    rows_join_up &= row_stride == 0 || (stride != 0 && row_stride == stride * plan.sizes[0]);
    const bool repeats = stride == 0 && k >= loop.formula.result_count;
    needed |= plan.dtypes[k] != (repeats ? loop.repeated_dtype_of(k) : loop.dtype_of(k)) ||
              stride > element_size(plan.dtypes[k]);
  }
  return needed || (has_rows && repeats_a_row && rows_join_up && plan.sizes[0] < kLongestPackedRow);
}

Tile Evaluator::load(int operand, const TypedTile& source, ScalarType dtype, int64_t columns,
                     int64_t rows) {
  const TypedTile packed = TypedTile::packed(buffer(operand), dtype, columns);
  Contents& held = contents_[operand];
  if (held.source != source.tile.data || held.columns != columns || held.rows < rows ||
      held.dtype != dtype) {
    convert_tile(packed, source, columns, rows);
    held = {source.tile.data, columns, rows, dtype};
  }
  return packed.tile;
}

void Evaluator::operator()(const TypedTile* operands, int64_t columns, int64_t rows) {
  const int result_count = loop_.formula.result_count;
  const auto joins_up = [&](const TypedTile& operand) {
    return operand.tile.row_stride == 0 || operand.is_packed(columns, rows);
  };
  const bool by_rows =
      rows == 1 || columns >= kLongestPackedRow ||
      (!packs_rows(loop_, columns, operands[0].tile.data == operands[result_count].tile.data) &&
       !std::all_of(operands, operands + loop_.operand_count, joins_up));
  Tile tiles[kMaxOperands];
  bool bypasses = false;
  bool one_run = true;  // Whether the rows follow one another in every operand.
  for (int k = 0; k < loop_.operand_count; ++k) {
    const TypedTile& operand = operands[k];
    const ScalarType dtype = loop_.dtype_of(k);
    const bool in_place = operand.dtype == dtype && (by_rows ? operand.has_packed_rows(columns)
                                                             : operand.is_packed(columns, rows));
    const bool same_rows = operand.tile.row_stride == 0;
    Tile& tile = tiles[k];
    if (k < result_count) {
      const bool streams = streaming_ && k == 0 && operand.is_packed(columns, rows);
      bypasses |= streams && in_place && can_bypass_cache(loop_, operand.tile, rows);
      tile = in_place && (!streams || bypasses) ? operand.tile
                                                : TypedTile::packed(buffer(k), dtype, columns).tile;
      tile.column_stride = element_size(dtype);
    } else if (operand.tile.column_stride == 0 && (by_rows || same_rows)) {
      const ScalarType repeated = loop_.repeated_dtype_of(k);
      tile = operand.dtype == repeated ? operand.tile
                                       : load(k, operand, repeated, 1, same_rows ? 1 : rows);
      tile = {tile.data, 0, same_rows ? 0 : tile.row_stride};
    } else if (k > result_count && is_same(operand, operands[k - 1]) &&
               dtype == loop_.dtype_of(k - 1)) {
      tile = tiles[k - 1];
    } else {
      tile = in_place ? operand.tile : load(k, operand, dtype, columns, rows);
      tile.column_stride = element_size(dtype);
    }
    one_run &= tile.row_stride == tile.column_stride * columns;
  }

  Stream streams[kMaxOperands];
  for (int k = 0; k < loop_.operand_count; ++k) {
    streams[k] = {tiles[k].data, tiles[k].column_stride == 0, tiles[k].row_stride};
  }
  streams[0].bypasses_cache = bypasses;
  one_run ? loop_.run(streams, columns * rows) : loop_.run(streams, columns, rows);

  for (int k = 0; k < result_count; ++k) {
    if (tiles[k].data != buffer(k)) continue;
    const TypedTile& target = operands[k];
    if (streaming_ && target.dtype == loop_.dtype_of(k) && target.is_packed(columns, rows)) {
      stream_bytes(target.tile.data, buffer(k), columns * rows * element_size(target.dtype));
    } else {
      convert_tile(target, {tiles[k], loop_.dtype_of(k)}, columns, rows);
    }
  }
}

}  // namespace tensel::cpu
