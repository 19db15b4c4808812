// The dtype that operands meet in.
#pragma once

#include "tensel/shape/operand.h"

namespace tensel {

namespace detail {
ScalarType common_dtype_by_tiers(Operands operands);
}

/// PyTorch's rule. Tensors with dimensions decide; 0-dim tensors, and after them numbers, matter
/// only if they are of a higher category.
TENSEL_ALWAYS_INLINE ScalarType common_dtype(Operands operands) {
  // The usual case: the first tensor's dtype, with nothing to widen it.
  const Operand& first = operands[0];
  bool settled = first.is_tensor();
  for (size_t i = 1; settled && i < operands.size(); ++i) {
    const Operand& other = operands[i];
    settled = other.is_number() ? can_cast(other.dtype(), first.dtype())
                                : !other.is_tensor() || other.dtype() == first.dtype();
  }
  return settled ? first.dtype() : detail::common_dtype_by_tiers(operands);
}

/// The dtype that all the tensors among `operands` must share.
inline ScalarType same_dtype(Operands operands) {
  const ScalarType dtype = operands[0].dtype();
  for (const Operand& other : operands) {
    TENSEL_CHECK(!other.is_tensor() || other.dtype() == dtype,
                 "the tensors must have one dtype, but are ", dtype, " and ", other.dtype());
  }
  return dtype;
}

constexpr ScalarType int_to_float(ScalarType dtype) {
  return is_floating(dtype) ? dtype : kDefaultFloat;
}
constexpr ScalarType int_to_long(ScalarType dtype) { return is_floating(dtype) ? dtype : kLong; }
constexpr ScalarType bool_to_long(ScalarType dtype) { return dtype == kBool ? kLong : dtype; }

/// The dtype that a tensor made from this number alone gets.
constexpr ScalarType default_dtype_for(const Scalar& number) {
  return number.isFloatingPoint() ? kDefaultFloat : number.type();
}

inline ScalarType result_type(const Operand& a, const Operand& b) { return common_dtype({a, b}); }

}  // namespace tensel
