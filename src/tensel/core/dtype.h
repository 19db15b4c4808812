// Element types: the one table that lists them, and what follows from it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <type_traits>

#include "tensel/core/half.h"

// X(C++ type, ATen's name, Python's name)
#define TENSEL_FOR_EACH_DTYPE(X)            \
  X(bool, Bool, bool)                       \
  X(uint8_t, Byte, uint8)                   \
  X(int8_t, Char, int8)                     \
  X(int16_t, Short, int16)                  \
  X(int32_t, Int, int32)                    \
  X(int64_t, Long, int64)                   \
  X(::tensel::Half, Half, float16)          \
  X(::tensel::BFloat16, BFloat16, bfloat16) \
  X(float, Float, float32)                  \
  X(double, Double, float64)

namespace tensel {

enum class ScalarType : uint8_t {
#define TENSEL_ENUMERATOR(type, name, python_name) name,
  TENSEL_FOR_EACH_DTYPE(TENSEL_ENUMERATOR)
#undef TENSEL_ENUMERATOR
};
using Dtype = ScalarType;

#define TENSEL_CONSTANT(type, name, python_name) \
  inline constexpr ScalarType k##name = ScalarType::name;
TENSEL_FOR_EACH_DTYPE(TENSEL_CONSTANT)
#undef TENSEL_CONSTANT

inline constexpr ScalarType kUInt8 = kByte, kInt8 = kChar, kInt16 = kShort, kInt32 = kInt,
                            kInt64 = kLong, kFloat16 = kHalf, kFloat32 = kFloat, kFloat64 = kDouble;

/// The dtype of floating-point results when nothing says otherwise.
inline constexpr ScalarType kDefaultFloat = kFloat;

namespace detail {

struct DtypeInfo {
  uint8_t size;
  const char* aten_name;
  const char* name;
};

inline constexpr DtypeInfo kDtypeInfo[] = {
#define TENSEL_INFO(type, name, python_name) {sizeof(type), #name, #python_name},
    TENSEL_FOR_EACH_DTYPE(TENSEL_INFO)
#undef TENSEL_INFO
};

template <class T>
struct DtypeOf;
#define TENSEL_DTYPE_OF(type, name, python_name) \
  template <>                                    \
  struct DtypeOf<type> : std::integral_constant<ScalarType, k##name> {};
TENSEL_FOR_EACH_DTYPE(TENSEL_DTYPE_OF)
#undef TENSEL_DTYPE_OF

}  // namespace detail

inline constexpr int kDtypeCount = std::extent_v<decltype(detail::kDtypeInfo)>;

template <class T>
inline constexpr ScalarType dtype_of = detail::DtypeOf<std::remove_cv_t<T>>::value;

constexpr int index_of(ScalarType dtype) { return static_cast<int>(dtype); }
constexpr int64_t element_size(ScalarType dtype) {
  return detail::kDtypeInfo[index_of(dtype)].size;
}
/// Python's name, such as "float32".
constexpr const char* name_of(ScalarType dtype) { return detail::kDtypeInfo[index_of(dtype)].name; }

/// The kinds of number, in the order in which they promote.
enum class Category : uint8_t { Boolean, Integer, Floating };

TENSEL_HOST_DEVICE constexpr Category category_of(ScalarType dtype) {
  if (dtype >= ScalarType::Half) return Category::Floating;
  return dtype == ScalarType::Bool ? Category::Boolean : Category::Integer;
}
constexpr bool is_floating(ScalarType dtype) { return category_of(dtype) == Category::Floating; }
constexpr bool is_float16(ScalarType dtype) { return dtype == kHalf || dtype == kBFloat16; }

/// The dtype that arithmetic on `dtype` runs in: float for the 16-bit floats.
constexpr ScalarType math_dtype(ScalarType dtype) { return is_float16(dtype) ? kFloat : dtype; }
template <class T>
using MathType = std::conditional_t<is_float16_v<T>, float, T>;

/// The smallest dtype that holds both.
constexpr ScalarType promote_types(ScalarType a, ScalarType b) {
  const ScalarType low = a < b ? a : b;
  const ScalarType high = a < b ? b : a;
  if (low == kByte && high == kChar) return kShort;
  if (low == kHalf && high == kBFloat16) return kFloat;
  return high;
}

/// Whether a result may be written to an output of another dtype.
constexpr bool can_cast(ScalarType from, ScalarType to) {
  return category_of(from) <= category_of(to);
}

// ATen's spellings.
constexpr size_t elementSize(ScalarType dtype) { return static_cast<size_t>(element_size(dtype)); }
constexpr const char* toString(ScalarType dtype) {
  return detail::kDtypeInfo[index_of(dtype)].aten_name;
}
constexpr bool isFloatingType(ScalarType dtype) { return is_floating(dtype); }
constexpr bool isIntegralType(ScalarType dtype, bool include_bool) {
  return !is_floating(dtype) && (include_bool || dtype != kBool);
}
constexpr ScalarType promoteTypes(ScalarType a, ScalarType b) { return promote_types(a, b); }
constexpr bool canCast(ScalarType from, ScalarType to) { return can_cast(from, to); }

std::ostream& operator<<(std::ostream& out, ScalarType dtype);

/// A set of dtypes.
struct DtypeSet {
  uint32_t bits = 0;

  template <class... Dtypes>
  static constexpr DtypeSet of(Dtypes... dtypes) {
    return {((1U << index_of(dtypes)) | ...)};
  }
  constexpr bool contains(ScalarType dtype) const { return ((bits >> index_of(dtype)) & 1U) != 0; }
  constexpr DtypeSet operator|(DtypeSet other) const { return {bits | other.bits}; }
};

inline constexpr DtypeSet kIntegerDtypes = DtypeSet::of(kByte, kChar, kShort, kInt, kLong);
inline constexpr DtypeSet kFloatingDtypes = DtypeSet::of(kHalf, kBFloat16, kFloat, kDouble);
inline constexpr DtypeSet kNumericDtypes = kIntegerDtypes | kFloatingDtypes;
inline constexpr DtypeSet kAllDtypes = kNumericDtypes | DtypeSet::of(kBool);
/// The dtypes that math_dtype() returns.
inline constexpr DtypeSet kMathDtypes = kIntegerDtypes | DtypeSet::of(kBool, kFloat, kDouble);

/// Converts as a cast between tensors does. A float outside an integer's range wraps as its
/// int64 value would; NaN and what int64 cannot hold count as the lowest int64.
template <class To, class From>
TENSEL_HOST_DEVICE constexpr To convert(From value) {
  if constexpr (std::is_same_v<To, From>) {
    return value;
  } else if constexpr (is_float16_v<From>) {
    return convert<To>(static_cast<float>(value));
  } else if constexpr (std::is_same_v<To, bool>) {
    return value != 0;
  } else if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
    const bool fits = value >= From{-0x1p63} && value < From{0x1p63};
    return static_cast<To>(fits ? static_cast<int64_t>(value) : INT64_MIN);
  } else {
    return static_cast<To>(value);
  }
}

}  // namespace tensel
