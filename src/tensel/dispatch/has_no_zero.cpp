#include <cstring>

#include "tensel/dispatch/copy.h"
#include "tensel/dispatch/formulas.h"

namespace tensel::dispatch {

bool has_no_zero(const Operand& operand) {
  if (operand.is_host_scalar()) return operand.host_scalar().cast<bool>();
  if (operand.impl().numel() == 0) return true;
  // Each element once, however often it is broadcast.
  const TensorBase distinct = alias_of(operand.tensor());
  TensorImpl& impl = distinct.impl();
  for (int64_t d = 0; d < impl.dim(); ++d) {
    if (impl.stride(d) == 0) impl.set_dim(d, 1, 0);
  }
  impl.refresh();
  const TensorBase flags = clone(distinct, kBool, kCPU);
  return std::memchr(flags.data_ptr(), 0, flags.nbytes()) == nullptr;
}

}  // namespace tensel::dispatch
