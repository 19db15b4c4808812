// What tensel's module lends to a module of a user's own operators.
#pragma once

#include <Python.h>

#include "python/binding.h"
#include "tensel/core/function_ref.h"

namespace tensel::python {

/// Changes whenever the layout of anything that the two modules exchange does.
inline constexpr int kHostVersion = 1;
inline constexpr const char* kHostCapsule = "tensel._C._host";

/// A conversion from Python gives nothing for an object of another type. Either may throw.
template <class T>
struct Conversions {
  std::optional<T> (*from_python)(PyObject* object);
  PyObject* (*to_python)(const T& value);
};

struct Host {
  int version;
  /// Returns the module, or null with a Python exception.
  PyObject* (*define_operators)(PyObject* module, ArrayRef<Overload> overloads);
  void* (*allocate_block)(size_t bytes);
  void (*free_block)(void* block, size_t bytes);
  void (*run_parallel)(int64_t, int64_t, int64_t, FunctionRef<void(int64_t, int64_t)>);
  /// Sets the Python exception that matches the C++ one being handled.
  void (*raise_in_python)() noexcept;
  Conversions<Tensor> tensor;
  Conversions<Scalar> scalar;
  Conversions<ScalarType> dtype;
  Conversions<Device> device;
};

/// Imports tensel on first use. Returns null, with a Python exception, if that fails.
inline const Host* import_host() {
  static const Host* host = nullptr;
  if (host != nullptr) return host;
  const auto* found = static_cast<const Host*>(PyCapsule_Import(kHostCapsule, 0));
  if (found == nullptr || found->version == kHostVersion) return host = found;
  PyErr_SetString(PyExc_ImportError, "this module was built for another version of tensel");
  return nullptr;
}

/// Offers the Host as a capsule in tensel._C.
void define_host(PyObject* module);

}  // namespace tensel::python
