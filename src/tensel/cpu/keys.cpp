#include "tensel/cpu/keys.h"

#include <algorithm>
#include <limits>

#include "tensel/core/visit_dtype.h"
#include "tensel/runtime/highway_targets.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensel/cpu/keys.cpp"
#include <hwy/foreach_target.h>

#include "tensel/cpu/convert_lanes.h"
#include "tensel/math/lanes.h"

HWY_BEFORE_NAMESPACE();
namespace tensel::cpu::HWY_NAMESPACE {
namespace {

using namespace math::HWY_NAMESPACE;

/// The most keys that a pivot is chosen from, and so the most that order_few() gets.
constexpr int64_t kMostSamples = 64;

/// The keys of a vector of Ts, which are in memory as `Stored`.
template <class Key, class T, class Stored>
HWY_INLINE Vec<Key> load_keys(const Stored* from) {
  const Vec<Key> bits = resize<Key>(hn::LoadU(hn::Rebind<Stored, Tag<Key>>(), from));
  if constexpr (std::is_same_v<T, bool>) {
    return hn::Min(bits, splat<Key>(1));
  } else if constexpr (std::is_integral_v<T>) {
    return bits;
  } else {
    constexpr auto kNan = static_cast<Key>(nan_key(dtype_of<T>));
    const Vec<Key> magnitude = hn::And(bits, splat<Key>(std::numeric_limits<Stored>::max()));
    const Vec<Key> sign = hn::BroadcastSignBit(bits);
    return hn::IfThenElse(hn::Gt(magnitude, splat<Key>(kNan - 1)), splat(kNan),
                          hn::Sub(hn::Xor(magnitude, sign), sign));
  }
}

template <class Key, class T>
void make_keys_of(Key* keys, const void* elements, int64_t count, bool descending) {
  using Stored = std::conditional_t<std::is_unsigned_v<T>, uint8_t, hwy::SignedFromSize<sizeof(T)>>;
  const auto* from = static_cast<const Stored*>(elements);
  const Vec<Key> flips = splat<Key>(descending ? -1 : 0);
  if (count < kLanes<Key>) {
    Stored padded[kLanes<Stored>];
    store(load_partial(from, count, Stored{0}), padded);
    return store(hn::Xor(load_keys<Key, T>(padded), flips), keys);
  }
  const int64_t last = count - kLanes<Key>;
  for (int64_t i = 0; i < last; i += kLanes<Key>) {
    store(hn::Xor(load_keys<Key, T>(from + i), flips), keys + i);
  }
  store(hn::Xor(load_keys<Key, T>(from + last), flips), keys + last);
}

template <class Key>
void make_keys(Key* keys, const void* elements, ScalarType dtype, int64_t count, bool descending) {
  constexpr DtypeSet kWide = DtypeSet::of(kLong, kDouble);
  constexpr DtypeSet kDtypes = sizeof(Key) == 8 ? kWide : DtypeSet{kAllDtypes.bits & ~kWide.bits};
  visit_dtype<kDtypes>(dtype,
                       [&]<class T>() { make_keys_of<Key, T>(keys, elements, count, descending); });
}

/// -1 in the lanes where a < b.
template <class V>
HWY_INLINE V below(V a, V b) {
  return hn::VecFromMask(hn::DFromV<V>(), hn::Lt(a, b));
}

template <int kCount, class Key>
HWY_INLINE void order_scalars(const Key* keys, int64_t* order) {
  int64_t ranks[kCount] = {};
#pragma GCC unroll 4
  for (int i = 0; i < kCount; ++i) {
#pragma GCC unroll 4
    for (int j = 0; j < kCount; ++j) ranks[i] += j < i ? keys[j] <= keys[i] : keys[j] < keys[i];
  }
#pragma GCC unroll 4
  for (int i = 0; i < kCount; ++i) order[ranks[i]] = i;
}

template <class Key>
void order_few(const Key* keys, int64_t count, int64_t* order) {
  if (count == 2) return order_scalars<2>(keys, order);
  if (count == 3) return order_scalars<3>(keys, order);
  if (count == 4) return order_scalars<4>(keys, order);
  Key ranks[kMostSamples];
  const Vec<Key> lanes = hn::Iota(Tag<Key>(), 0);
  for (int64_t first = 0; first < count; first += kLanes<Key>) {
    const int64_t last = std::min(first + kLanes<Key>, count);
    const Vec<Key> own = load(keys + first);
    // A key's rank is its position, less the earlier keys above it, plus the later ones below it.
    Vec<Key> rank = hn::Add(lanes, splat(static_cast<Key>(first)));
#pragma GCC unroll 4
    for (int64_t j = 0; j < first; ++j) rank = hn::Add(rank, below(own, splat(keys[j])));
    Vec<Key> lane = splat<Key>(0);
    for (int64_t j = first; j < last; ++j) {
      const Vec<Key> other = splat(keys[j]);
      rank = hn::Add(rank, hn::And(below(lane, lanes), below(own, other)));
      rank = hn::Sub(rank, hn::And(below(lanes, lane), below(other, own)));
      lane = hn::Add(lane, splat<Key>(1));
    }
#pragma GCC unroll 4
    for (int64_t j = last; j < count; ++j) rank = hn::Sub(rank, below(splat(keys[j]), own));
    store(rank, ranks + first);
  }
  for (int64_t j = 0; j < count; ++j) order[ranks[j]] = j;
}

template <class Key>
int64_t count_below(const Key* keys, int64_t count, Key bound) {
  const Tag<Key> d;
  const Vec<Key> limit = splat(bound);
  size_t total = 0;
  int64_t i = 0;
  for (; i + kLanes<Key> <= count; i += kLanes<Key>) {
    total += hn::CountTrue(d, hn::Lt(load(keys + i), limit));
  }
  const auto rest = hn::FirstN(d, static_cast<size_t>(count - i));
  return static_cast<int64_t>(total +
                              hn::CountTrue(d, hn::And(rest, hn::Lt(load(keys + i), limit))));
}

/// For each mask, the 32-bit lanes that make up its true lanes.
template <class Key>
struct CompressTable {
  constexpr CompressTable() {
    constexpr int kParts = sizeof(Key) / 4;
    for (int mask = 0; mask < (1 << kLanes<Key>); ++mask) {
      for (int lane = 0, next = 0; lane < kLanes<int32_t>; ++lane) {
        if (((mask >> (lane / kParts)) & 1) != 0) lanes[mask][next++] = static_cast<uint8_t>(lane);
      }
    }
  }
  uint8_t lanes[1 << kLanes<Key>][kLanes<int32_t>] = {};
};

/// Stores the chosen lanes first, and others after them. Without AVX-512, Highway 1.0 copies its
/// table to the stack for every vector.
template <class Key>
HWY_INLINE int64_t store_chosen(Vec<Key> v, Mask<Key> chosen, Key* to) {
  const Tag<Key> d;
  if constexpr (sizeof(v) == 64) {
    store(hn::Compress(v, chosen), to);
  } else {
    static constexpr CompressTable<Key> kTable;
    const Tag<int32_t> words;
    uint8_t bits[8];
    hn::StoreMaskBits(d, chosen, bits);
    const auto lanes =
        hn::PromoteTo(words, hn::LoadU(hn::Rebind<uint8_t, Tag<int32_t>>(), kTable.lanes[bits[0]]));
    store(hn::BitCast(
              d, hn::TableLookupLanes(hn::BitCast(words, v), hn::IndicesFromVec(words, lanes))),
          to);
  }
  return static_cast<int64_t>(hn::CountTrue(d, chosen));
}

/// Keeps the keys below `bound`, or with `flips` of -1 those above it. Returns their number.
template <class Key>
int64_t keep_side(const Key* keys, int64_t count, Key bound, Key flips, Key* kept) {
  const Vec<Key> limit = splat<Key>(bound ^ flips);
  int64_t total = 0;
  int64_t i = 0;
  for (; i + kLanes<Key> <= count; i += kLanes<Key>) {
    const Vec<Key> v = load(keys + i);
    total += store_chosen(v, hn::Lt(hn::Xor(v, splat(flips)), limit), kept + total);
  }
  const Vec<Key> v = load(keys + i);
  const auto rest = hn::FirstN(Tag<Key>(), static_cast<size_t>(count - i));
  return total +
         store_chosen(v, hn::And(rest, hn::Lt(hn::Xor(v, splat(flips)), limit)), kept + total);
}

/// A key that is likely to lie just beyond `rank`, on the side where more keys are.
template <class Key>
Key choose_pivot(const Key* keys, int64_t count, int64_t rank, uint64_t& random) {
  const int64_t samples = count < 256 ? 8 : (count < 4096 ? 16 : kMostSamples);
  const int64_t spacing = count / samples;
  Key sample[kMostSamples];
  for (int64_t i = 0; i < samples; ++i) {
    random = random * 6364136223846793005U + 1442695040888963407U;
    const auto jitter =
        static_cast<int64_t>(((random >> 40) * static_cast<uint32_t>(spacing)) >> 24);
    sample[i] = keys[i * spacing + jitter];
  }
  std::fill(sample + samples, sample + std::max(samples, kLanes<Key>), 0);
  int64_t order[kMostSamples];
  order_few(sample, samples, order);
  const int64_t margin = samples / 16 + 1;
  const auto expected = static_cast<int64_t>(
      static_cast<double>(rank) / static_cast<double>(count) * static_cast<double>(samples));
  return sample[order[2 * rank < count ? expected + margin : expected - margin]];
}

/// Quickselect that keeps only the side it needs.
template <class Key>
Key select_key(const Key* keys, int64_t count, int64_t rank, Key* spare) {
  constexpr int64_t kFew = 24;
  Key* kept = spare;
  Key* other = spare + count + kKeyPadding;
  uint64_t random = 1;
  while (count > kFew) {
    const Key pivot = choose_pivot(keys, count, rank, random);
    // Try the likely side first, counting from its end. If the key is not there, try the other.
    bool from_top = 2 * rank >= count;
    for (int attempt = 0;; ++attempt, from_top = !from_top) {
      if (attempt == 2) return pivot;
      const int64_t size = keep_side<Key>(keys, count, pivot, from_top ? -1 : 0, kept);
      if ((from_top ? count - 1 - rank : rank) >= size) continue;
      rank -= from_top ? count - size : 0;
      count = size;
      break;
    }
    keys = kept;
    std::swap(kept, other);
  }
  int64_t order[kFew];
  order_few(keys, count, order);
  return keys[order[rank]];
}

template <class Key>
std::pair<Key, Key> key_range(const Key* keys, int64_t count) {
  Vec<Key> lowest = load(keys + count - kLanes<Key>);
  Vec<Key> highest = lowest;
  for (int64_t i = 0; i + kLanes<Key> < count; i += kLanes<Key>) {
    lowest = hn::Min(lowest, load(keys + i));
    highest = hn::Max(highest, load(keys + i));
  }
  return {hn::GetLane(hn::MinOfLanes(Tag<Key>(), lowest)),
          hn::GetLane(hn::MaxOfLanes(Tag<Key>(), highest))};
}

template <class Key>
void group_minima(const Key* keys, int64_t count, int64_t groups, Key* minima) {
  for (int64_t group = 0; group < groups; group += kLanes<Key>) {
    Vec<Key> lowest = load(keys + group);
    for (int64_t round = groups; round + groups <= count; round += groups) {
      lowest = hn::Min(lowest, load(keys + round + group));
    }
    store(lowest, minima + group);
  }
}

template <class Key>
int64_t collect(const Key* keys, int64_t count, Key bound, Key* kept, Key* positions) {
  const Tag<Key> d;
  const Vec<Key> limit = splat(bound);
  constexpr int64_t kBlock = 4 * kLanes<Key>;
  // In a short line too many blocks have a key for skipping them to be predictable.
  const bool skips = count > 512;
  int64_t total = 0;
  for (int64_t first = 0; first < count; first += kBlock) {
    const Key* block = keys + first;
    if (skips && first + kBlock <= count) {
      const Vec<Key> lowest =
          hn::Min(hn::Min(load(block), load(block + kLanes<Key>)),
                  hn::Min(load(block + 2 * kLanes<Key>), load(block + 3 * kLanes<Key>)));
      if (hn::AllFalse(d, hn::Lt(lowest, limit))) continue;
    }
    for (int64_t i = first; i < std::min(first + kBlock, count); i += kLanes<Key>) {
      const Vec<Key> v = load(keys + i);
      const Vec<Key> at = hn::Add(hn::Iota(d, 0), splat(static_cast<Key>(i)));
      const Mask<Key> chosen =
          hn::And(hn::Lt(v, limit), hn::Lt(at, splat(static_cast<Key>(count))));
      store_chosen(at, chosen, positions + total);
      total += store_chosen(v, chosen, kept + total);
    }
  }
  return total;
}

template <class Key>
int64_t find_key(const Key* keys, Key key, int64_t skipped) {
  for (int64_t i = 0;; i += kLanes<Key>) {
    const auto matches =
        static_cast<int64_t>(hn::CountTrue(Tag<Key>(), hn::Eq(load(keys + i), splat(key))));
    if (matches <= skipped) {
      skipped -= matches;
      continue;
    }
    while (keys[i] != key || skipped-- > 0) ++i;
    return i;
  }
}

template <class Key>
constexpr KeyLoops<Key> kLoops = {make_keys<Key>,   order_few<Key>,    select_key<Key>,
                                  key_range<Key>,   group_minima<Key>, collect<Key>,
                                  count_below<Key>, find_key<Key>};

}  // namespace
}  // namespace tensel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tensel::cpu {

template <class Key>
const KeyLoops<Key>& key_loops() {
  return TENSEL_FOR_TARGET(kLoops<Key>);
}
template const KeyLoops<int32_t>& key_loops();
template const KeyLoops<int64_t>& key_loops();

}  // namespace tensel::cpu
#endif
