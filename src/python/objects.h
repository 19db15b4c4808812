// tensel's values as Python objects, and back.
#pragma once

#include <optional>

#include "python/interpreter.h"
#include "tensel/ops/tensor.h"

namespace tensel::python {

struct TensorObject {
  PyObject header;
  Tensor tensor;
  PyObject* weak_references;
};

extern PyTypeObject* tensor_type;

inline bool is_tensor(PyObject* object) { return PyObject_TypeCheck(object, tensor_type) != 0; }
/// `object` is a tensor.
inline const Tensor& unwrap(PyObject* object) {
  return reinterpret_cast<TensorObject*>(object)->tensor;
}

// Each returns a new reference, or throws.
/// An undefined tensor becomes None.
PyObject* wrap(Tensor tensor);
PyObject* wrap(const Scalar& number);
PyObject* wrap(ScalarType dtype);
PyObject* wrap(Device device);
PyObject* wrap_size(IntList sizes);
PyObject* wrap_tuple(IntList values);
/// An instance of tuple or a subclass, whose items the caller must set.
PyObject* new_tuple(PyTypeObject* type, Py_ssize_t length);

/// How far a conversion goes. Exact ones run no Python code. Lenient ones also take NumPy's
/// scalars, one-element tensors and whatever has `__index__`.
enum class Matching : uint8_t { Exact, Lenient };

// Each gives nothing for an object of another type, and throws for a value out of range.
std::optional<int64_t> to_any_integer(PyObject* object, Matching matching);
TENSEL_ALWAYS_INLINE std::optional<int64_t> to_integer(PyObject* object,
                                                       Matching matching = Matching::Lenient) {
  if (PyLong_CheckExact(object)) {
    int overflow = 0;
    const int64_t value = PyLong_AsLongLongAndOverflow(object, &overflow);
    if (overflow == 0) return value;
  } else if (matching == Matching::Exact && !PyLong_Check(object)) {
    return std::nullopt;
  }
  // Unpacking keeps the common case's optional out of memory.
  const auto integer = to_any_integer(object, matching);
  if (!integer) return std::nullopt;
  return *integer;  // NOLINT(bugprone-optional-value-conversion)
}
std::optional<Scalar> to_scalar(PyObject* object, Matching matching = Matching::Lenient);
std::optional<ScalarType> to_dtype(PyObject* object);
std::optional<Device> to_device(PyObject* object);
std::optional<MemoryFormat> to_memory_format(PyObject* object);
const Storage* to_storage(PyObject* object);
const Generator* to_generator(PyObject* object);

/// Finds the constants that the package defines, and adds Size.
void define_constants(PyObject* module);
void define_tensor(PyObject* module);

}  // namespace tensel::python
