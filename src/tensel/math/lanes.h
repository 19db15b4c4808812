// The current target's vector types, and moving lanes between them and memory.
#if defined(TENSEL_MATH_LANES_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TENSEL_MATH_LANES_H_
#undef TENSEL_MATH_LANES_H_
#else
#define TENSEL_MATH_LANES_H_
#endif

#include <hwy/highway.h>

#include <bit>
#include <cstdint>
#include <type_traits>

HWY_BEFORE_NAMESPACE();
namespace tensel::math::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Tag = hn::ScalableTag<T>;
template <class T>
using Vec = hn::Vec<Tag<T>>;
template <class T>
using Mask = hn::Mask<Tag<T>>;
/// The lane type of a vector type.
template <class V>
using Lane = hn::TFromV<V>;

template <class T>
inline constexpr int64_t kLanes = static_cast<int64_t>(hn::MaxLanes(Tag<T>()));
template <class V>
inline constexpr bool kIsFloating = std::is_floating_point_v<Lane<V>>;

template <class T>
HWY_INLINE Vec<T> splat(T value) {
  return hn::Set(Tag<T>(), value);
}

template <class T>
HWY_INLINE Vec<T> load(const T* from) {
  return hn::LoadU(Tag<T>(), from);
}

template <class T>
HWY_INLINE void store(Vec<T> v, T* to) {
  hn::StoreU(v, Tag<T>(), to);
}

namespace detail {

/// A constant in every lane of a V.
template <class V, class Number>
HWY_INLINE V constant(Number value) {
  return hn::Set(hn::DFromV<V>(), static_cast<Lane<V>>(value));
}

/// The bits of `v` as lanes of type T.
template <class T, class V>
HWY_INLINE auto bits_as(V v) {
  return hn::BitCast(hn::Repartition<T, hn::DFromV<V>>(), v);
}

template <class V>
HWY_INLINE auto as_unsigned(V v) {
  return bits_as<hwy::MakeUnsigned<Lane<V>>>(v);
}

template <class V>
HWY_INLINE auto as_signed(V v) {
  return bits_as<hwy::MakeSigned<Lane<V>>>(v);
}

// Before AVX-512, masked moves are missing, slow or allowed to fault. These two move one piece per
// set bit of `count`, which is less than the lane count, and keep the pieces in registers.

template <class D>
HWY_INLINE hn::Vec<D> load_pieces(D d, const hn::TFromD<D>* from, size_t count) {
  constexpr size_t kHalf = hn::MaxLanes(D()) / 2;
  if constexpr (kHalf == 0) {
    return hn::Zero(d);
  } else {
    const hn::Half<D> half;
    const auto rest = load_pieces(half, from + (count & kHalf), count);
    if ((count & kHalf) == 0) return hn::Combine(d, rest, rest);
    return hn::Combine(d, rest, hn::LoadU(half, from));
  }
}

template <class D>
HWY_INLINE void store_pieces(D /*d*/, hn::Vec<D> v, hn::TFromD<D>* to, size_t count) {
  constexpr size_t kHalf = hn::MaxLanes(D()) / 2;
  if constexpr (kHalf != 0) {
    const hn::Half<D> half;
    auto rest = hn::LowerHalf(half, v);
    if ((count & kHalf) != 0) {
      hn::StoreU(rest, half, to);
      rest = hn::UpperHalf(half, v);
    }
    store_pieces(half, rest, to + (count & kHalf), count);
  }
}

template <class V>
struct Spilled {
  HWY_INLINE explicit Spilled(V v) { store(v, lanes); }
  Lane<V> lanes[kLanes<Lane<V>>];
};

/// `result` in the `settled` lanes, and a scalar function of the arguments in the others: the way
/// out for rare inputs.
template <auto kFunction, class M, class V, class... Vs>
HWY_NOINLINE V map_other_lanes(M settled, V result, Vs... arguments) {
  uint64_t others = 0;
  hn::StoreMaskBits(hn::DFromV<V>(), hn::Not(settled), reinterpret_cast<uint8_t*>(&others));
  Spilled<V> mapped(result);
  const Spilled<V> given[] = {Spilled<V>(arguments)...};
  for (; others != 0; others &= others - 1) {
    const int i = std::countr_zero(others);
    if constexpr (sizeof...(Vs) == 1) {
      mapped.lanes[i] = kFunction(given[0].lanes[i]);
    } else {
      mapped.lanes[i] = kFunction(given[0].lanes[i], given[1].lanes[i]);
    }
  }
  return load(mapped.lanes);
}

}  // namespace detail

