#pragma once

#include "tensel/core/scalar.h"
#include "tensel/runtime/iteration_plan.h"

namespace tensel {

/// An arranged plan that writes operand 0 from operand 1.
struct CopyPlan : IterationPlan {
  CopyPlan(const TensorImpl& target, const TensorImpl& source) : IterationPlan(target.sizes(), 2) {
    set_tensor(0, target);
    set_tensor(1, source);
    arrange(memory_order());
  }

  /// Fills. An element that `target` repeats through a zero stride is written once.
  CopyPlan(const TensorImpl& target, const Scalar& value) : IterationPlan(target.sizes(), 2) {
    value.store(&element_, target.dtype());
    set_tensor(0, target);
    set_constant(1, &element_, target.dtype());
    for (int64_t d = 0; d < rank; ++d) {
      if (strides[0][d] == 0) sizes[d] = 1;
    }
    arrange(memory_order());
  }

  CopyPlan(const CopyPlan&) = delete;
  CopyPlan& operator=(const CopyPlan&) = delete;

 private:
  int64_t element_ = 0;
};

}  // namespace tensel
