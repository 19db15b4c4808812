#include "tensel/cpu/convert.h"
#include "tensel/cpu/drivers.h"
#include "tensel/cpu/evaluator.h"
#include "tensel/dispatch/arguments.h"
#include "tensel/dispatch/formula_inputs.h"
#include "tensel/dispatch/formulas.h"
#include "tensel/runtime/parallel.h"
#include "tensel/shape/broadcast.h"

namespace tensel::dispatch {
namespace {

bool reads_safely(const TensorImpl& out, Operands inputs) {
  for (const Operand& input : inputs) {
    if (input.is_tensor() && may_overlap(out, input.impl()) && !coincide(out, input.impl())) {
      return false;
    }
  }
  return true;
}

/// A temporary input that nothing else can see, and that is just what the result would be allocated
/// as.
TENSEL_ALWAYS_INLINE TensorBase take_temporary(Operands inputs, IntList sizes, IntList strides,
                                               ScalarType dtype, Device device) {
  for (const Operand& input : inputs) {
    if (input.expiring_handle() == nullptr || !input.expiring_handle()->defined()) continue;
    const TensorImpl& tensor = input.impl();
    const StorageImpl& storage = tensor.storage();
    if (tensor.use_count() == 1 && storage.use_count() == 1 && storage.resizable() &&
        !storage.is_read_only() && tensor.dtype() == dtype && tensor.device() == device &&
        tensor.sizes() == sizes && tensor.strides() == strides &&
        storage.nbytes() == static_cast<size_t>(tensor.numel() * tensor.element_size())) {
      return std::move(*input.expiring_handle());
    }
  }
  return {};
}

/// A small call on contiguous CPU tensors, which needs no plan.
class FlatCall {
 public:
  FlatCall(const Formula& formula, ScalarType dtype) : formula_(formula), dtype_(dtype) {}

  /// Returns an undefined tensor if the call is not of this kind.
  TENSEL_ALWAYS_INLINE TensorBase run(Operands inputs, const TensorBase* hint) {
    const TensorImpl* widest = nullptr;
    for (const Operand& input : inputs) {
      if (!input.is_tensor()) continue;
      if (!input.impl().is_contiguous() || !input.impl().device().is_cpu()) return {};
      if (widest == nullptr || input.impl().dim() > widest->dim()) widest = &input.impl();
    }
    if (widest == nullptr || widest->numel() == 0 || widest->numel() >= 2 * kGrainSize ||
        widest->numel() * formula_.cost * element_size(dtype_) >= 8 * kGrainSize) {
      return {};
    }
    int k = 1;
    for (const Operand& input : inputs) {
      if (!(input.is_tensor() ? bind(k, input.impl(), *widest) : bind(k, input))) return {};
      ++k;
    }

    const ScalarType result_dtype = formula_.loop_dtype(0, dtype_);
    TensorBase result;
    if (hint == nullptr) {
      result = take_temporary(inputs, widest->sizes(), widest->strides(), result_dtype, kCPU);
      if (!result.defined()) result = allocate_with(*widest, result_dtype, kCPU);
    } else {
      const TensorImpl& out = hint->impl();
      if (out.dtype() != result_dtype || !out.is_contiguous() || !out.device().is_cpu() ||
          out.storage().is_read_only() || (&out != widest && out.sizes() != widest->sizes()) ||
          !reads_safely(out, inputs)) {
        return {};
      }
      result = *hint;
    }
    streams_[0] = {result.impl().data(), false};
    cpu::BoundLoop(formula_, dtype_, k).run(streams_, widest->numel());
    return result;
  }

 private:
  static constexpr int64_t kRoomBytes = 2048;

  char* take_room(int64_t bytes) {
    if (bytes > kRoomBytes - used_) return nullptr;
    return room_ + std::exchange(used_, used_ + ((bytes + 7) & -8));
  }

  TENSEL_ALWAYS_INLINE bool bind(int k, const Operand& input) {
    char* room = take_room(sizeof(double));
    if (room == nullptr || !input.is_number()) return false;
    streams_[k] = {room, true};
    return visit_dtype<kMathDtypes>(dtype_, [&]<class T>() {
      new (room) T(input.number().cast<T>());
      return input.number().fits<T>();
    });
  }

  TENSEL_ALWAYS_INLINE bool bind(int k, const TensorImpl& input, const TensorImpl& widest) {
    streams_[k] = {input.data(), false};
    const ScalarType dtype = formula_.loop_dtype(k, dtype_);
    const bool same_size = &input == &widest || input.sizes() == widest.sizes();
    return (same_size && input.dtype() == dtype) || stage(k, input, widest, dtype);
  }

