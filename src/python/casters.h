// Lets functions bound with nanobind, in any module, take and return tensors, numbers, dtypes and
// devices.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>

#include "python/extension/host.h"
#include "python/interpreter.h"

namespace tensel::python {

template <class T>
bool cast_from_python(Conversions<T> Host::* conversions, PyObject* source, T& value) noexcept {
  try {
    const Host* host = import_host();
    if (host == nullptr) throw PythonError();
    const std::optional<T> converted = (host->*conversions).from_python(source);
    if (converted) value = *converted;
    return converted.has_value();
  } catch (...) {
    PyErr_Clear();
    return false;
  }
}

template <class T>
PyObject* cast_to_python(Conversions<T> Host::* conversions, const T& value) noexcept {
  const Host* host = import_host();
  try {
    return host != nullptr ? (host->*conversions).to_python(value) : nullptr;
  } catch (...) {
    host->raise_in_python();
    return nullptr;
  }
}

}  // namespace tensel::python

#define TENSEL_CASTER(Type, python_name, conversions)                                        \
  template <>                                                                                \
  struct nanobind::detail::type_caster<tensel::Type> {                                       \
    NB_TYPE_CASTER(tensel::Type, const_name(python_name))                                    \
                                                                                             \
    bool from_python(handle source, uint32_t /*flags*/, cleanup_list* /*unused*/) noexcept { \
      return cast_from_python(&tensel::python::Host::conversions, source.ptr(), value);      \
    }                                                                                        \
    static handle from_cpp(const Value& result, rv_policy /*policy*/,                        \
                           cleanup_list* /*unused*/) noexcept {                              \
      return cast_to_python(&tensel::python::Host::conversions, result);                     \
    }                                                                                        \
  };
TENSEL_CASTER(Tensor, "tensel.Tensor", tensor)
TENSEL_CASTER(Scalar, "bool | int | float", scalar)
TENSEL_CASTER(ScalarType, "tensel.dtype", dtype)
TENSEL_CASTER(Device, "tensel.device", device)
#undef TENSEL_CASTER
