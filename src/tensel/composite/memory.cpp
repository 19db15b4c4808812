#include "tensel/ops/composite/memory.h"

#include "tensel/core/device_memory.h"
#include "tensel/dispatch/arguments.h"
#include "tensel/shape/spec.h"

namespace tensel::composite {
namespace {

Tensor converted(const Tensor& self, ScalarType dtype, Device device, bool copy,
                 std::optional<MemoryFormat> memory_format) {
  const MemoryFormat format = memory_format.value_or(MemoryFormat::Preserve);
  const bool same_layout = format == MemoryFormat::Preserve || self.is_contiguous(format);
  if (!copy && dtype == self.dtype() && device == self.device() && same_layout) return self;
  return dispatch::clone(self, dtype, device, format);
}

}  // namespace

void copy_(const Tensor& self, const Tensor& src, bool /*non_blocking*/) {
  dispatch::check_target(self);
  dispatch::copy(self, src);
}

void fill_(const Tensor& self, const Scalar& value) {
  self.check_writable();
  // As in PyTorch, a negative integer stands for the uint8 with the same bits.
  const bool wraps = self.dtype() == kByte && value.isIntegral(false) && value.toLong() < 0;
  (wraps ? -value : value).check_fits(self.dtype());
  dispatch::fill(self, value);
}

void fill_(const Tensor& self, const Tensor& value) {
  self.check_writable();
  dispatch::fill(self, item(value));
}

void zero_(const Tensor& self) { composite::fill_(self, 0); }

Tensor clone(const Tensor& self, std::optional<MemoryFormat> memory_format) {
  return converted(self, self.dtype(), self.device(), true, memory_format);
}

Tensor contiguous(const Tensor& self, MemoryFormat memory_format) {
  if (self.is_contiguous(memory_format)) return self;
  TENSEL_CHECK(memory_format != MemoryFormat::Preserve, "the memory format cannot be preserve");
  return dispatch::clone(self, self.dtype(), self.device(), memory_format);
}

Tensor to(const Tensor& self, ScalarType dtype, bool /*non_blocking*/, bool copy,
          std::optional<MemoryFormat> memory_format) {
  return converted(self, dtype, self.device(), copy, memory_format);
}

Tensor to(const Tensor& self, TensorOptions options, bool /*non_blocking*/, bool copy,
          std::optional<MemoryFormat> memory_format) {
  options = options.or_else(self.options());
  return converted(self, options.dtype(), options.device(), copy, memory_format);
}

Tensor to(const Tensor& self, Device device, ScalarType dtype, bool /*non_blocking*/, bool copy,
          std::optional<MemoryFormat> memory_format) {
  return converted(self, dtype, device, copy, memory_format);
}

Tensor to(const Tensor& self, const Tensor& other, bool /*non_blocking*/, bool copy,
          std::optional<MemoryFormat> memory_format) {
  return converted(self, other.dtype(), other.device(), copy, memory_format);
}

Tensor type_as(const Tensor& self, const Tensor& other) { return self.to(other); }

Tensor to_type(const Tensor& self, ScalarType dtype) { return self.to(dtype); }

Tensor to_cpu(const Tensor& self) { return self.to(kCPU); }

Tensor to_cuda(const Tensor& self) { return self.is_cuda() ? self : self.to(kCUDA); }

Scalar item(const Tensor& self) {
  TENSEL_CHECK(self.impl().numel() == 1, "expected one element, not size ", self.sizes());
  if (self.is_cpu()) return Scalar::load(self.data_ptr(), self.dtype());
  int64_t element = 0;
  cuda::copy_bytes(&element, self.data_ptr(), self.itemsize(), self.device());
  return Scalar::load(&element, self.dtype());
}

bool is_set_to(const Tensor& self, const Tensor& tensor) {
  return self.is_alias_of(tensor) && self.storage_offset() == tensor.storage_offset() &&
         self.sizes() == tensor.sizes() && self.strides() == tensor.strides();
}

void resize_(const Tensor& self, IntList size, std::optional<MemoryFormat> memory_format) {
  if (self.sizes() == size && !memory_format) return;
  dispatch::resize(self, size,
                   packed_strides(size, memory_format.value_or(MemoryFormat::Contiguous)));
}

void resize_as_(const Tensor& self, const Tensor& the_template,
                std::optional<MemoryFormat> memory_format) {
  if (memory_format == MemoryFormat::Preserve) {
    dispatch::resize(self, the_template.sizes(), strides_like(the_template.impl()));
  } else {
    composite::resize_(self, the_template.sizes(), memory_format);
  }
}

}  // namespace tensel::composite