  /// Converts a tiny input, or repeats one that matches the trailing dimensions.
  TENSEL_NOINLINE bool stage(int k, const TensorImpl& input, const TensorImpl& widest,
                             ScalarType dtype) {
    const int64_t count = input.numel();
    if (count == 1 && input.dtype() == dtype) return streams_[k].repeats = true;
    // A 0-dim integer may not fit the dtype, which the planned path deals with.
    if (input.dim() == 0 && !is_floating(dtype)) return false;
    if (input.sizes() != widest.sizes().slice(widest.dim() - input.dim())) return false;
    const int64_t width = element_size(dtype);
    char* room = take_room(widest.numel() * width);
    if (room == nullptr) return false;
    if (input.dtype() == dtype) {
      cpu::copy_tile({room, width, count * width}, {input.data(), width, 0}, count,
                     widest.numel() / count, width);
    } else if (count == 1 || count == widest.numel()) {
      cpu::convert_loop(dtype, input.dtype())(room, input.data(), count);
    } else {
      return false;
    }
    streams_[k] = {room, count == 1};
    return true;
  }

  const Formula& formula_;
  ScalarType dtype_;
  int64_t used_ = 0;
  cpu::Stream streams_[kMaxOperands];
  alignas(kAlignment) char room_[kRoomBytes];
};

bool can_write(const TensorImpl& out, IntList shape, ScalarType dtype, bool is_widened,
               Device device, Operands inputs) {
  // A result that is computed wider than its dtype is narrowed before it is converted, which
  // writing it directly would skip.
  const bool takes_dtype = is_widened ? dtype == out.dtype() : can_cast(dtype, out.dtype());
  return out.sizes() == shape && out.device() == device && takes_dtype &&
         !out.storage().is_read_only() && !overlaps_itself(out) && reads_safely(out, inputs);
}

/// Whether the inputs have one shape and are all contiguous, which makes the result so.
bool all_contiguous(Operands inputs, IntList shape) {
  for (const Operand& input : inputs) {
    if (input.dim() > 0 && (!input.impl().is_contiguous() || input.sizes() != shape)) return false;
  }
  return true;
}

}  // namespace

void pointwise_into(TensorBase* results, const Formula& formula, ScalarType dtype,
                    Operands inputs) {
  const DimVector shape = broadcast_shape(inputs);
  const Device device = common_device(inputs);
  IterationPlan plan(shape, formula.result_count + static_cast<int>(inputs.size()));
  const FormulaInputs bound(plan, formula, dtype, inputs);

  // A target that is refused later must find the others unchanged, so it is all or none.
  bool direct = true;
  for (int k = 0; direct && k < formula.result_count; ++k) {
    const ScalarType result_dtype = formula.loop_dtype(k, dtype);
    const bool is_widened = is_float16(result_dtype) || bound.loop_dtype() != math_dtype(dtype);
    direct = results[k].defined() &&
             can_write(results[k].impl(), shape, result_dtype, is_widened, device, inputs);
    for (int j = 0; direct && j < k; ++j)
      direct = !may_overlap(results[j].impl(), results[k].impl());
  }
  for (int k = 0; k < formula.result_count; ++k) {
    if (direct) {
      plan.set_tensor(k, results[k].impl());
    } else {
      results[k].reset();
    }
  }
  const DimVector order = plan.memory_order();
  for (int k = 0; k < formula.result_count; ++k) {
    if (results[k].defined()) continue;
    const ScalarType result_dtype = formula.loop_dtype(k, dtype);
    const DimVector strides =
        all_contiguous(inputs, shape) ? packed_strides(shape) : packed_strides(shape, order);
    results[k] = take_temporary(inputs, shape, strides, result_dtype, device);
    if (!results[k].defined()) results[k] = allocate(shape, strides, result_dtype, device);
    plan.set_tensor(k, results[k].impl());
  }

  if (results[0].numel() == 0) return;
  if (device.is_cpu() && cpu::run_small_formula(formula, plan, order, bound.loop_dtype())) return;
  plan.arrange(order);
  if (device.is_cpu()) return cpu::run_formula(formula, plan, bound.loop_dtype());
  if (formula.cuda == nullptr) refuse_device(device);
  formula.cuda(plan, bound.loop_dtype(), device);
}

TensorBase constant_mask(const Operand& like, bool value) {
  TensorBase result = allocate_like(like.tensor(), kBool, like.impl().device());
  fill(result, value);
  return result;
}

TENSEL_HOT TensorBase pointwise(const Formula& formula, ScalarType dtype, Operands inputs,
                                const TensorBase* hint) {
  TensorBase result = is_float16(dtype) ? TensorBase() : FlatCall(formula, dtype).run(inputs, hint);
  if (!result.defined()) {
    if (hint != nullptr) result = *hint;
    pointwise_into(&result, formula, dtype, inputs);
  }
  return result;
}

TensorBase pointwise_contiguous(const Formula& formula, ScalarType dtype, Operands inputs,
                                const TensorBase* hint) {
  const auto is_strided = [](const Operand& input) {
    return input.is_tensor() && !input.impl().is_contiguous();
  };
  if (hint != nullptr || std::none_of(inputs.begin(), inputs.end(), is_strided)) {
    return pointwise(formula, dtype, inputs, hint);
  }
  const TensorBase result =
      allocate(broadcast_shape(inputs), formula.loop_dtype(0, dtype), common_device(inputs));
  return pointwise(formula, dtype, inputs, &result);
}

}  // namespace tensel::dispatch
