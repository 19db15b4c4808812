#include "tensel/cpu/drivers.h"
#include "tensel/cpu/evaluator.h"
#include "tensel/dispatch/arguments.h"
#include "tensel/dispatch/formula_inputs.h"
#include "tensel/dispatch/formulas.h"
#include "tensel/shape/spec.h"

namespace tensel::dispatch {
namespace {

/// Stands for the map of a reduction that has none.
constexpr Formula kIdentity = {1, 0, false, 1, nullptr, nullptr};

/// Folds a small contiguous CPU input without a plan, if its leading or trailing dimensions are
/// the reduced ones. Returns whether it did.
bool fold_small(const DeclaredReduction& reduction, const TensorImpl& input, DimSet dims,
                int64_t count, const TensorImpl& totals) {
  constexpr int64_t kMostElements = 1024;
  constexpr int64_t kMostRows = 16;
  if (input.numel() > kMostElements || !input.is_contiguous() ||
      math_dtype(input.dtype()) != totals.dtype()) {
    return false;
  }
  const auto is_prefix = [](uint64_t bits) { return (bits & (bits + 1)) == 0; };
  const int64_t kept = totals.numel();
  const int64_t width = input.element_size();
  const cpu::Fold fold = reduction.direct_fold(input.dtype());
  if (fold.each_row == nullptr) return false;
  if (is_prefix(DimSet::all(input.dim()).bits & ~dims.bits) && kept <= kMostRows) {
    fold.each_row(totals.data(), input.data(), count * width, count, kept);
  } else if (is_prefix(dims.bits) && count <= kMostRows) {
    fold.each_column(totals.data(), input.data(), kept * width, kept, count);
  } else {
    return false;
  }
  return true;
}

void fill_with_identity(const DeclaredReduction& reduction, const TensorBase& totals) {
  int64_t identity = 0;
  char* element = reinterpret_cast<char*>(&identity);
  reduction.cpu(totals.dtype()).each_row(element, element, 0, 0, 1);
  fill(totals, Scalar::load(element, totals.dtype()));
}

/// Whether the kept dimensions lie in memory, from innermost to outermost, as a result's do.
bool keeps_row_major(IntList shape, DimSet reduced, IntList order) {
  int64_t previous = shape.ssize();
  for (const int64_t d : order) {
    if (reduced.contains(d) || shape[d] == 1) continue;
    if (d > std::exchange(previous, d)) return false;
  }
  return true;
}

TENSEL_NOINLINE void fold_planned(const DeclaredReduction& reduction, const ReductionCall& call,
                                  Operands inputs, IntList shape, const TensorBase& totals) {
  IterationPlan plan(shape, 1 + static_cast<int>(inputs.size()));
  const FormulaInputs bound(plan, reduction.map != nullptr ? *reduction.map : kIdentity, call.dtype,
                            inputs);
  const DimVector order = plan.memory_order();
  plan.set_reduced(0, totals.impl(), call.dims);
  if (totals.is_cpu() && cpu::run_small_reduction(reduction, plan, call.dims, bound.loop_dtype()))
    return;
  // Totals in the input's order let its dimensions merge, which repays copying them if they are
  // few.
  constexpr int64_t kManyTerms = 8;
  TensorBase ordered;
  if (totals.is_cpu() && plan.numel() / kManyTerms >= std::max<int64_t>(totals.numel(), 512) &&
      !keeps_row_major(shape, call.dims, order)) {
    const DimVector sizes = reduced_sizes(shape, call.dims, true);
    ordered = allocate(sizes, packed_strides(sizes, order), totals.dtype());
    plan.set_reduced(0, ordered.impl(), call.dims);
  }
  plan.arrange(order);
  if (totals.is_cpu()) {
    cpu::run_reduction(reduction, plan, bound.loop_dtype());
    if (!ordered.defined()) return;
    const TensorBase target = alias_of(totals);
    target.impl().set_contiguous(ordered.sizes());
    return copy(target, ordered);
  }
  if (reduction.cuda == nullptr) refuse_device(totals.device());
  reduction.cuda(plan, bound.loop_dtype(), totals.device());
}

TensorBase finish(const Formula& formula, const TensorBase& totals, const Scalar& count,
                  Operands numbers) {
  constexpr size_t kMostInputs = 8;
  Operand inputs[kMostInputs] = {totals, count};
  std::copy(numbers.begin(), numbers.end(), inputs + 2);
  return pointwise(formula, totals.dtype(), Operands(+inputs, 2 + numbers.size()), &totals);
}

}  // namespace

TensorBase reduce(const DeclaredReduction& reduction, const ReductionCall& call, Operands inputs,
                  Operands finish_numbers) {
  const bool plain = inputs.size() == 1;
  const DimVector shape = plain ? DimVector(inputs[0].sizes()) : broadcast_shape(inputs);
  const Device device = plain ? inputs[0].impl().device() : common_device(inputs);
  if (!plain) checked_numel(shape);
  int64_t count = 1;
  for (int64_t d = 0; d < shape.ssize(); ++d) count *= call.dims.contains(d) ? shape[d] : 1;
  TENSEL_CHECK_INDEX(count > 0 || !reduction.needs_elements, "cannot reduce size ", IntList(shape),
                     " over a dimension that has no elements");

  TensorBase totals = allocate(reduced_sizes(shape, call.dims, call.keepdim),
                               math_dtype(call.result_dtype), device);
  if (count == 0) {
    fill_with_identity(reduction, totals);
  } else if (totals.numel() > 0 &&
             !(plain && device.is_cpu() &&
               fold_small(reduction, inputs[0].impl(), call.dims, count, totals.impl()))) {
    fold_planned(reduction, call, inputs, shape, totals);
  }
  if (reduction.finish != nullptr)
    totals = finish(*reduction.finish, totals, count, finish_numbers);
  if (totals.dtype() != call.result_dtype) totals = clone(totals, call.result_dtype, device);
  return totals;
}

}  // namespace tensel::dispatch
