// Inputs for the tests of products and layers.
#pragma once

#include <random>

#include "support.h"

namespace tensel::test {

/// Seeded multiples of 1/16 in [-2, 2], which every floating dtype holds exactly.
inline Tensor noise(IntList sizes, ScalarType dtype = kFloat) {
  static std::mt19937 engine(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  const Tensor values = empty(sizes, kDouble);
  for (int64_t i = 0; i < values.numel(); ++i) {
    values.data_ptr<double>()[i] = static_cast<double>(engine() % 65) / 16 - 2;
  }
  return values.to(dtype);
}

inline constexpr ScalarType kFloats[] = {kHalf, kBFloat16, kFloat, kDouble};

/// Whether `actual` is `expected`, which was computed in double, to the precision of its dtype.
inline testing::AssertionResult matches(const Tensor& actual, const Tensor& expected) {
  const ScalarType dtype = actual.dtype();
  const double tolerance = dtype == kDouble  ? 1e-12
                           : dtype == kFloat ? 2e-5
                           : dtype == kHalf  ? 1e-3
                                             : 8e-3;
  return holds(actual, expected.sizes(), values_of(expected), tolerance)
         << " in " << name_of(dtype);
}

}  // namespace tensel::test
