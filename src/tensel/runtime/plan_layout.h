// What every device's drivers ask about an arranged plan.
#pragma once

#include "tensel/runtime/iteration_plan.h"

namespace tensel {

/// The dimension along which some operand is denser than along the first, or 0.
inline int64_t transposed_dim(const IterationPlan& plan) {
  for (int k = 0; k < plan.operand_count; ++k) {
    const int64_t* strides = plan.strides[k];
    int64_t densest = 0;
    for (int64_t d = 1; d < plan.rank; ++d) {
      if (strides[d] != 0 && strides[d] < strides[densest]) densest = d;
    }
    if (densest != 0) return densest;
  }
  return 0;
}

/// The element type to build a kernel on: a 16-bit float if that is what every tensor of the plan
/// holds, masks and skipped operands aside, and otherwise `dtype`.
inline ScalarType storage_dtype(const IterationPlan& plan, uint32_t skipped, ScalarType dtype) {
  if (dtype != kFloat) return dtype;
  ScalarType narrow = kFloat;
  for (int k = 0; k < plan.operand_count; ++k) {
    if ((((skipped | plan.constants) >> k) & 1U) != 0) continue;
    if (!is_float16(plan.dtypes[k]) || (narrow != kFloat && narrow != plan.dtypes[k]))
      return kFloat;
    narrow = plan.dtypes[k];
  }
  return narrow;
}

}  // namespace tensel
