// Python's operators on tensors, each a call of a declared operator.
#include <algorithm>

#include "python/operators.h"
#include "python/tensor_slots.h"

namespace tensel::python {
namespace {

template <size_t N>
struct Name {
  constexpr Name(const char (&name)[N]) { std::copy_n(name, N, text); }
  char text[N]{};
};

template <Name name>
PyObject* function() {
  static PyObject* found = nullptr;
  if (found == nullptr) found = import_from("tensel._ops", name.text).release();
  return found;
}

template <Name name>
PyObject* unary(PyObject* self) {
  return guarded([&] { return PyObject_CallOneArg(function<name>(), self); });
}

template <Name name>
PyObject* binary(PyObject* left, PyObject* right) {
  return guarded([&] {
    PyObject* arguments[] = {left, right};
    PyObject* result = try_call(function<name>(), {arguments, 2});
    return result != nullptr ? result : Py_NewRef(Py_NotImplemented);
  });
}

/// For operators that take a number on the right alone.
template <Name name, Name reflected>
PyObject* reflecting(PyObject* left, PyObject* right) {
  return is_tensor(left) ? binary<name>(left, right) : binary<reflected>(right, left);
}

template <Name name>
PyObject* ternary(PyObject* left, PyObject* right, PyObject* modulus) {
  return modulus == Py_None ? binary<name>(left, right) : Py_NewRef(Py_NotImplemented);
}

PyObject* compare(PyObject* self, PyObject* other, int relation) {
  switch (relation) {
    case Py_LT: return binary<"lt">(self, other);
    case Py_LE: return binary<"le">(self, other);
    case Py_EQ: return binary<"eq">(self, other);
    case Py_NE: return binary<"ne">(self, other);
    case Py_GT: return binary<"gt">(self, other);
    default: return binary<"ge">(self, other);
  }
}

PyObject* positive(PyObject* self) {
  return guarded([&] {
    TENSEL_CHECK(unwrap(self).dtype() != kBool, "unary + is not defined for a bool tensor");
    return Py_NewRef(self);
  });
}

int to_truth(PyObject* self) {
  return guarded([&] {
    const Tensor& tensor = unwrap(self);
    TENSEL_CHECK(tensor.numel() == 1, "the truth of a tensor with ", tensor.numel(),
                 " elements is ambiguous; use any() or all()");
    return tensor.item().cast<bool>() ? 1 : 0;
  });
}

Scalar only_element(PyObject* self) {
  const Tensor& tensor = unwrap(self);
  TENSEL_CHECK_VALUE(tensor.numel() == 1, "a tensor with ", tensor.numel(),
                     " elements cannot be converted to a number");
  return tensor.item();
}

PyObject* to_float(PyObject* self) {
  return guarded([&] { return PyFloat_FromDouble(only_element(self).cast<double>()); });
}

PyObject* to_int(PyObject* self) {
  return guarded([&] {
    const Scalar value = only_element(self);
    return value.isFloatingPoint() ? PyLong_FromDouble(value.cast<double>())
                                   : PyLong_FromLongLong(value.cast<int64_t>());
  });
}

PyObject* to_index(PyObject* self) {
  return guarded([&] {
    const Tensor& tensor = unwrap(self);
    TENSEL_CHECK_TYPE(tensor.numel() == 1 && !tensor.is_floating_point(),
                      "only an integer tensor with one element can be an index");
    return to_int(self);
  });
}

}  // namespace

std::vector<PyType_Slot> number_slots() {
  return {
      {Py_nb_add, as_slot(reflecting<"add", "add">)},
      {Py_nb_subtract, as_slot(reflecting<"sub", "rsub">)},
      {Py_nb_multiply, as_slot(reflecting<"mul", "mul">)},
      {Py_nb_true_divide, as_slot(binary<"div">)},
      {Py_nb_floor_divide, as_slot(binary<"floor_divide">)},
      {Py_nb_remainder, as_slot(binary<"remainder">)},
      {Py_nb_power, as_slot(ternary<"pow">)},
      {Py_nb_matrix_multiply, as_slot(binary<"matmul">)},
      {Py_nb_and, as_slot(binary<"bitwise_and">)},
      {Py_nb_or, as_slot(binary<"bitwise_or">)},
      {Py_nb_xor, as_slot(binary<"bitwise_xor">)},
      {Py_nb_lshift, as_slot(binary<"bitwise_left_shift">)},
      {Py_nb_rshift, as_slot(binary<"bitwise_right_shift">)},
      {Py_nb_inplace_add, as_slot(binary<"add_">)},
      {Py_nb_inplace_subtract, as_slot(binary<"sub_">)},
      {Py_nb_inplace_multiply, as_slot(binary<"mul_">)},
      {Py_nb_inplace_true_divide, as_slot(binary<"div_">)},
      {Py_nb_inplace_floor_divide, as_slot(binary<"floor_divide_">)},
      {Py_nb_inplace_remainder, as_slot(binary<"remainder_">)},
      {Py_nb_inplace_power, as_slot(ternary<"pow_">)},
      {Py_nb_inplace_and, as_slot(binary<"bitwise_and_">)},
      {Py_nb_inplace_or, as_slot(binary<"bitwise_or_">)},
      {Py_nb_inplace_xor, as_slot(binary<"bitwise_xor_">)},
      {Py_nb_inplace_lshift, as_slot(binary<"bitwise_left_shift_">)},
      {Py_nb_inplace_rshift, as_slot(binary<"bitwise_right_shift_">)},
      {Py_nb_negative, as_slot(unary<"neg">)},
      {Py_nb_absolute, as_slot(unary<"abs">)},
      {Py_nb_invert, as_slot(unary<"bitwise_not">)},
      {Py_nb_positive, as_slot(positive)},
      {Py_nb_bool, as_slot(to_truth)},
      {Py_nb_float, as_slot(to_float)},
      {Py_nb_int, as_slot(to_int)},
      {Py_nb_index, as_slot(to_index)},
      {Py_tp_richcompare, as_slot(compare)},
  };
}

}  // namespace tensel::python
