// Tensors from nested Python sequences, and back.
#pragma once

#include <optional>

#include "python/interpreter.h"
#include "tensel/ops/tensor.h"

namespace tensel::python {

/// A new CPU tensor from a number, or from sequences of numbers, tensors and arrays.
Tensor from_nested(PyObject* data, std::optional<ScalarType> dtype);

PyObject* to_nested(const Tensor& tensor);

}  // namespace tensel::python
