// Copies between two-dimensional layouts, on the calling thread.
#pragma once

#include <cstdint>

namespace tensel::cpu {

/// Element (r, c) is at `data + r * row_stride + c * column_stride`. Strides count bytes, and are
/// never negative.
struct Tile {
  char* data;
  int64_t column_stride;
  int64_t row_stride;
};

/// Copies elements of `width` 1, 2, 4 or 8 bytes between tiles that do not overlap. It reads only
/// between the source's first and last elements, and writes only the target's elements.
void copy_tile(const Tile& target, const Tile& source, int64_t columns, int64_t rows,
               int64_t width);

/// Copies one row. It is called with the strides that it was chosen for.
using LineCopy = void (*)(char* target, int64_t target_stride, char* source, int64_t source_stride,
                          int64_t count);
LineCopy line_copy(int64_t width, int64_t target_stride, int64_t source_stride);

/// Copies past the cache, for output too large to stay there. Needs no alignment.
void stream_bytes(char* target, const char* source, int64_t bytes);
/// Makes this thread's streamed bytes visible to other threads.
void finish_streaming();

}  // namespace tensel::cpu
