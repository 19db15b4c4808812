// The functions of math/random.h on vectors: a block of Philox bits, then the distribution.
#include "tensel/ops/kernels/random.h"

#include "tensel/cpu/generate.h"
#include "tensel/math/random.h"
#include "tensel/runtime/highway_targets.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensel/cpu/random.cpp"
#include <hwy/foreach_target.h>

#include "tensel/math/logarithm.h"
#include "tensel/math/trigonometry.h"

HWY_BEFORE_NAMESPACE();
namespace tensel::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
namespace vec = math::HWY_NAMESPACE;
using math::Distribution;
using math::RandomStream;
using math::Sampler;
using vec::kLanes;
using vec::splat;
using vec::Tag;
using vec::Vec;
using vec::detail::bits_as;

/// One Philox block per lane. Each word is the low half of its lane; the high half is ignored.
struct Blocks {
  using V = Vec<uint64_t>;
  V c0, c1, c2, c3;

  HWY_INLINE Blocks(uint64_t first, uint64_t offset)
      : c0(hn::Iota(Tag<uint64_t>(), 0) + splat(first)),
        c1(hn::ShiftRight<32>(c0)),
        c2(splat(offset)),
        c3(splat(offset >> 32)) {}

  HWY_INLINE void round(V key0, V key1) {
    const V first = hn::MulEven(bits_as<uint32_t>(c0), splat(RandomStream::kMultiplier0));
    const V second = hn::MulEven(bits_as<uint32_t>(c2), splat(RandomStream::kMultiplier1));
    c0 = hn::ShiftRight<32>(second) ^ (c1 ^ key0);
    c2 = hn::ShiftRight<32>(first) ^ (c3 ^ key1);
    c1 = second;
    c3 = first;
  }

  HWY_INLINE void store(uint64_t* to) const {
    const V low = splat<uint64_t>(0xFFFFFFFF);
    hn::StoreInterleaved2((c0 & low) | hn::ShiftLeft<32>(c1), (c2 & low) | hn::ShiftLeft<32>(c3),
                          Tag<uint64_t>(), to);
  }
};

/// Writes the stream's 64-bit words from `first`, which is even, rounding `count` up to four
/// vectors.
void random_words(RandomStream stream, int64_t first, int64_t count, uint64_t* words) {
  constexpr int64_t kWidth = kLanes<uint64_t>;
  for (int64_t i = 0; i < count; i += 4 * kWidth) {
    // Two sets of blocks, to hide the latency of the products.
    const auto block = static_cast<uint64_t>(first + i) / 2;
    Blocks a(block, stream.offset);
    Blocks b(block + kWidth, stream.offset);
    auto key0 = splat(stream.seed);
    auto key1 = splat(stream.seed >> 32);
#pragma GCC unroll 10
    for (int round = 0; round < RandomStream::kRounds; ++round) {
      a.round(key0, key1);
      b.round(key0, key1);
      key0 += splat<uint64_t>(RandomStream::kKeyStep0);
      key1 += splat<uint64_t>(RandomStream::kKeyStep1);
    }
    a.store(words + i);
    b.store(words + i + 2 * kWidth);
  }
}

template <class T, class V>
HWY_INLINE Vec<T> top_bits(V words, int count) {
  const V top = hn::ShiftRightSame(words, Sampler<T>::kWordBits - count);
  if constexpr (Sampler<T>::kIsFloat) {
    return hn::ConvertTo(Tag<T>(), bits_as<int32_t>(top));
  } else {
    return hn::Or(bits_as<T>(top), splat(0x1p52)) - splat(0x1p52);
  }
}

template <class T, class V>
HWY_INLINE Vec<T> open_unit(V words) {
  const Vec<T> steps = top_bits<T>(words, Sampler<T>::kDigits) + splat(T{0.5});
  return hn::Min(steps * splat(Sampler<T>::kStep), splat(Sampler<T>::kBelowOne));
}

