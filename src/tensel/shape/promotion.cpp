#include "tensel/shape/promotion.h"

namespace tensel {

ScalarType detail::common_dtype_by_tiers(Operands operands) {
  // Bool is the identity of promotion, so it stands for an empty tier.
  ScalarType dimensioned = kBool;
  ScalarType zero_dim = kBool;
  ScalarType numbers = kBool;
  for (const Operand& operand : operands) {
    if (operand.is_number()) {
      numbers = promote_types(numbers, default_dtype_for(operand.number()));
    } else if (operand.is_tensor()) {
      ScalarType& tier = operand.dim() > 0 ? dimensioned : zero_dim;
      tier = promote_types(tier, operand.dtype());
    }
  }
  const auto over = [](ScalarType upper, ScalarType lower) {
    return can_cast(lower, upper) ? upper : lower;
  };
  return over(dimensioned, over(zero_dim, numbers));
}

}  // namespace tensel
