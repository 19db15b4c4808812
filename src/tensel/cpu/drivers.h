// The CPU's loops over arranged plans that have at least one element.
#pragma once

#include "tensel/runtime/formula.h"
#include "tensel/runtime/iteration_plan.h"

namespace tensel::cpu {

/// Computes in `dtype`, which is a math dtype.
void run_formula(const Formula& formula, const IterationPlan& plan, ScalarType dtype);

/// Operand 0 receives the totals, and is combined in its own dtype, which is a math dtype. The map
/// computes in `dtype`.
void run_reduction(const DeclaredReduction& reduction, IterationPlan& plan, ScalarType dtype);

/// The same for plans that are not arranged. Unless the plan is small, they only return false.
bool run_small_formula(const Formula& formula, const IterationPlan& plan, IntList order,
                       ScalarType dtype);
bool run_small_reduction(const DeclaredReduction& reduction, const IterationPlan& plan,
                         DimSet reduced, ScalarType dtype);

/// Copies operand 1 to operand 0, converting it.
void run_copy(const IterationPlan& plan);
/// The same if the plan is small. Returns whether it was.
bool run_small_copy(const IterationPlan& plan);

}  // namespace tensel::cpu
