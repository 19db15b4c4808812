// What tensel's module lends to a module of a user's own operators.
#pragma once

#include <Python.h>

#include "python/binding.h"
#include "tensel/core/function_ref.h"

namespace tensel::python {

/// Changes whenever the layout of anything that the two modules exchange does.
inline constexpr int kHostVersion = 1;
inline constexpr const char* kHostCapsule = "tensel._C._host";

struct Host {
  int version;
  /// Returns the module, or null with a Python exception.
  PyObject* (*define_operators)(PyObject* module, ArrayRef<Overload> overloads);
  void* (*allocate_block)(size_t bytes);
  void (*free_block)(void* block, size_t bytes);
  void (*run_parallel)(int64_t, int64_t, int64_t, FunctionRef<void(int64_t, int64_t)>);
};

/// Offers the Host as a capsule in tensel._C.
void define_host(PyObject* module);

}  // namespace tensel::python
