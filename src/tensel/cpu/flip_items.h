// What the inner loops of a flip work on.
#pragma once

#include <cstdint>

namespace tensel::cpu {

/// Rows of items, to be written one after another. An item is bytes that stay in order.
struct FlippedItems {
  char* out;
  const char* in;
  int64_t bytes;
  int64_t columns, column_stride;
  int64_t rows, row_stride;

  int64_t row_bytes() const { return columns * bytes; }
};

}  // namespace tensel::cpu