/// Reads `count` elements, from 0 to kLanes<T>, and nothing beyond them. Other lanes are `fill`.
template <class T>
inline Vec<T> load_partial(const T* from, int64_t count, T fill) {
  const Tag<T> d;
  const auto wanted = hn::FirstN(d, static_cast<size_t>(count));
  if constexpr (HWY_MEM_OPS_MIGHT_FAULT) {
    if (count >= kLanes<T>) return load(from);
    return hn::IfThenElse(wanted, detail::load_pieces(d, from, static_cast<size_t>(count)),
                          splat(fill));
  } else {
    return hn::IfThenElse(wanted, hn::MaskedLoad(wanted, d, from), splat(fill));
  }
}

/// Writes `count` elements, from 0 to kLanes<T>, and nothing beyond them.
template <class T>
inline void store_partial(Vec<T> v, T* to, int64_t count) {
  const Tag<T> d;
  if constexpr (HWY_MEM_OPS_MIGHT_FAULT) {
    if (count >= kLanes<T>) return store(v, to);
    detail::store_pieces(d, v, to, static_cast<size_t>(count));
  } else {
    hn::BlendedStore(v, hn::FirstN(d, static_cast<size_t>(count)), d, to);
  }
}

/// Reads kLanes<T> bytes. Any but zero is true.
template <class T>
HWY_INLINE Mask<T> load_mask(const uint8_t* from) {
  const Tag<T> d;
  const hn::RebindToSigned<Tag<T>> di;
  const auto bytes = hn::LoadU(hn::Rebind<uint8_t, Tag<T>>(), from);
  if constexpr (sizeof(T) == 1) {
    return hn::RebindMask(d, hn::Ne(hn::BitCast(di, bytes), hn::Zero(di)));
  } else if constexpr (sizeof(T) == 8) {
    const auto words = hn::PromoteTo(hn::Rebind<int32_t, Tag<T>>(), bytes);
    return hn::RebindMask(d, hn::Gt(hn::PromoteTo(di, words), hn::Zero(di)));
  } else {
    return hn::RebindMask(d, hn::Gt(hn::PromoteTo(di, bytes), hn::Zero(di)));
  }
}

/// Writes kLanes<T> bytes, each 0 or 1.
template <class T>
HWY_INLINE void store_mask(Mask<T> mask, uint8_t* to) {
  const hn::RebindToUnsigned<Tag<T>> du;
  const hn::Rebind<uint8_t, Tag<T>> bytes;
  const auto ones = hn::IfThenElseZero(hn::RebindMask(du, mask), hn::Set(du, 1));
  if constexpr (sizeof(T) == 1) {
    hn::StoreU(ones, bytes, to);
  } else {
    hn::StoreU(hn::TruncateTo(bytes, ones), bytes, to);
  }
}

/// Reduces the lanes with `combine`, which takes and returns whole vectors.
template <class T, class Combine>
HWY_INLINE T fold_lanes(Vec<T> v, Combine combine) {
  const Tag<T> d;
  if constexpr (sizeof(v) >= 32) v = combine(v, hn::ConcatLowerUpper(d, v, v));
  if constexpr (sizeof(v) >= 64) v = combine(v, hn::SwapAdjacentBlocks(v));
  v = combine(v, hn::CombineShiftRightBytes<8>(d, v, v));
  if constexpr (sizeof(T) <= 4) v = combine(v, hn::CombineShiftRightBytes<4>(d, v, v));
  if constexpr (sizeof(T) <= 2) v = combine(v, hn::CombineShiftRightBytes<2>(d, v, v));
  if constexpr (sizeof(T) == 1) v = combine(v, hn::CombineShiftRightBytes<1>(d, v, v));
  return hn::GetLane(v);
}

}  // namespace tensel::math::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
