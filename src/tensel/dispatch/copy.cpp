#include "tensel/dispatch/copy.h"

#include "tensel/cpu/copy.h"
#include "tensel/cuda/copy.h"
#include "tensel/shape/overlap.h"
#include "tensel/shape/spec.h"

namespace tensel::dispatch {
namespace {

void copy_disjoint(const TensorBase& target, const TensorBase& source) {
  target.is_cpu() && source.is_cpu() ? cpu::copy(target, source) : cuda::copy(target, source);
}

}  // namespace

void copy(const TensorBase& target, const TensorBase& source) {
  if (!may_overlap(target.impl(), source.impl())) return copy_disjoint(target, source);
  if (target.dtype() == source.dtype() && coincide(target.impl(), source.impl())) return;
  copy_disjoint(target, clone(source));
}

void fill(const TensorBase& target, const Scalar& value) {
  target.is_cpu() ? cpu::fill(target, value) : cuda::fill(target, value);
}

TensorBase allocate_like(const TensorBase& source, ScalarType dtype, Device device,
                         MemoryFormat format) {
  if (format == MemoryFormat::Contiguous) return allocate(source.sizes(), dtype, device);
  if (format == MemoryFormat::Preserve && source.is_contiguous()) {
    return allocate_with(source.impl(), dtype, device);
  }
  return allocate(source.sizes(), strides_like(source.impl(), format), dtype, device);
}

TensorBase clone(const TensorBase& source, ScalarType dtype, Device device, MemoryFormat format) {
  TensorBase result = allocate_like(source, dtype, device, format);
  copy_disjoint(result, source);
  return result;
}

void resize(const TensorBase& tensor, IntList sizes, IntList strides) {
  const TensorBase resized = alias_of(tensor);
  TensorImpl& impl = resized.impl();
  impl.set_dims(sizes, strides);
  impl.refresh();
  impl.storage().grow(impl.needed_bytes());
  tensor.impl().swap_contents(impl);
}

}  // namespace tensel::dispatch
