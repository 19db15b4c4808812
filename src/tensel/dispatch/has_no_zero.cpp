#include <cstring>

#include "tensel/dispatch/copy.h"
#include "tensel/dispatch/formulas.h"
#include "tensel/shape/repeats.h"

namespace tensel::dispatch {

bool has_no_zero(const Operand& operand) {
  if (operand.is_host_scalar()) return operand.host_scalar().cast<bool>();
  if (operand.impl().numel() == 0) return true;
  const TensorBase flags = clone(without_repeats(operand.tensor()), kBool, kCPU);
  return std::memchr(flags.data_ptr(), 0, flags.nbytes()) == nullptr;
}

}  // namespace tensel::dispatch
