// The inputs of a formula, as its plan needs them.
#pragma once

#include <vector>

#include "tensel/runtime/formula.h"
#include "tensel/runtime/iteration_plan.h"
#include "tensel/shape/operand.h"

namespace tensel::dispatch {

/// The shape that `inputs` broadcast to.
DimVector broadcast_shape(Operands inputs);

/// Enters inputs into a plan, and owns the converted numbers that the plan points to.
class FormulaInputs {
 public:
  FormulaInputs(IterationPlan& plan, const Formula& formula, ScalarType dtype, Operands inputs);

  /// What the loop computes in: the math dtype, or int64 if a number needs the room.
  ScalarType loop_dtype() const { return loop_dtype_; }

 private:
  ScalarType loop_dtype_;
  int64_t numbers_[kMaxOperands];
  std::vector<TensorBase> rounded_;
};

}  // namespace tensel::dispatch
