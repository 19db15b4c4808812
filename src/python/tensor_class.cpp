// The Tensor class: its lifetime and its accessors. Declared operators and tensel/_methods.py add
// the other methods.
#include <functional>

#include "python/buffers.h"
#include "python/nested_lists.h"
#include "python/operators.h"
#include "python/tensor_slots.h"

// Python.h must come first.
#include <structmember.h>

namespace tensel::python {
namespace {

PyObject* create(PyTypeObject* type, PyObject* arguments, PyObject* keywords) {
  return guarded([&] {
    const Reference construct = import_from("tensel._legacy", "construct");
    const Reference made = own(PyObject_Call(construct.get(), arguments, keywords));
    TENSEL_CHECK_TYPE(is_tensor(made.get()), "expected a Tensor, not a ", type_name(made.get()));
    Tensor tensor = alias_of(unwrap(made.get()));
    PyObject* self = checked(type->tp_alloc(type, 0));
    new (&reinterpret_cast<TensorObject*>(self)->tensor) Tensor(std::move(tensor));
    return self;
  });
}

void destroy(PyObject* self) {
  auto* object = reinterpret_cast<TensorObject*>(self);
  PyTypeObject* type = Py_TYPE(self);
  if (object->weak_references != nullptr) PyObject_ClearWeakRefs(self);
  object->tensor.~Tensor();
  type->tp_free(self);
  Py_DECREF(type);
}

/// Serves as a property, and as a method without arguments.
template <auto read, class Unused>
PyObject* accessor(PyObject* self, Unused* /*unused*/) {
  return guarded([&] {
    auto result = std::invoke(read, unwrap(self));
    if constexpr (std::is_same_v<decltype(result), PyObject*>) {
      return result;
    } else {
      return wrap(std::move(result));
    }
  });
}

template <auto read>
constexpr PyGetSetDef property(const char* name, const char* doc) {
  return {name, accessor<read, void>, nullptr, doc, nullptr};
}

template <auto read>
constexpr PyMethodDef method(const char* name, const char* doc) {
  return {name, accessor<read, PyObject>, METH_NOARGS, doc};
}

PyObject* shape(const Tensor& self) { return wrap_size(self.sizes()); }
uintptr_t address(const Tensor& self) { return reinterpret_cast<uintptr_t>(self.data_ptr()); }
bool is_read_only(const Tensor& self) { return self.impl().storage().is_read_only(); }

Tensor reversed_dims(const Tensor& self) {
  DimVector order;
  for (int64_t d = self.dim() - 1; d >= 0; --d) order.push_back(d);
  return self.permute(order);
}

/// The argument of `size(dim=None)` and `stride(dim=None)`.
std::optional<int64_t> optional_dim(const char* name, const Call& call) {
  const Py_ssize_t keywords = call.keywords != nullptr ? PyTuple_GET_SIZE(call.keywords) : 0;
  if (call.positional + keywords == 0) return std::nullopt;
  const bool is_dim = keywords == 0 || PyUnicode_CompareWithASCIIString(
                                           PyTuple_GET_ITEM(call.keywords, 0), "dim") == 0;
  TENSEL_CHECK_TYPE(call.positional + keywords == 1 && is_dim, name, "() takes one argument, dim");
  const auto dim = to_integer(call.arguments[0]);
  TENSEL_CHECK_TYPE(dim || call.arguments[0] == Py_None, name,
                    "() argument 'dim' must be int, not ", type_name(call.arguments[0]));
  return dim;
}

PyObject* size(PyObject* self, PyObject* const* arguments, Py_ssize_t count, PyObject* keywords) {
  return guarded([&] {
    const auto dim = optional_dim("size", {arguments, count, keywords});
    return dim ? wrap(unwrap(self).size(*dim)) : shape(unwrap(self));
  });
}

PyObject* stride(PyObject* self, PyObject* const* arguments, Py_ssize_t count, PyObject* keywords) {
  return guarded([&] {
    const auto dim = optional_dim("stride", {arguments, count, keywords});
    return dim ? wrap(unwrap(self).stride(*dim)) : wrap_tuple(unwrap(self).strides());
  });
}

Scalar is_contiguous(const Value* arguments) {
  return arguments[0].referent<Tensor>().is_contiguous(arguments[1].get<MemoryFormat>());
}

constexpr Parameter kFormatParameters[] = {
    {"input", Kind::Tensor}, {"memory_format", Kind::MemoryFormat, false, "contiguous_format"}};
constexpr Overload kIsContiguous = {
    "is_contiguous",   kMethod | kLayoutOnly,
    kFormatParameters, 1,
    is_contiguous,     "Whether the elements lie in memory in the format's order, without gaps."};

PyGetSetDef properties[] = {
    property<shape>("shape", "The sizes."),
    property<&Tensor::dim>("ndim", "The number of dimensions."),
    property<&Tensor::dtype>("dtype", "The type of the elements."),
    property<&Tensor::device>("device", "Where the elements are."),
    property<&Tensor::is_cpu>("is_cpu", "Whether the elements are in main memory."),
    property<&Tensor::is_cuda>("is_cuda", "Whether the elements are on a GPU."),
    property<&Tensor::itemsize>("itemsize", "The bytes of one element."),
    property<&Tensor::nbytes>("nbytes", "The bytes of all elements."),
    property<is_read_only>("is_read_only", "Whether the memory's owner forbids writing."),
    property<reversed_dims>("T", "A view with the dimensions reversed."),
    property<&Tensor::mT>("mT", "A view with the last two dimensions swapped."),
    {},
};

PyMethodDef methods[] = {
    {"size", as_method(size), METH_FASTCALL | METH_KEYWORDS, "The sizes, or that of `dim`."},
    {"stride", as_method(stride), METH_FASTCALL | METH_KEYWORDS, "The strides, or that of `dim`."},
    method<&Tensor::dim>("dim", "The number of dimensions."),
    method<&Tensor::dim>("ndimension", "The number of dimensions."),
    method<&Tensor::numel>("numel", "The number of elements."),
    method<&Tensor::numel>("nelement", "The number of elements."),
    method<&Tensor::element_size>("element_size", "The bytes of one element."),
    method<&Tensor::storage_offset>("storage_offset", "The first element's place in the storage."),
    method<&Tensor::is_floating_point>("is_floating_point", "Whether the dtype is floating."),
    method<&Tensor::is_signed>("is_signed", "Whether the dtype has negative values."),
    method<address>("data_ptr", "The address of the first element."),
    method<to_nested>("tolist", "The elements as nested lists, or a number if 0-dim."),
    {},
};

PyMemberDef members[] = {
    {"__weaklistoffset__", T_PYSSIZET, offsetof(TensorObject, weak_references), READONLY, nullptr},
    {}};

}  // namespace

void define_tensor(PyObject* module) {
  std::vector<PyType_Slot> slots = {
      {Py_tp_doc, const_cast<char*>("Elements of one dtype, with sizes and strides.")},
      {Py_tp_new, as_slot(create)},
      {Py_tp_dealloc, as_slot(destroy)},
      // By identity, as `==` gives a tensor.
      {Py_tp_hash, as_slot(PyBaseObject_Type.tp_hash)},
      {Py_tp_getset, properties},
      {Py_tp_methods, methods},
      {Py_tp_members, members},
      {Py_bf_getbuffer, as_slot(export_buffer)},
      {Py_bf_releasebuffer, as_slot(release_buffer)}};
  for (const auto& more : {number_slots(), subscript_slots(), std::vector<PyType_Slot>(1)}) {
    slots.insert(slots.end(), more.begin(), more.end());
  }
  PyType_Spec spec = {"tensel.Tensor", sizeof(TensorObject), 0,
                      Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, slots.data()};
  tensor_type = reinterpret_cast<PyTypeObject*>(checked(PyType_FromSpec(&spec)));
  check_status(PyModule_AddType(module, tensor_type));
  define_operator_types();
  define_operators(module, kIsContiguous);
}

}  // namespace tensel::python
