#include "tensel/cpu/convert.h"

#include <cstring>
#include <type_traits>

#include "tensel/runtime/highway_targets.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensel/cpu/convert.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tensel::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Bits = hwy::UnsignedFromSize<sizeof(T)>;
/// The lane type that holds a T in memory.
template <class T>
using Stored = std::conditional_t<std::is_same_v<T, bool> || is_float16_v<T>, Bits<T>, T>;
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
  const auto magnitude = bits & hn::Set(d, INT32_MAX);
  [[maybe_unused]] const auto is_nan = magnitude > hn::Set(d, 0x7f800000);
  if constexpr (std::is_same_v<To, BFloat16>) {
    const auto rounded = bits + hn::Set(d, 0x7fff) + (hn::ShiftRight<16>(bits) & hn::Set(d, 1));
    const auto upper = hn::ShiftRight<16>(hn::IfThenElse(is_nan, hn::Set(d, 0x7fc00000), rounded));
    return lanes_as<uint16_t>(hn::DemoteTo(TagLike<int16_t, V>(), upper));
  } else if constexpr (HWY_TARGET != HWY_SSE4) {
    return lanes_as<uint16_t>(hn::DemoteTo(TagLike<hwy::float16_t, V>(), value));
  } else {  // Highway's emulation truncates.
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

/// Keeps 13 significant bits, the last one sticky. That is exact as a float, even a subnormal one,
/// and then rounds to a 16-bit float as the double would.
template <class V>
HWY_INLINE V shorten_to_odd(V value) {
  const auto bits = lanes_as<uint64_t>(value);
  const auto dropped = hn::Set(TagLike<uint64_t, V>(), (uint64_t{1} << 40) - 1);
  return lanes_as<double>(hn::AndNot(dropped, bits | ((bits & dropped) + dropped)));
}

/// Whether convert_lanes() is right for every lane: some conversions pass through 32 bits.
template <class To, class From, class V>
HWY_INLINE bool converts_exactly(V v) {
  [[maybe_unused]] const hn::DFromV<V> d;
  constexpr bool kToInteger = std::is_integral_v<To> && !std::is_same_v<To, bool>;
  if constexpr (kToInteger && is_float16_v<From>) {
    return converts_exactly<To, float>(decode<From>(v));
  } else if constexpr (kToInteger && std::is_floating_point_v<From>) {
    return hn::AllTrue(d, hn::Abs(v) < hn::Set(d, From{0x1p31}));
  } else if constexpr (std::is_integral_v<From> && sizeof(From) >= 4 &&
                       (is_float16_v<To> || (std::is_same_v<To, float> && sizeof(From) == 8))) {
    constexpr int kBits = is_float16_v<To> ? 24 : 31;
    const auto shifted = lanes_as<Bits<From>>(v + hn::Set(d, From{1} << kBits));
    return hn::AllTrue(d, lanes_as<From>(hn::ShiftRight<kBits + 1>(shifted)) == hn::Zero(d));
  } else {
    return true;
  }
}

template <class To, class From, class V>
HWY_INLINE auto convert_lanes(V v) {
  [[maybe_unused]] const TagLike<Stored<To>, V> to;
  if constexpr (std::is_same_v<To, From>) {
    return v;
  } else if constexpr (std::is_same_v<From, bool>) {
    return convert_lanes<To, uint8_t>(hn::Min(v, hn::Set(hn::DFromV<V>(), 1)));
  } else if constexpr (std::is_same_v<To, bool>) {
    const TagLike<Bits<From>, V> d;
    auto bits = hn::BitCast(d, v);
    if constexpr (!std::is_integral_v<From>) bits = bits + bits;  // Drops the sign.
    return resize<uint8_t>(hn::IfThenZeroElse(bits == hn::Zero(d), hn::Set(d, 1)));
  } else if constexpr (is_float16_v<From>) {
    return convert_lanes<To, float>(decode<From>(v));
  } else if constexpr (is_float16_v<To> && std::is_same_v<From, double>) {
    return encode<To>(convert_lanes<float, From>(shorten_to_odd(v)));
  } else if constexpr (is_float16_v<To>) {
    return encode<To>(convert_lanes<float, From>(v));
  } else if constexpr (std::is_integral_v<To> && std::is_integral_v<From>) {
    return resize<To>(v);
  } else if constexpr (std::is_integral_v<To> && std::is_same_v<From, float>) {
    return resize<To>(hn::ConvertTo(TagLike<int32_t, V>(), v));
  } else if constexpr (std::is_integral_v<To>) {
    return resize<To>(hn::DemoteTo(TagLike<int32_t, V>(), v));
  } else if constexpr (std::is_same_v<From, double>) {
    return hn::DemoteTo(to, v);
  } else if constexpr (sizeof(To) == sizeof(From)) {
    return hn::ConvertTo(to, v);
  } else if constexpr (sizeof(From) == 4) {
    return hn::PromoteTo(to, v);
  } else {
    return convert_lanes<To, int32_t>(resize<int32_t>(v));
  }
}

/// For tails, and for the rare vectors that hold very large values.
template <class To, class From>
HWY_INLINE void convert_element(void* target, const void* source) {
  std::conditional_t<std::is_same_v<From, bool>, uint8_t, From> value;
  std::memcpy(&value, source, sizeof(value));
  const To result = convert<To>(convert<From>(value));
  std::memcpy(target, &result, sizeof(result));
}

template <class To, class From>
void convert_elements(void* target, const void* source, int64_t count) {
  constexpr bool kIntegers = std::is_integral_v<To> && std::is_integral_v<From>;
  constexpr size_t kWidest = HWY_MAX(HWY_MAX(sizeof(To), sizeof(From)), kIntegers ? 1 : 4);
  constexpr int64_t kStep = HWY_MAX_BYTES / kWidest;
  const hn::CappedTag<Stored<From>, kStep> d;
  auto* out = static_cast<Stored<To>*>(target);
  const auto* in = static_cast<const Stored<From>*>(source);
  for (int64_t i = 0; i < count;) {
    for (; i + kStep <= count; i += kStep) {
      const auto v = hn::LoadU(d, in + i);
      if (HWY_UNLIKELY((!converts_exactly<To, From>(v)))) break;
      hn::StoreU(convert_lanes<To, From>(v), hn::Rebind<Stored<To>, decltype(d)>(), out + i);
    }
#pragma GCC unroll 1
    for (const int64_t end = HWY_MIN(count, i + kStep); i < end; ++i) {
      convert_element<To, From>(out + i, in + i);
    }
  }
}

template <size_t Width>
void copy_elements(void* target, const void* source, int64_t count) {
  if (count > 0) std::memcpy(target, source, static_cast<size_t>(count) * Width);
}

/// Pairs that move the same bits share a loop.
template <class To, class From>
constexpr ConvertLoop loop_for() {
  constexpr bool kToInteger = kIntegerDtypes.contains(dtype_of<To>);
  constexpr bool kIntegers = kToInteger && kIntegerDtypes.contains(dtype_of<From>);
  if constexpr (std::is_same_v<To, From> || (kIntegers && sizeof(To) == sizeof(From))) {
    return copy_elements<sizeof(To)>;
  } else if constexpr (kToInteger) {
    return convert_elements<Bits<To>, From>;
  } else {
    return convert_elements<To, From>;
  }
}

#define TENSEL_LOOP(type, name, python_name) loop_for<type, From>(),
template <class From>
constexpr ConvertLoop kLoopsFrom[kDtypeCount] = {TENSEL_FOR_EACH_DTYPE(TENSEL_LOOP)};
#undef TENSEL_LOOP

#define TENSEL_LOOPS(type, name, python_name) kLoopsFrom<type>,
constexpr const ConvertLoop* kLoops[] = {TENSEL_FOR_EACH_DTYPE(TENSEL_LOOPS)};
#undef TENSEL_LOOPS

}  // namespace
}  // namespace tensel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tensel::cpu {

ConvertLoop convert_loop(ScalarType to, ScalarType from) {
  return TENSEL_FOR_TARGET(kLoops)[index_of(from)][index_of(to)];
}

}  // namespace tensel::cpu
#endif
