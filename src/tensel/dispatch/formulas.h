// Runs declared formulas and reductions on any device.
#pragma once

#include <array>

#include "tensel/runtime/formula.h"
#include "tensel/shape/operand.h"

namespace tensel::dispatch {

/// Broadcasts the inputs, computes in `dtype` and returns the result, which is `*hint` if that can
/// take it directly.
TensorBase pointwise(const Formula& formula, ScalarType dtype, Operands inputs,
                     const TensorBase* hint = nullptr);

/// The same, but a new result is contiguous whatever the inputs' layout.
TensorBase pointwise_contiguous(const Formula& formula, ScalarType dtype, Operands inputs,
                                const TensorBase* hint);

/// The same for any number of results. Those that are defined on entry are hints, which are used
/// only if all of them can be.
void pointwise_into(TensorBase* results, const Formula& formula, ScalarType dtype, Operands inputs);

template <size_t N>
std::array<TensorBase, N> pointwise(const Formula& formula, ScalarType dtype, Operands inputs,
                                    const TensorBase* hints = nullptr) {
  std::array<TensorBase, N> results;
  for (size_t k = 0; hints != nullptr && k < N; ++k) results[k] = hints[k];
  pointwise_into(results.data(), formula, dtype, inputs);
  return results;
}

/// A bool tensor laid out as `like`, with `value` everywhere.
TensorBase constant_mask(const Operand& like, bool value);

/// The rank that `inputs` broadcast to.
inline int64_t broadcast_rank(Operands inputs) {
  int64_t rank = 0;
  for (const Operand& input : inputs) rank = input.dim() > rank ? input.dim() : rank;
  return rank;
}

struct ReductionCall {
  ScalarType dtype;         ///< What the map computes in.
  ScalarType result_dtype;  ///< Its math dtype is what the totals are combined in.
  DimSet dims;
  bool keepdim;
};

/// `finish_numbers` follow the total and the count as inputs of the reduction's finish.
TensorBase reduce(const DeclaredReduction& reduction, const ReductionCall& call, Operands inputs,
                  Operands finish_numbers = {});

/// Whether no element is zero, for the rule `nonzero(x)`.
bool has_no_zero(const Operand& operand);

}  // namespace tensel::dispatch
