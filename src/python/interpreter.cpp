#include "python/interpreter.h"

#include <cstring>

namespace tensel::python {
namespace {

void set_error(PyObject* type, const char* text) {
  // A message may quote bytes from a file.
  const auto length = static_cast<Py_ssize_t>(std::strlen(text));
  const Reference message(PyUnicode_DecodeUTF8(text, length, "backslashreplace"));
  if (message) PyErr_SetObject(type, message.get());
}

void raise_tensel_error() {
  try {
    throw;
  } catch (const IndexError& error) {
    set_error(PyExc_IndexError, error.what());
  } catch (const ValueError& error) {
    set_error(PyExc_ValueError, error.what());
  } catch (const TypeError& error) {
    set_error(PyExc_TypeError, error.what());
  } catch (const NotImplementedError& error) {
    set_error(PyExc_NotImplementedError, error.what());
  } catch (const OutOfMemoryError& error) {
    set_error(import_from("tensel._constants", "OutOfMemoryError").get(), error.what());
  }
}

}  // namespace

void raise_in_python() noexcept {
  try {
    raise_tensel_error();
  } catch (const PythonError&) {
    return;
  } catch (const std::bad_alloc&) {
    PyErr_NoMemory();
  } catch (const std::exception& error) {
    set_error(PyExc_RuntimeError, error.what());
  } catch (...) {
    set_error(PyExc_RuntimeError, "unknown C++ exception");
  }
}

void release_owner(void* owner) noexcept {
  // A tensor that C++ holds may outlive the interpreter.
  if (Py_IsInitialized() == 0) return;
  const PyGILState_STATE state = PyGILState_Ensure();
  Py_DECREF(static_cast<PyObject*>(owner));
  PyGILState_Release(state);
}

}  // namespace tensel::python
