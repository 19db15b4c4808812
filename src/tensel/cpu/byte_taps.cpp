// Weighted sums of lines of bytes in fixed point, two taps to a multiplication.
#include "tensel/cpu/tap_kernels.h"
#include "tensel/runtime/highway_targets.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensel/cpu/byte_taps.cpp"
#include <hwy/foreach_target.h>

#include "tensel/cpu/row_lanes.h"

HWY_BEFORE_NAMESPACE();
namespace tensel::cpu::HWY_NAMESPACE {
namespace {

using Words = Vec<int32_t>;
using Pairs = Vec<uint16_t>;

/// Adds the products of the halves of each word.
HWY_INLINE Words add_products(Words sum, Pairs values, Words weights) {
  const Tag<int32_t> words;
  const Tag<int16_t> halves;
  Words odd = hn::Zero(words);
  const Words even = hn::ReorderWidenMulAccumulate(words, hn::BitCast(halves, values),
                                                   hn::BitCast(halves, weights), odd, odd);
  return sum + hn::RearrangeToOddPlusEven(even, odd);
}

/// The four bytes of a word have a sum each, so that nothing crosses between words.
template <class Position>
HWY_INLINE void weigh_vector(const Taps& taps, const int16_t* weights, int fraction_bits, int64_t o,
                             Position at) {
  const Tag<uint16_t> pairs;
  const Tag<uint32_t> bits;
  const auto line = [&](int64_t t) TENSEL_LANES {
    return hn::BitCast(bits, at.load(static_cast<const uint8_t*>(taps.in) +
                                     (taps.indices[t] - taps.origin) * taps.step));
  };
  Words first = splat<int32_t>(1 << (fraction_bits - 1));
  Words second = first, third = first, fourth = first;
  const int64_t end = taps.starts[o + 1];
  for (int64_t t = taps.starts[o]; t < end; t += 2) {
    const bool has_partner = t + 1 < end;
    const auto a = line(t);
    const auto b = line(has_partner ? t + 1 : t);
    const Words factors = splat<int32_t>(static_cast<uint16_t>(weights[t]) +
                                         (has_partner ? weights[t + 1] * 65536 : 0));
    const Pairs lower =
        hn::OddEven(hn::BitCast(pairs, hn::ShiftLeft<16>(b)), hn::BitCast(pairs, a));
    const Pairs upper =
        hn::OddEven(hn::BitCast(pairs, b), hn::BitCast(pairs, hn::ShiftRight<16>(a)));
    first = add_products(first, lower & splat<uint16_t>(0xff), factors);
    second = add_products(second, hn::ShiftRight<8>(lower), factors);
    third = add_products(third, upper & splat<uint16_t>(0xff), factors);
    fourth = add_products(fourth, hn::ShiftRight<8>(upper), factors);
  }
  const auto byte = [&](Words sum) TENSEL_LANES {
    const Words whole = hn::Max(hn::ShiftRightSame(sum, fraction_bits), splat<int32_t>(0));
    return hn::BitCast(bits, hn::Min(whole, splat<int32_t>(255)));
  };
  const auto word = byte(first) | hn::ShiftLeft<8>(byte(second)) | hn::ShiftLeft<16>(byte(third)) |
                    hn::ShiftLeft<24>(byte(fourth));
  at.store(hn::BitCast(Tag<uint8_t>(), word), static_cast<uint8_t*>(taps.out) + o * taps.length);
}

void weigh_byte_taps(const Taps& given, const int16_t* weights, int fraction_bits) {
  constexpr int64_t kStep = kLanes<uint8_t>;
  const Taps taps = given;
  for (int64_t o = 0; o < taps.outputs; ++o) {
    if (taps.length < kStep) {
      weigh_vector(taps, weights, fraction_bits, o, PartialVector<uint8_t>{0, taps.length});
      continue;
    }
    for (int64_t i = 0; i < taps.length; i += kStep) {
      weigh_vector(taps, weights, fraction_bits, o,
                   WholeVector<uint8_t>{std::min(i, taps.length - kStep)});
    }
  }
}

}  // namespace
}  // namespace tensel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tensel::cpu {

void weigh_byte_taps(const Taps& taps, const int16_t* weights, int fraction_bits) {
  TENSEL_FOR_TARGET(weigh_byte_taps)(taps, weights, fraction_bits);
}

}  // namespace tensel::cpu
#endif
