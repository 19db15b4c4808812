// The inputs of the five formulas in formulas.yaml.
#pragma once

#include "harness.h"

namespace bench {

inline at::Tensor fused_input(uint64_t seed) { return Rng(seed).uniform({1 << 24}, 0.1, 2); }

}  // namespace bench

// FORMULA(name, statements that return a tensor made from a, b and c)
#define FORMULA(name, ...)                                                                     \
  BENCH(name) {                                                                                \
    return [a = bench::fused_input(1), b = bench::fused_input(2), c = bench::fused_input(3)] { \
      __VA_ARGS__;                                                                             \
    };                                                                                         \
  }
