// Python's `t[...]`: turns the key into the indices that C++ takes.
#include <algorithm>
#include <span>

#include "python/gil.h"
#include "python/nested_lists.h"
#include "python/objects.h"
#include "python/scratch.h"
#include "python/tensor_slots.h"
#include "tensel/composite/tensor_index.h"
#include "tensel/ops/kernels/views.h"

namespace tensel::python {
namespace {

using indexing::TensorIndex;

TENSEL_ALWAYS_INLINE indexing::Slice to_slice(PyObject* slice) {
  Py_ssize_t start = 0;
  Py_ssize_t stop = 0;
  Py_ssize_t step = 0;
  check_status(PySlice_Unpack(slice, &start, &stop, &step));
  TENSEL_CHECK_VALUE(step > 0, "a slice's step must be positive, not ", step, "; use flip()");
  return {start, stop, step};
}

TENSEL_NOINLINE TensorIndex to_unusual_index(PyObject* item) {
  if (const auto integer = to_integer(item)) return *integer;
  const bool is_text = PyUnicode_Check(item) || PyBytes_Check(item);
  TENSEL_CHECK_INDEX(PySequence_Check(item) != 0 && !is_text,
                     "an index must be an integer, a slice, an ellipsis, None, a bool, a tensor or "
                     "a sequence, not ",
                     type_name(item));
  const Tensor indices = from_nested(item, std::nullopt);
  // An empty list has no dtype of its own, and Python's sequences mean no uint8 mask.
  const bool is_exact = indices.dtype() == kBool || indices.is_floating_point();
  return is_exact && indices.numel() > 0 ? indices : indices.to(kLong);
}

TensorIndex to_index(PyObject* item) {
  if (const auto integer = to_integer(item, Matching::Exact)) return *integer;
  if (PySlice_Check(item)) return to_slice(item);
  if (item == Py_None) return indexing::None;
  if (item == Py_Ellipsis) return indexing::Ellipsis;
  if (PyBool_Check(item)) return item == Py_True;
  return is_tensor(item) ? unwrap(item) : to_unusual_index(item);
}

/// As in PyTorch, a short list that holds more than numbers stands for a tuple.
bool stands_for_tuple(PyObject* key) {
  constexpr Py_ssize_t kLongestTuple = 31;
  if (!PyList_Check(key) || PyList_GET_SIZE(key) > kLongestTuple) return false;
  PyObject** items = PySequence_Fast_ITEMS(key);
  return std::any_of(items, items + PyList_GET_SIZE(key), [](PyObject* item) {
    return is_tensor(item) || PySequence_Check(item) != 0 || PySlice_Check(item) ||
           item == Py_None || item == Py_Ellipsis;
  });
}

class Subscript {
 public:
  explicit Subscript(PyObject* key) {
    const Reference tuple = stands_for_tuple(key) ? own(PyList_AsTuple(key)) : nullptr;
    if (tuple) key = tuple.get();
    const bool is_tuple = PyTuple_Check(key);
    const size_t count = is_tuple ? static_cast<size_t>(PyTuple_GET_SIZE(key)) : 1;
    auto* indices = scratch_.make<TensorIndex>(count, indexing::None);
    for (size_t i = 0; i < count; ++i) {
      indices[i] = to_index(is_tuple ? PyTuple_GET_ITEM(key, i) : key);
      if (indices[i].is_tensor()) gathers_ = true;
      is_large_ |= indices[i].tensor().numel() >= kLargeCall;
    }
    indices_ = {indices, count};
  }

  ArrayRef<TensorIndex> indices() const { return indices_; }
  /// Whether reading copies elements, rather than giving a view.
  bool gathers() const { return gathers_; }
  bool is_large(const Tensor& self) const { return is_large_ || self.numel() >= kLargeCall; }

  /// Calls `body` with a snapshot of `self`, without the GIL.
  template <class Body>
  decltype(auto) run_large(const Tensor& self, Snapshots& snapshots, const Body& body) {
    for (const TensorIndex& index : indices_) {
      if (index.is_tensor()) const_cast<TensorIndex&>(index) = snapshots.take(index.tensor());
    }
    const Tensor snapshot = snapshots.take(self);
    return without_gil([&] { return body(snapshot); });
  }

 private:
  Scratch scratch_;
  ArrayRef<TensorIndex> indices_;
  bool gathers_ = false;
  bool is_large_ = false;
};

/// The view that a key of only ints and slices gives, or else an undefined tensor.
Tensor plain_view(const Tensor& self, PyObject* key) {
  const bool is_tuple = PyTuple_Check(key);
  const std::span<PyObject*> items(is_tuple ? PySequence_Fast_ITEMS(key) : &key,
                                   is_tuple ? PyTuple_GET_SIZE(key) : 1);
  const auto is_plain = [](PyObject* item) {
    return PyLong_CheckExact(item) || PySlice_Check(item);
  };
  if (std::ssize(items) > self.dim() || !std::ranges::all_of(items, is_plain)) return {};
  Tensor view = alias_of(self);
  int64_t dim = 0;
  for (PyObject* item : items) {
    if (PySlice_Check(item)) {
      const indexing::Slice slice = to_slice(item);
      shape::slice_geometry(view.impl(), dim++, slice.start(), slice.stop(), slice.step());
    } else {
      shape::select_geometry(view.impl(), dim, to_integer(item).value_or(0));
    }
  }
  view.impl().refresh();
  return view;
}

Tensor read(const Tensor& self, PyObject* key) {
  if (Tensor view = plain_view(self, key); view.defined()) return view;
  Subscript subscript(key);
  const auto index = [&](const Tensor& tensor) { return tensor.index(subscript.indices()); };
  if (!subscript.gathers() || !subscript.is_large(self)) return index(self);
  Snapshots snapshots;
  return subscript.run_large(self, snapshots, index);
}

template <class Value>
void write(const Tensor& self, PyObject* key, Value value) {
  const Tensor view = plain_view(self, key);
  if constexpr (std::is_same_v<Value, Scalar>) {
    if (view.defined() && view.numel() < kLargeCall) return void(view.fill_(value));
  }
  const Tensor& target = view.defined() ? view : self;
  Subscript subscript(view.defined() ? Py_Ellipsis : key);
  const auto assign = [&](const Tensor& tensor) { tensor.index_put_(subscript.indices(), value); };
  if (!subscript.is_large(target)) return assign(target);
  Snapshots snapshots;
  if constexpr (std::is_same_v<Value, Tensor>) value = snapshots.take(value);
  subscript.run_large(target, snapshots, assign);
}

PyObject* get_item(PyObject* self, PyObject* key) {
  return guarded([&] { return wrap(read(unwrap(self), key)); });
}

int set_item(PyObject* self, PyObject* key, PyObject* value) {
  return guarded([&] {
    TENSEL_CHECK_TYPE(value != nullptr, "a tensor's elements cannot be deleted");
    if (is_tensor(value)) {
      write(unwrap(self), key, unwrap(value));
    } else if (const auto number = to_scalar(value)) {
      write(unwrap(self), key, *number);
    } else {
      TENSEL_FAIL_AS(TypeError, "cannot assign a ", type_name(value),
                     " to a tensor's elements; pass a number or a tensor");
    }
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
