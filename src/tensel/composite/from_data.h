// Tensors from a program's own data.
#pragma once

#include <functional>
#include <initializer_list>
#include <vector>

#include "tensel/ops/functions.h"

namespace tensel {

/// A tensor over memory that the caller keeps alive. No strides means contiguous.
Tensor from_blob(void* data, IntList sizes, TensorOptions options = {});
Tensor from_blob(void* data, IntList sizes, IntList strides, TensorOptions options = {});
/// The deleter gets `data` when the last tensor over it is gone. If the call throws, it does not.
Tensor from_blob(void* data, IntList sizes, std::function<void(void*)> deleter,
                 TensorOptions options = {});
Tensor from_blob(void* data, IntList sizes, IntList strides, std::function<void(void*)> deleter,
                 TensorOptions options = {});

namespace detail {
Tensor copy_vector(const void* data, size_t count, ScalarType dtype, TensorOptions options);
}

// A vector with a copy of the values. As in ATen, the default dtype is that of the values.
#define TENSEL_TENSOR_FROM(type, name, python_name)                                      \
  inline Tensor tensor(ArrayRef<type> values, TensorOptions options = {}) {              \
    return detail::copy_vector(values.data(), values.size(), k##name, options);          \
  }                                                                                      \
  inline Tensor tensor(std::initializer_list<type> values, TensorOptions options = {}) { \
    return tensor(ArrayRef<type>(values), options);                                      \
  }                                                                                      \
  inline Tensor tensor(type value, TensorOptions options = {}) {                         \
    return tensor(ArrayRef<type>(value), options);                                       \
  }
TENSEL_FOR_EACH_DTYPE(TENSEL_TENSOR_FROM)
#undef TENSEL_TENSOR_FROM

}  // namespace tensel
