// The classes and functions that nanobind binds, as calls to them are rare or large.
#pragma once

#include "python/interpreter.h"

namespace tensel::python {

void define_storage(PyObject* module);
void define_generator(PyObject* module);
void define_dlpack(PyObject* module);
void define_io(PyObject* module);

}  // namespace tensel::python
