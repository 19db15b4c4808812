// A number of any category, as operators take it.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <limits>
#include <type_traits>

#include "tensel/core/dtype.h"
#include "tensel/core/error.h"

namespace tensel {

class Scalar {
 public:
  constexpr Scalar() : Scalar(0) {}
  template <class T>
    requires std::is_integral_v<T>
  constexpr Scalar(T value)
      : integer_(static_cast<int64_t>(value)), type_(std::is_same_v<T, bool> ? kBool : kLong) {
    if constexpr (std::is_unsigned_v<T> && sizeof(T) == 8) {
      TENSEL_CHECK(integer_ >= 0, "value ", value, " does not fit int64");
    }
  }
  template <class T>
    requires(std::is_floating_point_v<T> || is_float16_v<T>)
  constexpr Scalar(T value) : real_(static_cast<double>(value)), type_(kDouble) {}

  /// kBool, kLong or kDouble.
  constexpr ScalarType type() const { return type_; }
  constexpr bool isFloatingPoint() const { return type_ == kDouble; }
  constexpr bool isBoolean() const { return type_ == kBool; }
  constexpr bool isIntegral(bool include_bool) const { return isIntegralType(type_, include_bool); }

  /// Converts as a cast between tensors does, wrapping or overflowing to infinity.
  template <class T>
  constexpr T cast() const {
    return isFloatingPoint() ? convert<T>(real_) : convert<T>(integer_);
  }

  /// Whether the value lies in T's range. Infinities and NaN lie in a floating type's.
  template <class T>
  constexpr bool fits() const {
    using Limits = std::numeric_limits<T>;
    if constexpr (std::is_same_v<T, bool> || std::is_same_v<T, double>) {
      return true;
    } else if constexpr (std::is_integral_v<T>) {
      if (!isFloatingPoint()) {
        return static_cast<int64_t>(static_cast<T>(integer_)) == integer_ &&
               (Limits::is_signed || integer_ >= 0);
      }
      return real_ >= static_cast<double>(Limits::min()) &&
             real_ < static_cast<double>(Limits::max()) + 1;
    } else {
      return !__builtin_isinf(static_cast<float>(cast<T>())) || __builtin_isinf(cast<double>());
    }
  }
  bool fits(ScalarType dtype) const;

  /// Converts, and throws if the value is outside T's range.
  template <class T>
  T to() const {
    TENSEL_CHECK(fits<T>(), "value ", *this, " overflows the type it is converted to");
    return cast<T>();
  }
#define TENSEL_TO(type, name, python_name) \
  type to##name() const { return to<type>(); }
  TENSEL_FOR_EACH_DTYPE(TENSEL_TO)
#undef TENSEL_TO

  /// Throws if the value is outside the dtype's range.
  void check_fits(ScalarType dtype) const {
    TENSEL_CHECK(fits(dtype), "value ", *this, " cannot be converted to ", dtype,
                 " without overflow");
  }

  /// Reads one element from host memory.
  static Scalar load(const void* element, ScalarType dtype);
  /// Writes cast() to one element of host memory.
  void store(void* element, ScalarType dtype) const;

  Scalar operator-() const {
    TENSEL_CHECK(!isBoolean(), "a bool cannot be negated");
    if (isFloatingPoint()) return -real_;
    return static_cast<int64_t>(0 - static_cast<uint64_t>(integer_));
  }

 private:
  union {
    int64_t integer_;
    double real_;
  };
  ScalarType type_;
};

std::ostream& operator<<(std::ostream& out, const Scalar& value);

/// A bool argument that no integer converts to, so that `var(1)` means a dimension.
struct StrictBool {
  template <class T>
    requires std::is_same_v<T, bool>
  constexpr StrictBool(T flag) : value(flag) {}
  bool value;
};

}  // namespace tensel
