// Random numbers as pure functions of a seed, an offset and an element's position, for the host and
// for CUDA threads. cpu/random.cpp computes the same functions on vectors.
#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "tensel/core/dtype.h"

namespace tensel::math {

/// The bits of one call: Philox4x32-10 (Salmon et al., 2011) with the seed as its key, and a
/// block's position and the offset as its counter.
struct RandomStream {
  static constexpr int kRounds = 10;
  static constexpr uint32_t kMultiplier0 = 0xD2511F53, kMultiplier1 = 0xCD9E8D57;
  static constexpr uint32_t kKeyStep0 = 0x9E3779B9, kKeyStep1 = 0xBB67AE85;

  uint64_t seed;
  uint64_t offset;

  /// From the two integers as operators pass them.
  static RandomStream of(int64_t seed, int64_t offset) {
    return {static_cast<uint64_t>(seed), static_cast<uint64_t>(offset)};
  }

  /// The stream's i-th uint32_t or uint64_t, in little-endian order.
  template <class Word>
  TENSEL_HOST_DEVICE Word word(uint64_t i) const {
    constexpr uint64_t kPerBlock = 16 / sizeof(Word);
    const uint64_t block = i / kPerBlock;
    uint32_t c[] = {low(block), high(block), low(offset), high(offset)};
    for (uint32_t round = 0; round < kRounds; ++round) {
      const uint64_t first = uint64_t{kMultiplier0} * c[0];
      const uint64_t second = uint64_t{kMultiplier1} * c[2];
      c[0] = high(second) ^ c[1] ^ (low(seed) + round * kKeyStep0);
      c[1] = low(second);
      c[2] = high(first) ^ c[3] ^ (high(seed) + round * kKeyStep1);
      c[3] = low(first);
    }
    if constexpr (sizeof(Word) == 4) {
      return c[i % 4];
    } else {
      return c[i % 2 * 2] | uint64_t{c[i % 2 * 2 + 1]} << 32;
    }
  }

  TENSEL_HOST_DEVICE static uint32_t low(uint64_t x) { return static_cast<uint32_t>(x); }
  TENSEL_HOST_DEVICE static uint32_t high(uint64_t x) { return static_cast<uint32_t>(x >> 32); }
};

/// Maps 64 random bits into [0, count). A count of 0 stands for 2^64.
TENSEL_HOST_DEVICE inline uint64_t random_below(uint64_t count, uint64_t bits) {
  __extension__ using Wide = unsigned __int128;
  return count == 0 ? bits : static_cast<uint64_t>(Wide{bits} * count >> 64);
}

enum class Distribution : uint8_t { Uniform, Normal, Exponential, Bernoulli };

/// The random bits in a uniform number from [0, 1), which the dtype then holds exactly.
TENSEL_HOST_DEVICE constexpr int uniform_digits(ScalarType dtype) {
  if (dtype == ScalarType::Half) return 11;
  if (dtype == ScalarType::BFloat16) return 8;
  return dtype == ScalarType::Double ? 52 : 24;
}

/// `min(shift + scale * x, limit)` for a standard variate x. Bernoulli gives 1 with probability
/// `scale`, and otherwise 0. T is double for a float64 result and float for every other.
template <class T>
struct Sampler {
  static constexpr bool kIsFloat = std::is_same_v<T, float>;
  using Word = std::conditional_t<kIsFloat, uint32_t, uint64_t>;
  static constexpr int kWordBits = 8 * sizeof(Word);
  /// The bits of a word that the other distributions use, and the value of the lowest.
  static constexpr int kDigits = kIsFloat ? 31 : 52;
  static constexpr T kStep = T{1} / static_cast<T>(Word{1} << kDigits);
  static constexpr T kBelowOne = kIsFloat ? 1 - 0x1p-24 : 1 - 0x1p-53;

  RandomStream stream;
  Distribution distribution;
  int digits;  ///< uniform_digits() of the result.
  T shift, scale, limit;

  TENSEL_HOST_DEVICE T operator()(uint64_t i) const {
    if (distribution == Distribution::Bernoulli) return open_unit(i) < scale ? T{1} : T{0};
    const T value = shift + scale * standard(i);
    return value > limit ? limit : value;
  }

 private:
  TENSEL_HOST_DEVICE T top_bits(uint64_t i, int count) const {
    return static_cast<T>(stream.word<Word>(i) >> (kWordBits - count));
  }

  /// Uniform, and neither 0 nor 1.
  TENSEL_HOST_DEVICE T open_unit(uint64_t i) const {
    const T unit = (top_bits(i, kDigits) + T{0.5}) * kStep;
    return unit < kBelowOne ? unit : kBelowOne;
  }

  TENSEL_HOST_DEVICE T standard(uint64_t i) const {
    if (distribution == Distribution::Uniform) {
      return top_bits(i, digits) / static_cast<T>(Word{1} << digits);
    }
    if (distribution == Distribution::Exponential) return -std::log(open_unit(i));
    // Box and Muller: each pair of words is a radius and an angle.
    const T radius = std::sqrt(-2 * std::log(open_unit(i & ~uint64_t{1})));
    const T angle = static_cast<T>(6.283185307179586) * open_unit(i | 1);
    return radius * (i % 2 == 0 ? std::cos(angle) : std::sin(angle));
  }
};

}  // namespace tensel::math
