// The callable objects that stand for operators.
#pragma once

#include "python/arguments.h"

namespace tensel::python {

/// Adds the functions among the overloads to `module`, and the methods to Tensor. An overload
/// joins any earlier ones of its name. The tables must outlive the interpreter.
void define_operators(PyObject* module, ArrayRef<Overload> overloads);

/// Calls an operator's object. Returns null, with no exception, if no overload fits.
PyObject* try_call(PyObject* callable, const Call& call);

/// The class of the named results of an operator's object, or null if it has none.
PyObject* result_type_of(PyObject* callable);

void define_operator_types();

}  // namespace tensel::python
