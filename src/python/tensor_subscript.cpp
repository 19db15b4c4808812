// Python's `t[...]`.
#include "python/objects.h"
#include "python/tensor_slots.h"

namespace tensel::python {
namespace {

Tensor basic_view(const Tensor& self, PyObject* key) {
  const bool is_tuple = PyTuple_Check(key);
  PyObject* const* items = is_tuple ? PySequence_Fast_ITEMS(key) : &key;
  const Py_ssize_t count = is_tuple ? PyTuple_GET_SIZE(key) : 1;
  Tensor view = alias_of(self);
  int64_t dim = 0;
  for (Py_ssize_t i = 0; i < count; ++i) {
    PyObject* item = items[i];
    if (const auto index = to_integer(item, Matching::Exact)) {
      view = view.select(dim, *index);
    } else if (PySlice_Check(item)) {
      Py_ssize_t start = 0, stop = 0, step = 0;
      check_status(PySlice_Unpack(item, &start, &stop, &step));
      view = view.slice(dim++, start, stop, step);
    } else if (item == Py_None) {
      view = view.unsqueeze(dim++);
    } else {
      TENSEL_CHECK_INDEX(item == Py_Ellipsis, "cannot index with a ", type_name(item));
      dim = view.dim();
      for (Py_ssize_t j = i + 1; j < count; ++j) dim -= items[j] != Py_None;
    }
  }
  return view;
}

PyObject* get_item(PyObject* self, PyObject* key) {
  return guarded([&] { return wrap(basic_view(unwrap(self), key)); });
}

int set_item(PyObject* self, PyObject* key, PyObject* value) {
  return guarded([&] {
    TENSEL_CHECK_TYPE(value != nullptr, "a tensor's elements cannot be deleted");
    const Tensor view = basic_view(unwrap(self), key);
    is_tensor(value) ? view.copy_(unwrap(value)) : view.fill_(to_scalar(value).value());
    return 0;
  });
}

Py_ssize_t length(PyObject* self) {
  return guarded([&] {
    TENSEL_CHECK_TYPE(unwrap(self).dim() > 0, "len() of a 0-dim tensor");
    return static_cast<Py_ssize_t>(unwrap(self).size(0));
  });
}

}  // namespace

std::vector<PyType_Slot> subscript_slots() {
  return {{Py_mp_subscript, as_slot(get_item)},
          {Py_mp_ass_subscript, as_slot(set_item)},
          {Py_mp_length, as_slot(length)}};
}

}  // namespace tensel::python
