#include "python/nested_lists.h"

#include "python/buffers.h"
#include "python/gil.h"
#include "python/objects.h"
#include "tensel/core/visit_dtype.h"

namespace tensel::python {
namespace {

bool is_number(PyObject* object) { return PyLong_Check(object) || PyFloat_Check(object); }

/// A tensor or an array as a tensor; undefined for anything else.
Tensor as_block(PyObject* object) {
  if (PyList_Check(object) || PyTuple_Check(object)) return {};
  if (is_tensor(object)) return alias_of(unwrap(object));
  return PyObject_CheckBuffer(object) != 0 && !PyBytes_Check(object) ? from_buffer(object)
                                                                     : Tensor();
}

/// The items as a list or tuple.
Reference items_of(PyObject* object) {
  const bool is_text = PyUnicode_Check(object) || PyBytes_Check(object);
  TENSEL_CHECK_TYPE(PySequence_Check(object) != 0 && !is_text,
                    "tensor: expected numbers, not an object of type ", type_name(object));
  return own(PySequence_Fast(object, "tensor: expected a sequence"));
}

/// The sizes that the first item at each level implies.
DimVector leading_sizes(PyObject* data) {
  DimVector sizes;
  for (Reference object = share(data); !is_number(object.get());) {
    if (const Tensor block = as_block(object.get()); block.defined()) {
      sizes.append(block.sizes());
      break;
    }
    TENSEL_CHECK_VALUE(sizes.ssize() < kMaxRank, "tensor: the data is nested more than ", kMaxRank,
                       " deep, or contains itself");
    const Reference items = items_of(object.get());
    sizes.push_back(PySequence_Fast_GET_SIZE(items.get()));
    if (sizes.back() == 0) break;
    object = share(PySequence_Fast_GET_ITEM(items.get(), 0));
  }
  return sizes;
}

/// Checks `object` against the sizes from `dim` on, and gives its numbers and blocks to `visitor`
/// in order.
template <class Visitor>
void walk(PyObject* object, IntList sizes, int64_t dim, Visitor& visitor) {
  const bool is_leaf = dim == sizes.ssize();
  if (is_leaf && is_number(object)) return visitor.number(object);
  TENSEL_CHECK_TYPE(!is_number(object), "tensor: expected a sequence of length ", sizes[dim],
                    " at dimension ", dim, ", not a number");
  // Converting an item may run code that changes its container.
  const Reference kept = share(object);
  if (const Tensor block = as_block(object); block.defined()) {
    TENSEL_CHECK_VALUE(block.sizes() == sizes.slice(dim) || (is_leaf && block.numel() == 1),
                       "tensor: expected an item of size ", sizes.slice(dim), " at dimension ", dim,
                       ", not ", block.sizes());
    return visitor.block(block);
  }
  // Lists that repeat one another can be small, and yet take years to walk.
  check_status(PyErr_CheckSignals());
  const Reference items = items_of(object);
  TENSEL_CHECK_TYPE(!is_leaf, "tensor: expected a number at dimension ", dim, ", not a ",
                    type_name(object));
  for (int64_t i = 0;; ++i) {
    const Py_ssize_t length = PySequence_Fast_GET_SIZE(items.get());
    TENSEL_CHECK_VALUE(length == sizes[dim], "tensor: expected a sequence of length ", sizes[dim],
                       " at dimension ", dim, ", not ", length);
    if (i == length) break;
    PyObject* item = PySequence_Fast_GET_ITEM(items.get(), i);
    if (dim + 1 == sizes.ssize() && is_number(item)) {
      visitor.number(item);
    } else {
      walk(item, sizes, dim + 1, visitor);
    }
  }
}

struct DtypeFinder {
  void meet(ScalarType other) { dtype = promote_types(dtype.value_or(other), other); }
  void block(const Tensor& tensor) { meet(tensor.dtype()); }
  void number(PyObject* object) {
    if (PyLong_Check(object)) return meet(PyBool_Check(object) ? kBool : kLong);
    // NumPy's float64 derives from float.
    meet(PyFloat_CheckExact(object) || PyObject_CheckBuffer(object) == 0 ? kDefaultFloat : kDouble);
  }

  std::optional<ScalarType> dtype;
};

template <class T>
struct Writer {
  void block(const Tensor& tensor) {
    result.as_strided(tensor.sizes(), packed_strides(tensor.sizes()), position).copy_(tensor);
    position += tensor.numel();
  }
  void number(PyObject* object) {
    if constexpr (is_floating(dtype_of<T>)) {
      const double real =
          PyLong_Check(object) ? PyLong_AsDouble(object) : PyFloat_AS_DOUBLE(object);
      if (real == -1 && PyErr_Occurred() != nullptr) throw PythonError();
      data[position++] = convert<T>(real);
    } else {
      const auto integer = to_integer(object, Matching::Exact);
      const Scalar value = integer ? *integer : to_scalar(object, Matching::Exact).value_or(0);
      // As in PyTorch, -1 is a way to write 255.
      const bool wraps = dtype_of<T> == kByte && !value.isFloatingPoint() && value.fits<int8_t>();
      TENSEL_CHECK(value.fits<T>() || wraps, "tensor: value ", value, " cannot be converted to ",
                   dtype_of<T>, " without overflow");
      data[position++] = value.cast<T>();
    }
  }

  const Tensor& result;
  T* data = result.data_ptr<T>();
  int64_t position = 0;
};

template <class T>
PyObject* wrap_element(const T* element) {
  // Scalar::load reads any nonzero byte as true.
  return wrap(std::is_same_v<T, bool> ? Scalar::load(element, kBool) : Scalar(*element));
}

template <class T>
PyObject* nest(const T* data, IntList sizes, IntList strides) {
  if (sizes.empty()) return wrap_element(data);
  Reference list = own(PyList_New(sizes[0]));
  for (int64_t i = 0; i < sizes[0]; ++i) {
    const T* item = data + i * strides[0];
    PyList_SET_ITEM(
        list.get(), i,
        sizes.size() == 1 ? wrap_element(item) : nest(item, sizes.slice(1), strides.slice(1)));
  }
  return list.release();
}

}  // namespace

Tensor from_nested(PyObject* data, std::optional<ScalarType> dtype) {
  const DimVector sizes = leading_sizes(data);
  // Allocating before any walk refuses an absurd size at once.
  Tensor result = allocate(sizes, dtype.value_or(kDefaultFloat));
  if (!dtype) {
    DtypeFinder finder;
    walk(data, sizes, 0, finder);
    if (finder.dtype && finder.dtype != result.dtype()) result = allocate(sizes, *finder.dtype);
  }
  visit_dtype(result.dtype(), [&]<class T>() {
    Writer<T> writer{result};
    walk(data, sizes, 0, writer);
  });
  return result;
}

PyObject* to_nested(const Tensor& tensor) {
  // Allocating a list may run a finalizer that resizes the tensor.
  Snapshots snapshots;
  const Tensor host = snapshots.take(tensor).cpu();
  const DimVector strides = host.numel() > 0 ? DimVector(host.strides()) : DimVector(host.dim(), 0);
  return visit_dtype(host.dtype(), [&]<class T>() {
    return nest(host.const_data_ptr<T>(), host.sizes(), strides);
  });
}

}  // namespace tensel::python
