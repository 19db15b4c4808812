// The two 16-bit floating-point types. They store; arithmetic on them happens in float.
#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

#include "tensel/core/macros.h"

namespace tensel {
namespace detail {

template <class To, class From>
TENSEL_HOST_DEVICE constexpr To bit_cast(From value) {
  return __builtin_bit_cast(To, value);
}

/// Narrows to float with a sticky last bit, so that a second rounding to 16 bits is exact.
template <class T>
TENSEL_HOST_DEVICE constexpr float round_to_odd(T value) {
  if constexpr (std::is_same_v<T, float> || sizeof(T) <= 2) {
    return static_cast<float>(value);
  } else if constexpr (std::is_integral_v<T> && sizeof(T) == 8) {
    // Fold the bits that a double would drop into one that it keeps.
    const bool wide = value / (T{1} << 53) != 0 && (value & 0x7ff) != 0;
    return round_to_odd(static_cast<double>(wide ? (value & ~T{0x7ff}) | 0x800 : value));
  } else {
    const auto wide = static_cast<double>(value);
    const auto nearest = static_cast<float>(wide);
    const bool above = nearest > wide;
    if (!above && !(nearest < wide)) return nearest;
    const uint32_t toward_zero = bit_cast<uint32_t>(nearest) - (above == (wide > 0) ? 1U : 0U);
    return bit_cast<float>(toward_zero | 1U);
  }
}

/// IEEE 754 binary16.
struct HalfFormat {
  static constexpr int kDigits = 11;
  static constexpr uint16_t kInfinity = 0x7c00;

  TENSEL_HOST_DEVICE static constexpr uint16_t encode(float value) {
    const uint32_t sign = (bit_cast<uint32_t>(value) >> 16) & 0x8000;
    const uint32_t magnitude = bit_cast<uint32_t>(value) & 0x7fffffff;
    uint32_t bits = magnitude > 0x7f800000 ? 0x7e00 : kInfinity;
    if (magnitude < bit_cast<uint32_t>(0x1p-14F)) {
      // Floats in [0.5, 1) are spaced as subnormal halves are, so the addition does the rounding.
      bits = bit_cast<uint32_t>(bit_cast<float>(magnitude) + 0.5F) - bit_cast<uint32_t>(0.5F);
    } else if (magnitude < bit_cast<uint32_t>(0x1p16F)) {
      bits = (magnitude - (112U << 23) + 0xfff + ((magnitude >> 13) & 1)) >> 13;
    }
    return static_cast<uint16_t>(sign | bits);
  }

  TENSEL_HOST_DEVICE static constexpr float decode(uint16_t bits) {
    const uint32_t magnitude = bits & 0x7fffU;
    uint32_t wide = (magnitude << 13) + ((magnitude >= kInfinity ? 224U : 112U) << 23);
    if (magnitude < 0x400) wide = bit_cast<uint32_t>(static_cast<float>(magnitude) * 0x1p-24F);
    return bit_cast<float>(wide | ((bits & 0x8000U) << 16));
  }
};

/// The upper half of a float.
struct BFloat16Format {
  static constexpr int kDigits = 8;
  static constexpr uint16_t kInfinity = 0x7f80;

  TENSEL_HOST_DEVICE static constexpr uint16_t encode(float value) {
    const auto bits = bit_cast<uint32_t>(value);
    const bool is_nan = (bits & 0x7fffffff) > 0x7f800000;
    return static_cast<uint16_t>((is_nan ? bits | 0x400000 : bits + 0x7fff + ((bits >> 16) & 1)) >>
                                 16);
  }

  TENSEL_HOST_DEVICE static constexpr float decode(uint16_t bits) {
    return bit_cast<float>(uint32_t{bits} << 16);
  }
};

template <class Format>
struct Float16 {
  uint16_t x;  ///< The bits, under ATen's name.

  Float16() = default;
  /// Rounds once, to nearest even.
  template <class T>
    requires std::is_arithmetic_v<T>
  TENSEL_HOST_DEVICE constexpr Float16(T value) : x(Format::encode(round_to_odd(value))) {}
  template <class Other>
  TENSEL_HOST_DEVICE constexpr explicit Float16(Float16<Other> value)
      : Float16(static_cast<float>(value)) {}

  TENSEL_HOST_DEVICE static constexpr Float16 from_bits(int bits) {
    return bit_cast<Float16>(static_cast<uint16_t>(bits));
  }

  TENSEL_HOST_DEVICE constexpr operator float() const { return Format::decode(x); }

  constexpr Float16& operator+=(float other) { return *this = *this + other; }
  constexpr Float16& operator-=(float other) { return *this = *this - other; }
  constexpr Float16& operator*=(float other) { return *this = *this * other; }
  constexpr Float16& operator/=(float other) { return *this = *this / other; }
};

}  // namespace detail

using Half = detail::Float16<detail::HalfFormat>;
using BFloat16 = detail::Float16<detail::BFloat16Format>;

template <class T>
inline constexpr bool is_float16_v = std::is_same_v<T, Half> || std::is_same_v<T, BFloat16>;

}  // namespace tensel

template <class Format>
// NOLINTNEXTLINE(bugprone-std-namespace-modification): a specialisation for our own type.
struct std::numeric_limits<tensel::detail::Float16<Format>> {
  using Type = tensel::detail::Float16<Format>;

  static constexpr bool is_specialized = true;
  static constexpr bool is_signed = true;
  static constexpr bool is_integer = false;
  static constexpr bool has_infinity = true;
  static constexpr bool has_quiet_NaN = true;
  static constexpr int digits = Format::kDigits;

  static constexpr Type min() { return Type::from_bits(1 << (digits - 1)); }
  static constexpr Type max() { return Type::from_bits(Format::kInfinity - 1); }
  static constexpr Type lowest() { return Type::from_bits(0x8000 | (Format::kInfinity - 1)); }
  static constexpr Type epsilon() { return 1.0F / (1 << (digits - 1)); }
  static constexpr Type denorm_min() { return Type::from_bits(1); }
  static constexpr Type infinity() { return Type::from_bits(Format::kInfinity); }
  static constexpr Type quiet_NaN() {
    return Type::from_bits(Format::kInfinity | (1 << (digits - 2)));
  }
};
