#include "python/interpreter.h"

#include <cstring>

#include "tensel/core/linalg_error.h"
#include "tensel/io/files.h"

namespace tensel::python {
namespace {

/// A message may quote bytes from a file.
PyObject* decode(const char* text) {
  return PyUnicode_DecodeUTF8(text, static_cast<Py_ssize_t>(std::strlen(text)), "backslashreplace");
}

void set_error(PyObject* type, PyObject* arguments) {
  if (const Reference owned{arguments}) PyErr_SetObject(type, arguments);
}
void set_error(PyObject* type, const char* text) { set_error(type, decode(text)); }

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
  } catch (const FileError& error) {
    set_error(PyExc_OSError, Py_BuildValue("(iN)", error.code(), decode(error.what())));
  } catch (const LinAlgError& error) {
    set_error(import_from("tensel.linalg", "LinAlgError").get(), error.what());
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
  const PyGILState_STATE state = wait_for_gil(PyGILState_Ensure);
  Py_DECREF(static_cast<PyObject*>(owner));
  PyGILState_Release(state);
}

}  // namespace tensel::python
