// Reading an equation in Einstein's notation.
#pragma once

#include <string_view>
#include <vector>

#include "tensel/core/tensor_base.h"

namespace tensel {

/// Each letter, and each dimension under an ellipsis, is an axis. The result's come first, in
/// order.
struct Equation {  // NOLINT(bugprone-exception-escape): moving a DimVector cannot fail.
  int64_t result_rank = 0;
  /// For each axis, the size that the operands broadcast to.
  DimVector sizes;
  /// The axis of each dimension of the first operand, then of the second, and so on.
  std::vector<int8_t> axes;
};

/// Checks the text, and the operands' sizes against it.
Equation parse_equation(std::string_view text, ArrayRef<TensorBase> operands);

}  // namespace tensel
