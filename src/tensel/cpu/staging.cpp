#include "tensel/cpu/staging.h"

#include <algorithm>

#include "tensel/cpu/convert.h"
#include "tensel/cpu/copy.h"
#include "tensel/cpu/tile_copy.h"

namespace tensel::cpu {
namespace {

Tile tile_of(const Matrix& matrix, int64_t width) {
  return {static_cast<char*>(matrix.data), matrix.column_stride * width, matrix.row_stride * width};
}

/// Converts while one side is strided, through a buffer of contiguous rows.
void convert_strided(const Matrix& target, ScalarType to, const Matrix& source, ScalarType from,
                     int64_t rows, int64_t columns) {
  constexpr int64_t kElements = 2048;
  int64_t memory[kElements];
  const int64_t row_step = std::min(rows, std::max<int64_t>(32, kElements / columns));
  const int64_t column_step = kElements / row_step;
  const ScalarType between = source.column_stride != 1 ? from : to;
  for (int64_t r = 0; r < rows; r += row_step) {
    for (int64_t c = 0; c < columns; c += column_step) {
      const int64_t height = std::min(row_step, rows - r);
      const int64_t width = std::min(column_step, columns - c);
      const Matrix buffer{memory, width, 1};
      convert_matrix(buffer, between, part_of(source, element_size(from), 0, r, c), from, height,
                     width);
      convert_matrix(part_of(target, element_size(to), 0, r, c), to, buffer, between, height,
                     width);
    }
  }
}

}  // namespace

void convert_matrix(const Matrix& target, ScalarType to, const Matrix& source, ScalarType from,
                    int64_t rows, int64_t columns) {
  if (rows == 0 || columns == 0) return;
  if (to == from) {
    const int64_t width = element_size(to);
    return copy_tile(tile_of(target, width), tile_of(source, width), columns, rows, width);
  }
  if (target.column_stride != 1 || source.column_stride != 1) {
    return convert_strided(target, to, source, from, rows, columns);
  }
  const ConvertLoop loop = convert_loop(to, from);
  if (target.row_stride == columns && source.row_stride == columns) {
    return loop(target.data, source.data, rows * columns);
  }
  for (int64_t r = 0; r < rows; ++r) {
    loop(part_of(target, element_size(to), 0, r, 0).data,
         part_of(source, element_size(from), 0, r, 0).data, columns);
  }
}

void detail::transform_staged(const Matrix& out, const void* in, ScalarType dtype, int64_t rows,
                              int64_t columns, FunctionRef<void(const Block&)> kernel) {
  const ScalarType wide = math_dtype(dtype);
  const Scratch<char> memory(rows * columns * element_size(wide));
  const Matrix staged{memory.data(), columns, 1};
  const Matrix source{const_cast<void*>(in), out.row_stride, out.column_stride};
  convert_matrix(staged, wide, source, dtype, rows, columns);
  kernel({staged.data, staged.data, rows, columns, columns});
  convert_matrix(out, dtype, staged, wide, rows, columns);
}

const char* elements_like(const TensorBase& result, const TensorBase& input) {
  const bool same_layout =
      result.is_contiguous() ? input.is_contiguous() : input.strides() == result.strides();
  if (same_layout && input.dtype() == result.dtype()) return input.impl().data();
  copy(result, input);
  return result.impl().data();
}

void* Parameters::convert(const TensorBase& tensor, ScalarType dtype) {
  copy_ = packed(tensor, dtype);
  return copy_.data_ptr();
}

}  // namespace tensel::cpu
