#pragma once

#include <cstdint>

#include "tensel/core/dtype.h"

namespace tensel::cpu {

/// Sets `order` to the positions of the keys from the smallest on, equal ones as they come.
/// It uses any threads that are free. The keys have kKeyPadding.
template <class Key>
void order_keys(const Key* keys, int64_t count, int64_t* order);

/// Contiguous elements, and where they and their positions go in order. `positions` may be null.
struct LongLine {
  static bool suits(int64_t count, ScalarType dtype) {
    return count > 2048 && element_size(dtype) >= 4;
  }

  const void* elements;
  ScalarType dtype;
  int64_t count;
  bool descending;
  void* values;
  int64_t* positions;
};

/// Moves the elements along with their positions, as fetching them afterwards would miss the cache.
template <class Key>
void sort_long_line(const Key* keys, const LongLine& line);

}  // namespace tensel::cpu
