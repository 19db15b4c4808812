#include "tensel/dispatch/formula_inputs.h"

#include "tensel/dispatch/copy.h"
#include "tensel/shape/broadcast.h"

namespace tensel::dispatch {

DimVector broadcast_shape(Operands inputs) {
  DimVector shape;
  for (const Operand& input : inputs) {
    TENSEL_CHECK(input.has_value(), "the formula uses an argument that is None");
    if (input.dim() > 0) broadcast_with(shape, input.sizes());
  }
  return shape;
}

FormulaInputs::FormulaInputs(IterationPlan& plan, const Formula& formula, ScalarType dtype,
                             Operands inputs)
    : loop_dtype_(math_dtype(dtype)) {
  const bool is_predicate = formula.is_mask(0);
  for (const Operand& input : inputs) {
    if (!input.is_host_scalar() || input.host_scalar().fits(dtype)) continue;
    if (input.is_number() && !formula.wraps_numbers && !is_predicate) {
      input.number().check_fits(dtype);
    }
    if (!is_floating(dtype)) loop_dtype_ = kLong;
  }

  // Arithmetic gains from values that are more exact than a 16-bit float; equality does not.
  const bool rounds_inputs = is_predicate && is_float16(dtype);
  int k = formula.result_count;
  for (const Operand& input : inputs) {
    const bool rounds = rounds_inputs && !formula.is_mask(k) && input.dtype() != dtype;
    if (input.is_host_scalar()) {
      Scalar value = input.host_scalar();
      if (rounds && value.fits(dtype)) {
        value.store(&numbers_[k], dtype);
        value = Scalar::load(&numbers_[k], dtype);
      }
      value.store(&numbers_[k], formula.loop_dtype(k, loop_dtype_));
      plan.set_constant(k, &numbers_[k], formula.loop_dtype(k, loop_dtype_));
    } else if (rounds) {
      rounded_.push_back(clone(input.tensor(), dtype, input.impl().device()));
      plan.set_tensor(k, rounded_.back().impl());
    } else {
      plan.set_tensor(k, input.impl());
    }
    ++k;
  }
}

}  // namespace tensel::dispatch
