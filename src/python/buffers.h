// The buffer protocol, through which NumPy and others share memory with tensors.
#pragma once

#include <optional>

#include "python/interpreter.h"
#include "tensel/ops/tensor.h"

namespace tensel::python {

/// A tensor over the memory that `exporter` offers, which it keeps alive. Layouts that a tensor
/// cannot have (negative or odd strides, foreign byte order) are copied.
Tensor from_buffer(PyObject* exporter);

/// The value of a 0-dim buffer, such as a NumPy scalar; nothing for any other object.
std::optional<Scalar> read_scalar_buffer(PyObject* object);

int export_buffer(PyObject* self, Py_buffer* view, int flags);
void release_buffer(PyObject* self, Py_buffer* view);

}  // namespace tensel::python
