// Lets functions bound with nanobind take and return tensors, dtypes, devices and numbers.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>

#include "python/objects.h"

namespace tensel::python {

inline std::optional<Tensor> to_tensor(PyObject* object) {
  return is_tensor(object) ? std::optional(unwrap(object)) : std::nullopt;
}

}  // namespace tensel::python

#define TENSEL_CASTER(Type, python_name, convert)                                            \
  template <>                                                                                \
  struct nanobind::detail::type_caster<tensel::Type> {                                       \
    NB_TYPE_CASTER(tensel::Type, const_name(python_name))                                    \
                                                                                             \
    bool from_python(handle source, uint32_t /*flags*/, cleanup_list* /*unused*/) noexcept { \
      try {                                                                                  \
        const auto converted = tensel::python::convert(source.ptr());                        \
        if (converted) value = *converted;                                                   \
        return converted.has_value();                                                        \
      } catch (...) {                                                                        \
        PyErr_Clear();                                                                       \
        return false;                                                                        \
      }                                                                                      \
    }                                                                                        \
    static handle from_cpp(const Value& result, rv_policy /*policy*/,                        \
                           cleanup_list* /*unused*/) noexcept {                              \
      return tensel::python::guarded([&] { return tensel::python::wrap(result); });          \
    }                                                                                        \
  };
TENSEL_CASTER(Tensor, "Tensor", to_tensor)
TENSEL_CASTER(Scalar, "Number", to_scalar)
TENSEL_CASTER(ScalarType, "dtype", to_dtype)
TENSEL_CASTER(Device, "device", to_device)
#undef TENSEL_CASTER
