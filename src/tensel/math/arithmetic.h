// Arithmetic, comparisons and bit operations on vectors of every lane type. Integers wrap.
#if defined(TENSEL_MATH_ARITHMETIC_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TENSEL_MATH_ARITHMETIC_H_
#undef TENSEL_MATH_ARITHMETIC_H_
#else
#define TENSEL_MATH_ARITHMETIC_H_
#endif

#include "tensel/math/lanes.h"

HWY_BEFORE_NAMESPACE();
namespace tensel::math::HWY_NAMESPACE {

template <class V>
HWY_INLINE V add(V a, V b) {
  return hn::Add(a, b);
}

template <class V>
HWY_INLINE V sub(V a, V b) {
  return hn::Sub(a, b);
}

template <class V>
HWY_INLINE V mul(V a, V b) {
  if constexpr (sizeof(Lane<V>) == 1) {
    const auto x = detail::bits_as<uint16_t>(a);
    const auto y = detail::bits_as<uint16_t>(b);
    const auto low = hn::Set(hn::DFromV<decltype(x)>(), 0xff);
    const auto odd = hn::Mul(hn::ShiftRight<8>(x), hn::AndNot(low, y));
    return detail::bits_as<Lane<V>>(hn::OrAnd(odd, low, hn::Mul(x, y)));
  } else {
    return hn::Mul(a, b);
  }
}

template <class V>
HWY_INLINE V neg(V a) {
  if constexpr (kIsFloating<V>) {
    return hn::Neg(a);
  } else {
    return hn::Sub(detail::constant<V>(0), a);
  }
}

template <class V>
HWY_INLINE V abs(V a) {
  if constexpr (std::is_unsigned_v<Lane<V>>) {
    return a;
  } else {
    return hn::Abs(a);
  }
}

/// a * b + c, rounded once where the target has the instruction, and twice on SSE4.
template <class V>
HWY_INLINE V fma(V a, V b, V c) {
  if constexpr (kIsFloating<V>) {
    return hn::MulAdd(a, b, c);
  } else {
    return add(mul(a, b), c);
  }
}

template <class V>
HWY_INLINE auto eq(V a, V b) {
  return hn::Eq(a, b);
}

/// True for NaN, which Highway's Ne is not on every target.
template <class V>
HWY_INLINE auto ne(V a, V b) {
  return hn::Not(hn::Eq(a, b));
}

template <class V>
HWY_INLINE auto lt(V a, V b) {
  return hn::Lt(a, b);
}

template <class V>
HWY_INLINE auto le(V a, V b) {
  if constexpr (kIsFloating<V>) {
    return hn::Le(a, b);
  } else {
    return hn::Not(hn::Lt(b, a));
  }
}

template <class V>
HWY_INLINE auto gt(V a, V b) {
  return lt(b, a);
}

template <class V>
HWY_INLINE auto ge(V a, V b) {
  return le(b, a);
}

template <class M>
HWY_INLINE M mask_and(M a, M b) {
  return hn::And(a, b);
}

template <class M>
HWY_INLINE M mask_or(M a, M b) {
  return hn::Or(a, b);
}

template <class M>
HWY_INLINE M mask_xor(M a, M b) {
  return hn::Xor(a, b);
}

template <class M>
HWY_INLINE M mask_not(M a) {
  return hn::Not(a);
}

template <class M, class V>
HWY_INLINE V where(M mask, V a, V b) {
  return hn::IfThenElse(mask, a, b);
}

// NaN propagates, and a tie gives `a`. On x86, Min and Max give their second operand in both cases.

template <class V>
HWY_INLINE V minimum(V a, V b) {
  if constexpr (kIsFloating<V>) {
    return where(hn::IsNaN(b), b, HWY_ARCH_X86 ? hn::Min(b, a) : where(lt(b, a), b, a));
  } else {
    return hn::Min(a, b);
  }
}

template <class V>
HWY_INLINE V maximum(V a, V b) {
  if constexpr (kIsFloating<V>) {
    return where(hn::IsNaN(b), b, HWY_ARCH_X86 ? hn::Max(b, a) : where(gt(b, a), b, a));
  } else {
    return hn::Max(a, b);
  }
}

// Integer lanes only.

template <class V>
HWY_INLINE V bit_and(V a, V b) {
  return hn::And(a, b);
}

template <class V>
HWY_INLINE V bit_or(V a, V b) {
  return hn::Or(a, b);
}

template <class V>
HWY_INLINE V bit_xor(V a, V b) {
  return hn::Xor(a, b);
}

template <class V>
HWY_INLINE V bit_not(V a) {
  return hn::Not(a);
}

namespace detail {

/// Shifts unsigned lanes, giving 0 for a count of the lane's width or more.
template <bool kLeft, class V>
HWY_INLINE V shift_unsigned(V a, V count) {
  const V in_range = constant<V>((8 * sizeof(Lane<V>)) - 1);
  if constexpr (sizeof(Lane<V>) == 1) {
    // Bytes have no shifts, so they are multiplied by powers of two.
    HWY_ALIGN static constexpr uint8_t kRising[16] = {1, 2, 4, 8, 16, 32, 64, 128};
    HWY_ALIGN static constexpr uint8_t kFalling[16] = {128, 64, 32, 16, 8, 4, 2, 1};
    const V factor =
        hn::TableLookupBytes(hn::LoadDup128(hn::DFromV<V>(), kLeft ? kRising : kFalling),
                             hn::Min(count, constant<V>(8)));
    if constexpr (kLeft) return mul(a, factor);
    const auto x = bits_as<uint16_t>(a);
    const auto y = bits_as<uint16_t>(factor);
    const auto low = splat<uint16_t>(0xff);
    const auto odd = hn::ShiftRight<8>(x) * hn::ShiftRight<8>(y);
    return bits_as<uint8_t>(
        hn::Or(hn::ShiftRight<7>((x & low) * (y & low)), hn::AndNot(low, odd + odd)));
  } else if constexpr (kLeft) {
    a = hn::Shl(a, hn::And(count, in_range));
  } else {
    a = hn::Shr(a, hn::And(count, in_range));
  }
  return hn::IfThenElseZero(eq(hn::And(count, in_range), count), a);
}

}  // namespace detail

/// A count that is negative or too large shifts every bit out.
template <class V>
HWY_INLINE V shift_left(V a, V count) {
  using detail::as_unsigned;
  return detail::bits_as<Lane<V>>(detail::shift_unsigned<true>(as_unsigned(a), as_unsigned(count)));
}

/// Fills with the sign. A count that is negative or too large shifts every bit out.
template <class V>
HWY_INLINE V shift_right(V a, V count) {
  using detail::as_unsigned;
  const V sign = hn::VecFromMask(hn::DFromV<V>(), lt(a, detail::constant<V>(0)));
  const auto shifted =
      detail::shift_unsigned<false>(as_unsigned(hn::Xor(a, sign)), as_unsigned(count));
  return hn::Xor(detail::bits_as<Lane<V>>(shifted), sign);
}

// Floating lanes only.

template <class V>
HWY_INLINE V div(V a, V b) {
  return hn::Div(a, b);
}

template <class V>
HWY_INLINE V sqrt(V a) {
  return hn::Sqrt(a);
}

template <class V>
HWY_INLINE V floor(V a) {
  return hn::Floor(a);
}

template <class V>
HWY_INLINE V ceil(V a) {
  return hn::Ceil(a);
}

/// Ties go to even.
template <class V>
HWY_INLINE V round(V a) {
  return hn::Round(a);
}

template <class V>
HWY_INLINE V trunc(V a) {
  return hn::Trunc(a);
}

template <class V>
HWY_INLINE V copysign(V magnitude, V sign) {
  return hn::CopySign(magnitude, sign);
}

template <class V>
HWY_INLINE auto signbit(V a) {
  const auto bits = detail::as_signed(a);
  return hn::RebindMask(hn::DFromV<V>(),
                        lt(bits, detail::constant<decltype(detail::as_signed(a))>(0)));
}

/// 16-bit floats of either format, unconverted. Only their signs can be worked on.
struct Float16Bits {
  static constexpr uint16_t kSign = 0x8000;
  Vec<uint16_t> bits;
};

HWY_INLINE Float16Bits neg(Float16Bits a) { return {hn::Xor(a.bits, splat(Float16Bits::kSign))}; }
HWY_INLINE Float16Bits abs(Float16Bits a) {
  return {hn::AndNot(splat(Float16Bits::kSign), a.bits)};
}
HWY_INLINE Float16Bits copysign(Float16Bits magnitude, Float16Bits sign) {
  return {hn::OrAnd(abs(magnitude).bits, sign.bits, splat(Float16Bits::kSign))};
}
HWY_INLINE Float16Bits where(Mask<uint16_t> mask, Float16Bits a, Float16Bits b) {
  return {where(mask, a.bits, b.bits)};
}

namespace detail {

/// Whether a mask for V is true in every lane.
template <class V, class M>
HWY_INLINE bool all_of(M mask) {
  return hn::AllTrue(hn::DFromV<V>(), mask);
}

/// Keeps the upper half of the significand, so that a product of two such numbers is exact.
template <class V>
HWY_INLINE V high_half(V a) {
  constexpr int kDropped = sizeof(Lane<V>) == 4 ? 12 : 27;
  return bits_as<Lane<V>>(hn::ShiftLeft<kDropped>(hn::ShiftRight<kDropped>(as_unsigned(a))));
}

}  // namespace detail

}  // namespace tensel::math::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
