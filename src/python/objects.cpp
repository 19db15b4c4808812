#include "python/objects.h"

#include <algorithm>

#include "python/buffers.h"

namespace tensel::python {
namespace {

constexpr const char* kFormatNames[] = {"contiguous_format", "preserve_format", "channels_last",
                                        "channels_last_3d"};

PyObject* dtypes[kDtypeCount];
PyObject* memory_formats[std::size(kFormatNames)];
PyObject* device_type;
PyObject* cpu_device;
PyTypeObject* size_type;

template <class Enum, size_t N>
std::optional<Enum> position_in(PyObject* const (&constants)[N], PyObject* object) {
  const auto* found = std::find(constants, constants + N, object);
  if (found == constants + N) return std::nullopt;
  return static_cast<Enum>(found - constants);
}

/// PyTorch raises one exception for a size or an index that overflows, and another for an operand.
int64_t read_long(PyObject* object, PyObject* exception = PyExc_ValueError) {
  int overflow = 0;
  const int64_t value = PyLong_AsLongLongAndOverflow(object, &overflow);
  if (overflow == 0) return value;
  PyErr_SetString(exception, "the integer does not fit int64");
  throw PythonError();
}

PyObject* fill_tuple(PyObject* empty, IntList values) {
  Reference tuple = own(empty);
  for (int64_t i = 0; i < values.ssize(); ++i) {
    PyTuple_SET_ITEM(empty, i, checked(PyLong_FromLongLong(values[i])));
  }
  return tuple.release();
}

/// Turns a tuple, which a tuple's slot has just returned, into a Size.
PyObject* as_size(PyObject* result) {
  if (result == nullptr || !PyTuple_CheckExact(result)) return result;
  const Reference tuple(result);
  return PyObject_CallOneArg(reinterpret_cast<PyObject*>(size_type), result);
}

PyObject* size_create(PyTypeObject* /*type*/, PyObject* arguments, PyObject* keywords) {
  return guarded([&] {
    const Reference items = own(PyTuple_Type.tp_new(&PyTuple_Type, arguments, keywords));
    std::vector<int64_t> sizes;
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(items.get()); ++i) {
      PyObject* item = PyTuple_GET_ITEM(items.get(), i);
      const auto size = to_integer(item);
      TENSEL_CHECK_TYPE(size, "Size() takes integers, but item ", i, " is a ", type_name(item));
      sizes.push_back(*size);
    }
    return fill_tuple(new_tuple(size_type, std::ssize(sizes)), sizes);
  });
}
PyObject* size_subscript(PyObject* self, PyObject* key) {
  return as_size(PyTuple_Type.tp_as_mapping->mp_subscript(self, key));
}
PyObject* size_add(PyObject* left, PyObject* right) {
  if (!PyTuple_Check(left) || !PyTuple_Check(right)) return Py_NewRef(Py_NotImplemented);
  PyObject* joined = PyTuple_Type.tp_as_sequence->sq_concat(left, right);
  if (joined == nullptr) return nullptr;
  // A tuple of other things stays a tuple.
  PyObject** items = PySequence_Fast_ITEMS(joined);
  const auto is_integer = [](PyObject* item) { return PyLong_CheckExact(item); };
  return std::all_of(items, items + PyTuple_GET_SIZE(joined), is_integer) ? as_size(joined)
                                                                          : joined;
}
PyObject* size_repeat(PyObject* self, Py_ssize_t count) {
  return as_size(PyTuple_Type.tp_as_sequence->sq_repeat(self, count));
}
PyObject* size_repr(PyObject* self) {
  return guarded(
      [&] { return PyUnicode_FromFormat("tensel.Size(%R)", own(PySequence_List(self)).get()); });
}
PyObject* size_numel(PyObject* self, PyObject* /*unused*/) {
  return guarded([&] { return PyObject_CallOneArg(import_from("math", "prod").get(), self); });
}

void define_size(PyObject* module) {
  static PyMethodDef methods[] = {{"numel", size_numel, METH_NOARGS, "The product of the sizes."},
                                  {}};
  PyType_Slot slots[] = {{Py_tp_doc, const_cast<char*>("A tensor's sizes.")},
                         {Py_tp_repr, as_slot(size_repr)},
                         {Py_mp_subscript, as_slot(size_subscript)},
                         {Py_tp_new, as_slot(size_create)},
                         {Py_nb_add, as_slot(size_add)},
                         {Py_sq_repeat, as_slot(size_repeat)},
                         {Py_tp_methods, methods},
                         {}};
  PyType_Spec spec = {"tensel.Size", 0, 0, Py_TPFLAGS_DEFAULT, slots};
  size_type = reinterpret_cast<PyTypeObject*>(
      checked(PyType_FromSpecWithBases(&spec, reinterpret_cast<PyObject*>(&PyTuple_Type))));
  check_status(PyModule_AddType(module, size_type));
}

}  // namespace

PyTypeObject* tensor_type = nullptr;

