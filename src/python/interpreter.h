// References and exceptions at the border between C++ and Python.
#pragma once

#include <Python.h>
#include <unistd.h>

#include <memory>
#include <type_traits>

#include "tensel/core/error.h"

namespace tensel::python {

/// Thrown when a Python exception is already set.
struct PythonError {};

struct Decref {
  void operator()(PyObject* object) const { Py_DECREF(object); }
};
using Reference = std::unique_ptr<PyObject, Decref>;

/// Passes on the result of a call into Python, or its exception.
inline PyObject* checked(PyObject* result) {
  if (result == nullptr) throw PythonError();
  return result;
}
inline void check_status(int status) {
  if (status < 0) throw PythonError();
}
inline Reference own(PyObject* result) { return Reference(checked(result)); }
inline Reference share(PyObject* object) { return Reference(Py_NewRef(object)); }

inline Reference import_from(const char* module, const char* name) {
  return own(PyObject_GetAttrString(own(PyImport_ImportModule(module)).get(), name));
}

/// The class's name without its module.
inline std::string_view type_name(PyObject* object) {
  const std::string_view name = Py_TYPE(object)->tp_name;
  return name.substr(name.rfind('.') + 1);
}

/// Sets the Python exception that matches the C++ one being handled.
void raise_in_python() noexcept;

/// Runs `body` for the interpreter, which expects null or -1 in place of an exception.
template <class Body>
auto guarded(const Body& body) noexcept {
  using Result = decltype(body());
  try {
    return body();
  } catch (...) {
    raise_in_python();
    if constexpr (std::is_pointer_v<Result>) {
      return Result{nullptr};
    } else {
      return Result{-1};
    }
  }
}

/// A function as a PyType_Slot or a PyMethodDef holds it.
template <class Function>
void* as_slot(Function* function) {
  return reinterpret_cast<void*>(function);
}
template <class Function>
PyCFunction as_method(Function* function) {
  return reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(function));
}

/// Calls `acquire`. While shutting down, older interpreters end a daemon thread that asks for the
/// GIL by unwinding it, which would abort the process; this parks the thread, as newer ones do.
template <class Acquire>
auto wait_for_gil(const Acquire& acquire) noexcept {
  try {
    return acquire();
  } catch (...) {
    for (;;) pause();
  }
}

/// A Deleter's function for a Python owner. Any thread may call it, with or without the GIL.
void release_owner(void* owner) noexcept;

}  // namespace tensel::python
