#include "tensel/cpu/convert.h"

#include <cstring>
#include <type_traits>

#include "tensel/cpu/move_bytes.h"
#include "tensel/runtime/highway_targets.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensel/cpu/convert.cpp"
#include <hwy/foreach_target.h>

#include "tensel/cpu/convert_lanes.h"

HWY_BEFORE_NAMESPACE();
namespace tensel::cpu::HWY_NAMESPACE {
namespace {

/// The lane type that holds a T in memory.
template <class T>
using Stored = std::conditional_t<std::is_same_v<T, bool> || is_float16_v<T>, Bits<T>, T>;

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
  if (count > 0) move_bytes(target, source, count * Width);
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
