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

}  // namespace tensel
