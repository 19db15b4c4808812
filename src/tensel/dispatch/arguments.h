// What generated wrappers do to arguments before hand-written code sees them.
#pragma once

#include <optional>

#include "tensel/core/visit_dtype.h"
#include "tensel/dispatch/copy.h"
#include "tensel/shape/overlap.h"
#include "tensel/shape/promotion.h"
#include "tensel/shape/repeats.h"

namespace tensel::dispatch {

[[noreturn]] void refuse_mixed_devices(Device a, Device b);
[[noreturn]] void refuse_device(Device device);

/// The device of `first`, which every other defined tensor must be on.
template <class... Tensors>
Device device_of(const TensorBase& first, const Tensors&... others) {
  const Device device = first.device();
  [[maybe_unused]] const auto check = [&](const TensorBase& other) {
    if (other.defined() && other.device() != device) refuse_mixed_devices(device, other.device());
  };
  (check(others), ...);
  return device;
}

/// The device of `operands`. A 0-dim CPU tensor goes with any device, as a number does.
inline Device common_device(Operands operands) {
  std::optional<Device> device;
  for (const Operand& operand : operands) {
    if (!operand.is_tensor() || operand.is_host_scalar()) continue;
    const Device other = operand.impl().device();
    if (device && *device != other) refuse_mixed_devices(*device, other);
    device = other;
  }
  return device.value_or(kCPU);
}

inline void check_mask(const char* name, const TensorBase& mask) {
  TENSEL_CHECK(mask.dtype() == kBool, name, " must be a bool tensor, not ", mask.dtype());
}

/// Refuses a tensor that an operator cannot write: read-only, or overlapping itself.
inline void check_target(const TensorBase& target) {
  target.check_writable();
  TENSEL_CHECK(!overlaps_itself(target.impl()),
               "cannot write to a tensor whose elements share memory (size ", target.sizes(),
               ", stride ", target.strides(), "); clone() it first");
}

/// A list of tensors as kernels take it. `Tensor` adds nothing to its base.
template <class T>
ArrayRef<TensorBase> as_bases(ArrayRef<T> tensors) {
  static_assert(sizeof(T) == sizeof(TensorBase));
  return ArrayRef<TensorBase>(static_cast<const TensorBase*>(tensors.data()), tensors.size());
}

/// The device of a list that has at least one tensor.
inline Device list_device(ArrayRef<TensorBase> tensors) {
  TENSEL_CHECK_VALUE(!tensors.empty(), "expected at least one tensor");
  const Device device = tensors[0].device();
  for (const TensorBase& tensor : tensors) {
    if (tensor.device() != device) refuse_mixed_devices(device, tensor.device());
  }
  return device;
}

/// A tensor argument, borrowed until some step has to replace it. An absent one is undefined.
template <class T>
class Prepared {
 public:
  explicit Prepared(const T& given) : tensor_(&given) {}
  explicit Prepared(const std::optional<T>& given) : tensor_(given ? &*given : &owned_) {}
  Prepared(const Prepared&) = delete;
  Prepared& operator=(const Prepared&) = delete;
  ~Prepared() = default;

  const T& operator*() const { return *tensor_; }

  /// Views a 0-dim tensor as size [1].
  void lift() {
    if (!tensor_->defined() || tensor_->dim() > 0) return;
    replace(alias_of(*tensor_));
    owned_.impl().insert_dim(0, 1, 1);
  }
  void cast(ScalarType dtype) {
    if (tensor_->defined() && tensor_->dtype() != dtype) {
      replace(clone(*tensor_, dtype, tensor_->device()));
    }
  }
  void make_contiguous() {
    if (tensor_->defined() && !tensor_->is_contiguous()) {
      replace(clone(*tensor_, tensor_->dtype(), tensor_->device(), MemoryFormat::Contiguous));
    }
  }
  void make_index(const char* name) {
    const ScalarType dtype = tensor_->dtype();
    TENSEL_CHECK(dtype == kLong || dtype == kInt || tensor_->numel() == 0, name,
                 " must be an int64 or int32 tensor, not ", dtype);
    cast(kLong);
  }
  /// Copies an input that writing to `target` might change.
  void separate_from(const TensorBase& target) {
    if (tensor_->defined() && may_overlap(tensor_->impl(), target.impl())) replace(clone(*tensor_));
  }

 private:
  void replace(TensorBase tensor) {
    owned_ = T(std::move(tensor));
    tensor_ = &owned_;
  }

  T owned_;
  const T* tensor_;
};

}  // namespace tensel::dispatch
