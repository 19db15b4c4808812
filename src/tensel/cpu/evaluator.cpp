#include "tensel/cpu/evaluator.h"

#include <cstring>
#include <utility>

namespace tensel::cpu {
namespace {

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

/// Whether rows that do not follow one another are better packed than run one by one.
bool are_short(const BoundLoop& loop, int64_t columns) {
  return columns < std::max(loop.operand_count > 3 ? 2 * kLongRow : kLongRow / 2, loop.loop.lanes);
}

/// Whether rows are so long that repeating a broadcast one in a buffer gains nothing.
bool are_long(const BoundLoop& loop, int64_t columns) { return columns >= 8 * loop.loop.lanes; }

/// Whether the loop itself can stream its first result: it writes whole, aligned vectors.
bool can_bypass_cache(const BoundLoop& loop, const char* packed_rows, int64_t columns) {
  const auto ends = reinterpret_cast<uintptr_t>(packed_rows) | (columns * element_size(loop.dtype));
  return !loop.formula.is_mask(0) && !is_float16(loop.dtype) && ends % kAlignment == 0;
}

bool have_one_layout(const TypedTile& a, const TypedTile& b) {
  return a.tile.column_stride == b.tile.column_stride && a.tile.row_stride == b.tile.row_stride &&
         a.dtype == b.dtype;
}

}  // namespace

void BoundLoop::run_padded(const Stream* streams, int64_t columns, int64_t rows) const {
  const int64_t row_bytes = columns * element_size(dtype);
  const auto bytes = [&](int k) { return formula.is_mask(k) ? columns : row_bytes; };
  alignas(kWidestVector) char vectors[kMaxOperands][kWidestVector];
  Stream padded[kMaxOperands];
  for (int64_t r = 0; r < rows; ++r) {
    for (int k = 0; k < operand_count; ++k) {
      padded[k] = {streams[k].repeats ? streams[k].row(r) : vectors[k], streams[k].repeats};
      if (streams[k].repeats || k < formula.result_count) continue;
      std::memset(vectors[k], kOrdinaryByte, kWidestVector);
      copy_short(vectors[k], streams[k].row(r), bytes(k));
    }
    loop.run(padded, loop.lanes, 1);
    for (int k = 0; k < formula.result_count; ++k) {
      copy_short(streams[k].row(r), vectors[k], bytes(k));
    }
  }
}

bool suits_bare_loop(const BoundLoop& loop, const IterationPlan& plan) {
  const int64_t columns = plan.sizes[0];
  bool repeats_a_row = false;
  bool rows_join_up = true;
  for (int k = 0; k < plan.operand_count; ++k) {
    const int64_t stride = plan.strides[k][0];
    const int64_t row_stride = plan.strides[k][1];
    const bool repeats = stride == 0 && k >= loop.formula.result_count;
    if (plan.dtypes[k] != (repeats ? loop.repeated_dtype_of(k) : loop.dtype_of(k)) ||
        stride > element_size(plan.dtypes[k])) {
      return false;
    }
    repeats_a_row |= stride != 0 && row_stride == 0;
    rows_join_up &= row_stride == 0 || (stride != 0 && row_stride == stride * columns);
  }
  if (plan.sizes[1] == 1) return true;
  // Repeating a row in a buffer pays only if several tiles use it.
  const bool packs_a_row = repeats_a_row && rows_join_up && !are_long(loop, columns) &&
                           columns * plan.sizes[1] >= 4 * block_capacity(plan, loop.dtype);
  return !are_short(loop, columns) && !packs_a_row;
}

Evaluator::Evaluator(const BoundLoop& loop, bool streaming, int64_t blocks)
    : loop_(loop),
      streaming_(streaming),
      pitch_(blocks * kBlockBytes + kAlignment),
      buffers_(loop.operand_count * pitch_) {}

Evaluator::~Evaluator() {
  if (streaming_) finish_streaming();
}

void Evaluator::choose_routes(const TypedTile* operands, int64_t columns, int64_t rows) {
  const int result_count = loop_.formula.result_count;
  const auto joins_up = [&](const TypedTile& operand) {
    return operand.tile.row_stride == 0 || operand.is_packed(columns, rows);
  };
  const bool by_rows = rows == 1 || are_long(loop_, columns) ||
                       (!are_short(loop_, columns) &&
                        !std::all_of(operands, operands + loop_.operand_count, joins_up));
  columns_ = columns;
  rows_ = rows;
  is_one_run_ = true;
  for (int k = 0; k < loop_.operand_count; ++k) {
    const TypedTile& operand = operands[k];
    const bool same_rows = operand.tile.row_stride == 0;
    const bool repeats =
        k >= result_count && operand.tile.column_stride == 0 && (by_rows || same_rows);
    const ScalarType dtype = repeats ? loop_.repeated_dtype_of(k) : loop_.dtype_of(k);
    const bool is_laid_out =
        repeats || (by_rows ? operand.has_packed_rows(columns) : operand.is_packed(columns, rows));
    const bool follows_previous = k > result_count && dtype == routes_[k - 1].dtype &&
                                  have_one_layout(operand, operands[k - 1]);
    const bool has_one_row = same_rows && (repeats || by_rows);
    const Route& route = routes_[k] = {operand.dtype != dtype || !is_laid_out,
                                       follows_previous,
                                       dtype,
                                       repeats ? 1 : columns,
                                       has_one_row ? 1 : rows,
                                       nullptr};
    const int64_t row_bytes = route.columns * element_size(dtype);
    const int64_t row_stride =
        route.is_buffered && !has_one_row ? row_bytes : operand.tile.row_stride;
    streams_[k] = {nullptr, repeats, row_stride};
    is_one_run_ &= row_stride == (repeats ? 0 : row_bytes);
  }
}

char* Evaluator::load(int operand, const TypedTile& source) {
  Route& route = routes_[operand];
  if (std::exchange(route.held, source.tile.data) != source.tile.data) {
    const TypedTile packed = TypedTile::packed(buffer(operand), route.dtype, route.columns);
    convert_tile(packed, source, route.columns, route.rows);
  }
  return buffer(operand);
}

void Evaluator::operator()(const TypedTile* operands, int64_t columns, int64_t rows) {
  if (columns != columns_ || rows != rows_) choose_routes(operands, columns, rows);
  const int result_count = loop_.formula.result_count;
  for (int k = 0; k < loop_.operand_count; ++k) {
    char* data = operands[k].tile.data;
    if (routes_[k].follows_previous && data == operands[k - 1].tile.data) {
      data = streams_[k - 1].data;
    } else if (routes_[k].is_buffered) {
      data = k < result_count ? buffer(k) : load(k, operands[k]);
    }
    streams_[k].data = data;
  }
  if (streaming_ && !routes_[0].is_buffered && operands[0].is_packed(columns, rows)) {
    streams_[0].bypasses_cache =
        can_bypass_cache(loop_, operands[0].tile.data, is_one_run_ ? columns * rows : columns);
    if (!streams_[0].bypasses_cache) streams_[0].data = buffer(0);
  }

  is_one_run_ ? loop_.run(streams_, columns * rows) : loop_.run(streams_, columns, rows);

  for (int k = 0; k < result_count; ++k) {
    if (streams_[k].data != buffer(k)) continue;
    const TypedTile& target = operands[k];
    const ScalarType dtype = routes_[k].dtype;
    if (streaming_ && target.dtype == dtype && target.is_packed(columns, rows)) {
      stream_bytes(target.tile.data, buffer(k), columns * rows * element_size(dtype));
    } else {
      convert_tile(target, TypedTile::packed(buffer(k), dtype, columns), columns, rows);
    }
  }
}

}  // namespace tensel::cpu
