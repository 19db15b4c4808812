#include "tensel/cpu/copy.h"

#include <algorithm>

#include "tensel/core/visit_dtype.h"
#include "tensel/cpu/convert.h"
#include "tensel/cpu/drivers.h"
#include "tensel/cpu/move_bytes.h"
#include "tensel/runtime/copy_plan.h"
#include "tensel/runtime/parallel.h"

namespace tensel::cpu {

void copy(const TensorBase& target, const TensorBase& source) {
  const TensorImpl& to = target.impl();
  const TensorImpl& from = source.impl();
  const int64_t count = to.numel();
  if (count == 0) return;
  if (count > kGrainSize || count != from.numel() || !to.is_contiguous() || !from.is_contiguous()) {
    run_copy(CopyPlan(to, from));
  } else if (to.dtype() == from.dtype()) {
    move_bytes(to.data(), from.data(), count * to.element_size());
  } else {
    convert_loop(to.dtype(), from.dtype())(to.data(), from.data(), count);
  }
}

void fill(const TensorBase& target, const Scalar& value) {
  constexpr int64_t kTooFewToPlan = 64;
  const TensorImpl& to = target.impl();
  if (to.numel() > kTooFewToPlan || !to.is_contiguous()) return run_copy(CopyPlan(to, value));
  visit_dtype(to.dtype(), [&]<class T>() {
    std::fill_n(reinterpret_cast<T*>(to.data()), to.numel(), value.cast<T>());
  });
}

TensorBase packed(const TensorBase& tensor, ScalarType dtype) {
  if (tensor.is_contiguous() && tensor.dtype() == dtype) return tensor;
  TensorBase result = allocate(tensor.sizes(), dtype);
  copy(result, tensor);
  return result;
}

}  // namespace tensel::cpu