PyObject* wrap(Tensor tensor) {
  if (!tensor.defined()) return Py_NewRef(Py_None);
  // Each object has a layout of its own to change in place.
  if (tensor.use_count() > 1) tensor = alias_of(tensor);
  TensorObject* object = PyObject_New(TensorObject, tensor_type);
  if (object == nullptr) throw PythonError();
  new (&object->tensor) Tensor(std::move(tensor));
  object->weak_references = nullptr;
  return &object->header;
}

PyObject* wrap(const Scalar& number) {
  if (number.isFloatingPoint()) return checked(PyFloat_FromDouble(number.cast<double>()));
  if (number.isBoolean()) return PyBool_FromLong(number.cast<int64_t>());
  return checked(PyLong_FromLongLong(number.cast<int64_t>()));
}

PyObject* wrap(ScalarType dtype) { return Py_NewRef(dtypes[index_of(dtype)]); }

PyObject* wrap(Device device) {
  if (device.is_cpu()) return Py_NewRef(cpu_device);
  return checked(PyObject_CallFunction(device_type, "si", "cuda", device.index()));
}

PyObject* wrap_size(IntList sizes) {
  // Allocating may run a finalizer that resizes the tensor.
  const DimVector kept(sizes);
  return fill_tuple(new_tuple(size_type, kept.ssize()), kept);
}

PyObject* new_tuple(PyTypeObject* type, Py_ssize_t length) {
  if (type == &PyTuple_Type) return checked(PyTuple_New(length));
  PyObject* tuple = checked(type->tp_alloc(type, length));
#if PY_VERSION_HEX >= 0x030E0000
  reinterpret_cast<PyTupleObject*>(tuple)->ob_hash = -1;
#endif
  return tuple;
}

PyObject* wrap_tuple(IntList values) {
  const DimVector kept(values);
  return fill_tuple(PyTuple_New(kept.ssize()), kept);
}

std::optional<int64_t> to_any_integer(PyObject* object, Matching matching) {
  if (PyLong_Check(object)) {
    return PyBool_Check(object) ? std::nullopt : std::optional(read_long(object));
  }
  if (matching == Matching::Exact || PyIndex_Check(object) == 0) return std::nullopt;
  const Reference integer(PyNumber_Index(object));
  if (integer) return read_long(integer.get());
  // Tensors and arrays have `__index__` whatever they hold.
  if (PyErr_ExceptionMatches(PyExc_TypeError) == 0) throw PythonError();
  PyErr_Clear();
  return std::nullopt;
}

std::optional<Scalar> to_scalar(PyObject* object, Matching matching) {
  if (PyBool_Check(object)) return object == Py_True;
  if (PyLong_Check(object)) return read_long(object, PyExc_OverflowError);
  if (PyFloat_Check(object)) return PyFloat_AS_DOUBLE(object);
  if (matching == Matching::Exact) return std::nullopt;
  if (is_tensor(object)) {
    return unwrap(object).dim() == 0 ? std::optional(unwrap(object).item()) : std::nullopt;
  }
  if (const auto element = read_scalar_buffer(object)) return element;
  // Of the sequences, NumPy's arrays have `__index__`.
  return PySequence_Check(object) != 0 ? std::nullopt : to_integer(object);
}

std::optional<ScalarType> to_dtype(PyObject* object) {
  if (object == reinterpret_cast<PyObject*>(&PyFloat_Type)) return kDouble;
  if (object == reinterpret_cast<PyObject*>(&PyLong_Type)) return kLong;
  if (object == reinterpret_cast<PyObject*>(&PyBool_Type)) return kBool;
  return position_in<ScalarType>(dtypes, object);
}

std::optional<Device> to_device(PyObject* object) {
  if (object == cpu_device) return kCPU;
  if (const auto index = to_integer(object, Matching::Exact)) {
    TENSEL_CHECK(*index >= 0, "device index ", *index, " is negative");
    return Device(kCUDA, *index);
  }
  if (!PyUnicode_Check(object) && reinterpret_cast<PyObject*>(Py_TYPE(object)) != device_type) {
    return std::nullopt;
  }
  const Reference text = own(PyObject_Str(object));
  const char* name = PyUnicode_AsUTF8(text.get());
  if (name == nullptr) throw PythonError();
  return Device(std::string_view(name));
}

std::optional<MemoryFormat> to_memory_format(PyObject* object) {
  return position_in<MemoryFormat>(memory_formats, object);
}

void define_constants(PyObject* module) {
  const auto constant = [](const char* name) {
    return import_from("tensel._constants", name).release();
  };
  for (int i = 0; i < kDtypeCount; ++i) dtypes[i] = constant(name_of(static_cast<ScalarType>(i)));
  std::transform(std::begin(kFormatNames), std::end(kFormatNames), memory_formats, constant);
  device_type = constant("device");
  cpu_device = checked(PyObject_CallFunction(device_type, "s", "cpu"));
  define_size(module);
}

}  // namespace tensel::python
