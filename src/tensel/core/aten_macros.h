// ATen's macros for users' own loops. A file that also includes libtorch gets libtorch's.
#pragma once

#include "tensel/core/visit_dtype.h"

/// Calls a lambda in which `scalar_t` is the element type, and throws for a dtype outside the
/// DtypeSet:  TENSEL_DISPATCH(tensel::kFloatingDtypes, t.scalar_type(), "name", [&] { ... });
#define TENSEL_DISPATCH(dtypes, dtype, name, ...)          \
  ::tensel::visit_dtype<(dtypes)>(                         \
      ::tensel::detail::dispatchable(dtype, dtypes, name), \
      [&]<class scalar_t>() -> decltype(auto) { return (__VA_ARGS__)(); })

namespace tensel::detail {

inline constexpr DtypeSet kAtenFloating = DtypeSet::of(kFloat, kDouble);
inline constexpr DtypeSet kAtenAll = kAtenFloating | kIntegerDtypes;

inline ScalarType dispatchable(ScalarType dtype, DtypeSet supported, std::string_view name) {
  TENSEL_CHECK_AS(NotImplementedError, supported.contains(dtype), name, ": not implemented for ",
                  dtype);
  return dtype;
}

}  // namespace tensel::detail

#ifndef TORCH_CHECK
#define TORCH_CHECK(...) TENSEL_CHECK(__VA_ARGS__)
#define TORCH_CHECK_INDEX(...) TENSEL_CHECK_INDEX(__VA_ARGS__)
#define TORCH_CHECK_VALUE(...) TENSEL_CHECK_VALUE(__VA_ARGS__)
#define TORCH_CHECK_TYPE(...) TENSEL_CHECK_TYPE(__VA_ARGS__)
#endif

#ifndef AT_DISPATCH_ALL_TYPES
// clang-format off
#define AT_DISPATCH_ALL_TYPES(...) TENSEL_DISPATCH(::tensel::detail::kAtenAll, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND(a, ...) AT_DISPATCH_ALL_TYPES_AND3(a, a, a, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND2(a, b, ...) AT_DISPATCH_ALL_TYPES_AND3(a, b, b, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND3(a, b, c, ...) \
  TENSEL_DISPATCH(::tensel::detail::kAtenAll | ::tensel::DtypeSet::of(a, b, c), __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES(...) TENSEL_DISPATCH(::tensel::detail::kAtenFloating, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND(a, ...) AT_DISPATCH_FLOATING_TYPES_AND2(a, a, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND_HALF(...) AT_DISPATCH_FLOATING_TYPES_AND(::tensel::kHalf, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND2(a, b, ...) \
  TENSEL_DISPATCH(::tensel::detail::kAtenFloating | ::tensel::DtypeSet::of(a, b), __VA_ARGS__)
#define AT_DISPATCH_INTEGRAL_TYPES(...) TENSEL_DISPATCH(::tensel::kIntegerDtypes, __VA_ARGS__)
#define AT_DISPATCH_INTEGRAL_TYPES_AND(a, ...) \
  TENSEL_DISPATCH(::tensel::kIntegerDtypes | ::tensel::DtypeSet::of(a), __VA_ARGS__)
// clang-format on
#endif
