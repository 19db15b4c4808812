#pragma once

#include <limits>
#include <optional>

#include "tensel/core/tensor_base.h"

namespace tensel {

/// A borrowed argument that is a tensor, a number or absent.
class Operand {
 public:
  Operand() = default;
  Operand(const TensorBase& tensor) : tensor_(&tensor.impl()) {}
  Operand(const Scalar& number) : number_(&number) {}
  template <class T>
  Operand(const std::optional<T>& given) {
    if constexpr (std::is_base_of_v<TensorBase, T>) {
      if (given && given->defined()) tensor_ = &given->impl();
    } else if (given) {
      number_ = &*given;
    }
  }

  /// A temporary, whose handle and memory a formula may take for its result.
  static Operand expiring(TensorBase& tensor) {
    Operand operand(tensor);
    operand.expiring_ = &tensor;
    return operand;
  }
  /// Null unless it is a temporary.
  TensorBase* expiring_handle() const { return expiring_; }

  bool has_value() const { return is_tensor() || is_number(); }
  bool is_tensor() const { return tensor_ != nullptr; }
  bool is_number() const { return number_ != nullptr; }
  const TensorImpl& impl() const { return *tensor_; }
  const Scalar& number() const { return *number_; }
  TensorBase tensor() const {
    tensor_->retain();
    return TensorBase(tensor_);
  }

  ScalarType dtype() const { return is_tensor() ? tensor_->dtype() : number_->type(); }
  int64_t dim() const { return is_tensor() ? tensor_->dim() : 0; }
  IntList sizes() const { return is_tensor() ? tensor_->sizes() : IntList(); }
  /// The number, for comparing with a constant. NaN, which equals nothing, for a tensor.
  double as_double() const {
    return is_number() ? number_->cast<double>() : std::numeric_limits<double>::quiet_NaN();
  }

  /// False for a number outside the dtype's range.
  bool fits(ScalarType dtype) const { return !is_number() || number_->fits(dtype); }

  /// Whether this is one value that the host can read: a number or a 0-dim CPU tensor.
  bool is_host_scalar() const {
    return is_number() || (is_tensor() && tensor_->dim() == 0 && tensor_->device().is_cpu());
  }
  Scalar host_scalar() const {
    return is_number() ? *number_ : Scalar::load(tensor_->data(), tensor_->dtype());
  }

 private:
  TensorImpl* tensor_ = nullptr;
  const Scalar* number_ = nullptr;
  TensorBase* expiring_ = nullptr;
};

using Operands = ArrayRef<Operand>;

}  // namespace tensel
