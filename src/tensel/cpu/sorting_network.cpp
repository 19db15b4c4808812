// A bitonic sort. The lane is the high part of a word's place in the order and the vector the low
// part, so that nearly every step is a minimum and a maximum of whole vectors.
#include "tensel/cpu/sorting_network.h"

#include <algorithm>

#include "tensel/cpu/tile_copy.h"
#include "tensel/runtime/highway_targets.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensel/cpu/sorting_network.cpp"
#include <hwy/foreach_target.h>

#include "tensel/math/lanes.h"

HWY_BEFORE_NAMESPACE();
namespace tensel::cpu::HWY_NAMESPACE {
namespace {

using namespace math::HWY_NAMESPACE;
using Words = Vec<uint32_t>;
constexpr int64_t kStep = kLanes<uint32_t>;

HWY_INLINE void put_in_order(Words& low, Words& high) {
  const Words lower = hn::Min(low, high);
  high = hn::Max(low, high);
  low = lower;
}

/// Two steps on four vectors: first across the halves, which kMirror pairs from the outside in, and
/// then within each half.
template <bool kMirror>
HWY_INLINE void two_steps(uint32_t* first, uint32_t* third, int64_t quarter) {
  Words a = load(first);
  Words b = load(first + quarter);
  Words c = load(third);
  Words d = load(third + quarter);
  put_in_order(a, kMirror ? d : c);
  put_in_order(b, kMirror ? c : d);
  put_in_order(a, b);
  put_in_order(c, d);
  store(a, first);
  store(b, first + quarter);
  store(c, third);
  store(d, third + quarter);
}

template <bool kMirror>
void split_in_quarters(uint32_t* words, int64_t count, int64_t block) {
  const int64_t quarter = block / 4;
  for (uint32_t* start = words; start < words + count; start += block) {
    for (int64_t i = 0; i < quarter; i += kStep) {
      two_steps<kMirror>(start + i, start + 2 * quarter + (kMirror ? quarter - kStep - i : i),
                         quarter);
    }
  }
}

/// Sorts the lanes of each block of vectors, which rise and then fall, or the reverse.
void finish_merge(uint32_t* words, int64_t count, int64_t block) {
  for (; block >= 4 * kStep; block /= 4) split_in_quarters<false>(words, count, block);
  if (block < 2 * kStep) return;
  for (int64_t i = 0; i < count; i += 2 * kStep) {
    Words low = load(words + i);
    Words high = load(words + i + kStep);
    put_in_order(low, high);
    store(low, words + i);
    store(high, words + i + kStep);
  }
}

/// Orders each lane against the one that is `distance` away, or with kMirror, against the opposite
/// lane of a group of twice that many, in the opposite vector.
template <bool kMirror>
void step_across_lanes(uint32_t* words, int64_t count, uint32_t distance) {
  const Tag<uint32_t> d;
  const Words lanes = hn::Iota(d, 0);
  const auto partners =
      hn::IndicesFromVec(d, hn::Xor(lanes, splat(kMirror ? 2 * distance - 1 : distance)));
  const Mask<uint32_t> is_upper = hn::TestBit(lanes, splat(distance));
  for (int64_t i = 0; i < count / 2; i += kStep) {
    uint32_t* opposite = words + count - kStep - i;
    const Words pair[] = {load(words + i), load(opposite)};
#pragma GCC unroll 2
    for (int side = 0; side < 2; ++side) {
      Words low = pair[side];
      Words high = hn::TableLookupLanes(pair[kMirror ? 1 - side : side], partners);
      put_in_order(low, high);
      store(hn::IfThenElse(is_upper, high, low), side == 0 ? words + i : opposite);
    }
  }
}

/// Returns the number of lanes.
int64_t run_network(uint32_t* words, int64_t count) {
  finish_merge(words, count, 2 * kStep);
  for (int64_t block = 4 * kStep; block <= count; block *= 2) {
    split_in_quarters<true>(words, count, block);
    finish_merge(words, count, block / 4);
  }
  for (uint32_t run = 1; run < kStep; run *= 2) {
    step_across_lanes<true>(words, count, run);
    for (uint32_t distance = run / 2; distance > 0; distance /= 2) {
      step_across_lanes<false>(words, count, distance);
    }
    finish_merge(words, count, count);
  }
  return kStep;
}

}  // namespace
}  // namespace tensel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tensel::cpu {

void sort_by_network(uint32_t* words, int64_t count, int64_t padded, uint32_t* sorted) {
  std::fill(words + count, words + padded, UINT32_MAX);
  const int64_t lanes = TENSEL_FOR_TARGET(run_network)(words, padded);
  constexpr int64_t kWidth = sizeof(uint32_t);
  const int64_t vectors = padded / lanes;
  copy_tile({reinterpret_cast<char*>(sorted), kWidth, vectors * kWidth},
            {reinterpret_cast<char*>(words), lanes * kWidth, kWidth}, vectors, lanes, kWidth);
}

}  // namespace tensel::cpu
#endif