template <class T>
void sample(const Sampler<T>& sampler, T* block, int64_t first, int64_t count) {
  using Word = typename Sampler<T>::Word;
  constexpr int64_t kPerWord = 8 / sizeof(T);
  alignas(64) uint64_t bits[kGeneratedBlock / kPerWord];
  random_words(sampler.stream, first / kPerWord, ceil_div(count, kPerWord), bits);
  const auto words = [&](int64_t i)
                         HWY_ATTR { return bits_as<Word>(vec::load(bits + i / kPerWord)); };
  const Vec<T> shift = splat(sampler.shift);
  const Vec<T> scale = splat(sampler.scale);

  switch (sampler.distribution) {
    case Distribution::Uniform: {
      const int digits = sampler.digits;
      const Vec<T> step = splat(1 / static_cast<T>(Word{1} << digits));
      const Vec<T> limit = splat(sampler.limit);
      for (int64_t i = 0; i < count; i += kLanes<T>) {
        vec::store(hn::Min(shift + scale * (top_bits<T>(words(i), digits) * step), limit),
                   block + i);
      }
      return;
    }
    case Distribution::Normal:
      for (int64_t i = 0; i < count; i += 2 * kLanes<T>) {
        const auto even = hn::ConcatEven(Tag<Word>(), words(i + kLanes<T>), words(i));
        const auto odd = hn::ConcatOdd(Tag<Word>(), words(i + kLanes<T>), words(i));
        const Vec<T> radius = hn::Sqrt(splat(T{-2}) * vec::log(open_unit<T>(even)));
        auto angle = vec::detail::reduce_half_turns(splat(T{2}) * open_unit<T>(odd));
        const Vec<T> sine = vec::detail::sine(angle);
        angle.quarters += splat(T{1});
        const Vec<T> cosine = vec::detail::sine(angle);
        hn::StoreInterleaved2(shift + scale * (radius * cosine), shift + scale * (radius * sine),
                              Tag<T>(), block + i);
      }
      return;
    case Distribution::Exponential:
      for (int64_t i = 0; i < count; i += kLanes<T>) {
        vec::store(shift - scale * vec::log(open_unit<T>(words(i))), block + i);
      }
      return;
    case Distribution::Bernoulli:
      for (int64_t i = 0; i < count; i += kLanes<T>) {
        vec::store(hn::IfThenElseZero(open_unit<T>(words(i)) < scale, splat(T{1})), block + i);
      }
      return;
  }
}

}  // namespace
}  // namespace tensel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tensel::cpu {
namespace {

constexpr int64_t kCostOfDraw = 4;

}  // namespace

void draw_reals_(const TensorBase& self, int64_t distribution, double shift, double scale,
                 double limit, int64_t seed, int64_t offset) {
  const auto run = [&]<class T>(T /*type*/) {
    const math::Sampler<T> sampler = {math::RandomStream::of(seed, offset),
                                      static_cast<math::Distribution>(distribution),
                                      math::uniform_digits(self.dtype()),
                                      static_cast<T>(shift),
                                      static_cast<T>(scale),
                                      static_cast<T>(limit)};
    generate<T>(self, kCostOfDraw, [&](T* block, int64_t first, int64_t count) {
      TENSEL_FOR_TARGET(sample<T>)(sampler, block, first, count);
    });
  };
  self.dtype() == kDouble ? run(double{}) : run(float{});
}

void draw_integers_(const TensorBase& self, int64_t low, int64_t count, int64_t seed,
                    int64_t offset) {
  generate<int64_t>(self, kCostOfDraw, [&](int64_t* block, int64_t first, int64_t length) {
    auto* words = reinterpret_cast<uint64_t*>(block);
    TENSEL_FOR_TARGET(random_words)(math::RandomStream::of(seed, offset), first, length, words);
    const auto base = static_cast<uint64_t>(low);
    const auto range = static_cast<uint64_t>(count);
    for (int64_t i = 0; i < length; ++i) words[i] = base + math::random_below(range, words[i]);
  });
}

/// Fisher and Yates, from the inside out: each number joins at a random place among those so far.
void draw_permutation_(const TensorBase& self, int64_t seed, int64_t offset) {
  auto* order = self.data_ptr<int64_t>();
  alignas(64) uint64_t places[kGeneratedBlock];
  for (int64_t first = 0; first < self.numel(); first += kGeneratedBlock) {
    const int64_t count = std::min(kGeneratedBlock, self.numel() - first);
    TENSEL_FOR_TARGET(random_words)(math::RandomStream::of(seed, offset), first, count, places);
    for (int64_t i = 0; i < count; ++i) {
      places[i] = math::random_below(static_cast<uint64_t>(first + i) + 1, places[i]);
      __builtin_prefetch(order + places[i]);
      order[first + i] = first + i;
    }
    for (int64_t i = 0; i < count; ++i) std::swap(order[first + i], order[places[i]]);
  }
}

}  // namespace tensel::cpu
#endif
