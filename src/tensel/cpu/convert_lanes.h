// Changes the width of a vector's lanes, and keeps their number.
#if defined(TENSEL_CPU_CONVERT_LANES_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TENSEL_CPU_CONVERT_LANES_H_
#undef TENSEL_CPU_CONVERT_LANES_H_
#else
#define TENSEL_CPU_CONVERT_LANES_H_
#endif

#include <hwy/highway.h>

#include <type_traits>

#include "tensel/core/half.h"

/// Follows the parameters of a lambda that handles vectors.
#define TENSEL_LANES HWY_ATTR __attribute__((always_inline))

HWY_BEFORE_NAMESPACE();
namespace tensel::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Bits = hwy::UnsignedFromSize<sizeof(T)>;
template <class T, class V>
using TagLike = hn::Rebind<T, hn::DFromV<V>>;

template <class T, class V>
HWY_INLINE auto lanes_as(V v) {
  return hn::BitCast(TagLike<T, V>(), v);
}

/// Extends or wraps integer lanes.
template <class To, class V>
HWY_INLINE auto resize(V v) {
  using From = hn::TFromV<V>;
  if constexpr (sizeof(To) == sizeof(From)) {
    return lanes_as<To>(v);
  } else if constexpr (sizeof(To) < sizeof(From)) {
    return lanes_as<To>(hn::TruncateTo(TagLike<Bits<To>, V>(), lanes_as<Bits<From>>(v)));
  } else if constexpr (sizeof(To) == 8 && sizeof(From) < 4) {
    return resize<To>(resize<int32_t>(v));
  } else {
    using Wide = std::conditional_t<std::is_signed_v<From>, std::make_signed_t<To>, Bits<To>>;
    return lanes_as<To>(hn::PromoteTo(TagLike<Wide, V>(), v));
  }
}

/// Widens the bits of 16-bit floats.
template <class From, class V>
HWY_INLINE auto decode(V bits) {
  const TagLike<float, V> floats;
  if constexpr (std::is_same_v<From, BFloat16>) {
    return lanes_as<float>(hn::ShiftLeft<16>(resize<uint32_t>(bits)));
  } else if constexpr (HWY_TARGET != HWY_SSE4) {
    return hn::PromoteTo(floats, lanes_as<hwy::float16_t>(bits));
  } else {  // Highway's emulation has no infinity or NaN.
    const TagLike<int32_t, V> d;
    const auto wide = resize<int32_t>(bits);
    const auto magnitude = wide & hn::Set(d, 0x7fff);
    const auto bias = hn::IfThenElse(magnitude > hn::Set(d, 0x7bff), hn::Set(d, 224 << 23),
                                     hn::Set(d, 112 << 23));
    const auto subnormal = hn::ConvertTo(floats, magnitude) * hn::Set(floats, 0x1p-24F);
    const auto value = hn::IfThenElse(magnitude < hn::Set(d, 0x400), lanes_as<int32_t>(subnormal),
                                      hn::ShiftLeft<13>(magnitude) + bias);
    return lanes_as<float>(value | hn::ShiftLeft<16>(wide ^ magnitude));
  }
}

/// Rounds floats to the bits of 16-bit floats, as core/half.h does.
template <class To, class V>
HWY_INLINE auto encode(V value) {
  const TagLike<int32_t, V> d;
  const auto bits = lanes_as<int32_t>(value);
  [[maybe_unused]] const auto is_nan = hn::RebindMask(d, hn::IsNaN(value));
  if constexpr (std::is_same_v<To, BFloat16>) {
    const auto rounded = bits + hn::Set(d, 0x7fff) + (hn::ShiftRight<16>(bits) & hn::Set(d, 1));
    const auto upper = hn::ShiftRight<16>(hn::IfThenElse(is_nan, hn::Set(d, 0x7fc00000), rounded));
    return lanes_as<uint16_t>(hn::DemoteTo(TagLike<int16_t, V>(), upper));
  } else if constexpr (HWY_TARGET != HWY_SSE4) {
    return lanes_as<uint16_t>(hn::DemoteTo(TagLike<hwy::float16_t, V>(), value));
  } else {  // Highway's emulation truncates.
    const auto magnitude = bits & hn::Set(d, INT32_MAX);
    const auto half = hn::Set(hn::DFromV<V>(), 0.5F);
    const auto subnormal = lanes_as<int32_t>(hn::Abs(value) + half) - lanes_as<int32_t>(half);
    const auto normal = hn::ShiftRight<13>(magnitude + hn::Set(d, 0xfff - (112 << 23)) +
                                           (hn::ShiftRight<13>(magnitude) & hn::Set(d, 1)));
    const auto number = hn::IfThenElse(magnitude < hn::Set(d, 113 << 23), subnormal,
                                       hn::Min(normal, hn::Set(d, 0x7c00)));
    const auto sign = hn::ShiftRight<16>(bits) & hn::Set(d, 0x8000);
    return hn::DemoteTo(TagLike<uint16_t, V>(),
                        hn::IfThenElse(is_nan, hn::Set(d, 0x7e00), number) | sign);
  }
}

}  // namespace
}  // namespace tensel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
