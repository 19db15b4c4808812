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

bool is_same(const TypedTile& a, const TypedTile& b) {
  return a.tile.data == b.tile.data && a.tile.column_stride == b.tile.column_stride &&
         a.tile.row_stride == b.tile.row_stride && a.dtype == b.dtype;
}

}  // namespace

void BoundLoop::run_ragged(const Stream* streams, int64_t count) const {
  const int64_t width = element_size(dtype);
  const auto bytes = [&](int k, int64_t elements) {
    return formula.is_mask(k) ? elements : elements * width;
  };
  // The last vector overlaps the one before it or, if it is alone, is padded. Its results wait
  // until the others are done, because they may replace inputs.
  const int64_t whole = count & -loop.lanes;
  const int64_t start = std::max<int64_t>(count - loop.lanes, 0);
  alignas(kWidestVector) char staged[kMaxOperands][kWidestVector];
  Stream last[kMaxOperands];
  for (int k = 0; k < operand_count; ++k) {
    const bool is_result = k < formula.result_count;
    if (streams[k].repeats || (whole > 0 && !is_result)) {
      last[k] = {streams[k].data + (streams[k].repeats ? 0 : bytes(k, start)), streams[k].repeats};
      continue;
    }
    last[k] = {staged[k], false};
    if (is_result) continue;
    std::memset(staged[k], kOrdinaryByte, kWidestVector);
    copy_short(staged[k], streams[k].data, bytes(k, count));
  }
  loop.run(last, loop.lanes);
  if (whole > 0) loop.run(streams, whole);
  for (int k = 0; k < formula.result_count; ++k) {
    copy_short(streams[k].data + bytes(k, start), staged[k], bytes(k, count - start));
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
  bool needed = has_rows && plan.sizes[0] < kLongRow;
  for (int k = 0; k < plan.operand_count; ++k) {
    const int64_t stride = plan.strides[k][0];
    needed |=
        has_rows && plan.sizes[0] < kLongestPackedRow && stride != 0 && plan.strides[k][1] == 0;
    const bool repeats = stride == 0 && k >= loop.formula.result_count;
    needed |= plan.dtypes[k] != (repeats ? loop.repeated_dtype_of(k) : loop.dtype_of(k)) ||
              stride > element_size(plan.dtypes[k]);
  }
  return needed;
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
      (columns >= kLongRow && !std::all_of(operands, operands + loop_.operand_count, joins_up));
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
      // The loop itself can stream whole vectors, if every run starts on a cache line.
      bypasses |= streams && in_place && element_size(dtype) == element_size(loop_.dtype) &&
                  !is_float16(dtype) &&
                  (reinterpret_cast<uintptr_t>(operand.tile.data) |
                   (rows > 1 ? operand.tile.row_stride : 0)) %
                          kAlignment ==
                      0;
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

  for (int64_t r = 0; r < (one_run ? 1 : rows); ++r) {
    Stream streams[kMaxOperands];
    for (int k = 0; k < loop_.operand_count; ++k) {
      streams[k] = {tiles[k].data + r * tiles[k].row_stride, tiles[k].column_stride == 0};
    }
    streams[0].bypasses_cache = bypasses;
    loop_.run(streams, one_run ? columns * rows : columns);
  }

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
