// The callable objects that stand for operators.
#pragma once

#include "python/arguments.h"

namespace tensel::python {

/// Adds the functions among the overloads to `module`, and the methods to Tensor. An overload
/// joins any earlier ones of its name. The tables must outlive the interpreter.
void define_operators(PyObject* module, ArrayRef<Overload> overloads);

/// Calls an operator's object. Returns null, with no exception, if no overload fits.
PyObject* try_call(PyObject* callable, const Call& call);

/// The names of an operator's results, separated by spaces. Empty if they have none.
const char* result_fields(PyObject* callable);

/// Comes before any other call here.
void define_operator_types();

}  // namespace tensel::python
