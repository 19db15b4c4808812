// Turns a run-time dtype into a C++ type.
#pragma once

#include "tensel/core/dtype.h"
#include "tensel/core/error.h"

namespace tensel {

[[noreturn]] void refuse_dtype(ScalarType dtype, DtypeSet supported);

inline void check_dtype(ScalarType dtype, DtypeSet supported) {
  if (!supported.contains(dtype)) refuse_dtype(dtype, supported);
}

/// Calls `body` with the element type as its template argument, and throws for a dtype outside
/// `Supported`:  visit_dtype<kFloatingDtypes>(t.scalar_type(), [&]<class T>() { ... });
template <DtypeSet Supported = kAllDtypes, class Body>
decltype(auto) visit_dtype(ScalarType dtype, Body&& body) {
  switch (dtype) {
#define TENSEL_CASE(type, name, python_name)                                            \
  case k##name:                                                                         \
    if constexpr (Supported.contains(k##name)) return body.template operator()<type>(); \
    break;
    TENSEL_FOR_EACH_DTYPE(TENSEL_CASE)
#undef TENSEL_CASE
  }
  refuse_dtype(dtype, Supported);
}

/// Like visit_dtype, for code that only moves elements: the type is an unsigned integer of `width`
/// bytes.
template <class Body>
decltype(auto) visit_width(int64_t width, Body&& body) {
  switch (width) {
    case 1: return body.template operator()<uint8_t>();
    case 2: return body.template operator()<uint16_t>();
    case 4: return body.template operator()<uint32_t>();
    default: return body.template operator()<uint64_t>();
  }
}

}  // namespace tensel
