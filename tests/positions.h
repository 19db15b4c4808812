// Tensors for tests of operators that move elements.
#pragma once

#include "support.h"

namespace tensel::test {

/// Each element is its own row-major position, so a result shows where it was read from.
inline Tensor positions(IntList sizes, ScalarType dtype = kLong) {
  return arange(product(sizes), dtype).view(sizes);
}

/// Scattered values in [0, limit).
inline Tensor scrambled(int64_t limit, IntList sizes) {
  const Tensor i = positions(sizes);
  return (i * i * 31 + i * 7919).remainder(1000003).remainder(limit);
}

inline Tensor longs(std::initializer_list<int64_t> values) { return tensor(values, kLong); }

}  // namespace tensel::test
