#include "tensel/ops/composite/factories.h"

#include "tensel/dispatch/copy.h"
#include "tensel/shape/promotion.h"

namespace tensel::composite {
namespace {

Tensor filled(Tensor tensor, const Scalar& value) {
  tensor.fill_(value);
  return tensor;
}

}  // namespace

Tensor empty(IntList size, TensorOptions options, std::optional<MemoryFormat> memory_format) {
  if (!memory_format) return allocate(size, options.dtype(), options.device());
  return composite::empty_strided(size, packed_strides(size, *memory_format), options);
}

Tensor empty_strided(IntList size, IntList stride, TensorOptions options) {
  return allocate(size, stride, options.dtype(), options.device());
}

Tensor zeros(IntList size, TensorOptions options) {
  return filled(composite::empty(size, options, {}), 0);
}

Tensor ones(IntList size, TensorOptions options) {
  return filled(composite::empty(size, options, {}), 1);
}

Tensor full(IntList size, const Scalar& fill_value, TensorOptions options) {
  return filled(composite::empty(size, options.or_else(default_dtype_for(fill_value)), {}),
                fill_value);
}

Tensor scalar_tensor(const Scalar& s, TensorOptions options) {
  return filled(composite::empty({}, options, {}), s);
}

Tensor eye(int64_t n, TensorOptions options) { return composite::eye(n, n, options); }

Tensor eye(int64_t n, int64_t m, TensorOptions options) {
  Tensor result = composite::zeros({n, m}, options);
  result.diagonal().fill_(1);
  return result;
}

Tensor tensor(const Storage& storage, int64_t storage_offset, IntList size, IntList stride,
              std::optional<ScalarType> dtype) {
  return view_of(storage.impl(), dtype.value_or(storage.dtype()), storage_offset, size, stride);
}

Tensor empty_like(const Tensor& self, TensorOptions options,
                  std::optional<MemoryFormat> memory_format) {
  options = options.or_else(self.options());
  return dispatch::allocate_like(self, options.dtype(), options.device(),
                                 memory_format.value_or(MemoryFormat::Preserve));
}

Tensor zeros_like(const Tensor& self, TensorOptions options,
                  std::optional<MemoryFormat> memory_format) {
  return filled(composite::empty_like(self, options, memory_format), 0);
}

Tensor ones_like(const Tensor& self, TensorOptions options,
                 std::optional<MemoryFormat> memory_format) {
  return filled(composite::empty_like(self, options, memory_format), 1);
}

Tensor full_like(const Tensor& self, const Scalar& fill_value, TensorOptions options,
                 std::optional<MemoryFormat> memory_format) {
  return filled(composite::empty_like(self, options, memory_format), fill_value);
}

Tensor new_empty(const Tensor& self, IntList size, TensorOptions options) {
  return composite::empty(size, options.or_else(self.options()), {});
}

Tensor new_zeros(const Tensor& self, IntList size, TensorOptions options) {
  return filled(new_empty(self, size, options), 0);
}

Tensor new_ones(const Tensor& self, IntList size, TensorOptions options) {
  return filled(new_empty(self, size, options), 1);
}

Tensor new_full(const Tensor& self, IntList size, const Scalar& fill_value, TensorOptions options) {
  return filled(new_empty(self, size, options), fill_value);
}

}  // namespace tensel::composite
