#include "tensel/cpu/convert.h"

#include <gtest/gtest.h>

#include <cmath>
#include <cstring>
#include <random>
#include <vector>

#include "tensel/core/visit_dtype.h"
#include "tensel/runtime/cpu_target.h"

namespace tensel::cpu {
namespace {

using Bytes = std::vector<char>;

/// Every 16-bit pattern, or values at and beside the points where narrower types round or wrap.
template <class T>
Bytes samples() {
  Bytes bytes;
  const auto add = [&](auto value) {
    const auto* first = reinterpret_cast<const char*>(&value);
    bytes.insert(bytes.end(), first, first + sizeof(value));
  };
  if constexpr (sizeof(T) <= 2) {
    for (int i = 0; i < 65536; ++i) add(static_cast<uint16_t>(i));
  } else {
    std::mt19937_64 random(1);
    const auto add_around = [&](T value) {
      add(value);
      if constexpr (std::is_integral_v<T>) {
        add(static_cast<T>(static_cast<uint64_t>(value) + 1));
        add(static_cast<T>(static_cast<uint64_t>(value) - 1));
      } else {
        add(std::nextafter(value, T{INFINITY}));
        add(std::nextafter(value, -T{INFINITY}));
      }
    };
    for (int exponent = -152; exponent < 130; ++exponent) {
      for (const double sign : {1, -1}) {
        for (const int bits : {0, 1, 2, 7, 8, 8, 8, 10, 11, 11, 11, 24, 24, 40}) {
          const auto fraction = static_cast<double>(random() % (uint64_t{1} << bits));
          add_around(convert<T>(sign * std::ldexp(1 + std::ldexp(fraction, -bits), exponent)));
        }
      }
    }
    for (const double value : {0.0, -0.0, 65504.0, 65520.0, HUGE_VAL, -HUGE_VAL, std::nan("")}) {
      add_around(convert<T>(value));
    }
    for (int i = 0; i < 4096; ++i) add(random());
  }
  return bytes;
}

template <class To, class From>
bool agrees(const char* target, const char* source) {
  From value;
  std::memcpy(&value, source, sizeof(value));
  if constexpr (std::is_same_v<From, bool>) value = *source != 0;
  const To expected = convert<To>(value);
  // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the bits are what is compared.
  if (std::memcmp(target, &expected, sizeof(To)) == 0) return true;
  if constexpr (std::is_integral_v<To>) return false;
  To actual;
  std::memcpy(&actual, target, sizeof(actual));
  return std::isnan(convert<double>(expected)) && std::isnan(convert<double>(actual));
}

void check_pair(ScalarType to, ScalarType from, const Bytes& values,
                bool (*agree)(const char*, const char*)) {
  const int64_t in_width = element_size(from);
  const int64_t out_width = element_size(to);
  const int64_t total = std::ssize(values) / in_width;
  for (const int64_t count :
       {int64_t{0}, int64_t{1}, int64_t{7}, int64_t{16}, int64_t{67}, total}) {
    // The buffers end with their last element.
    const Bytes source(values.end() - count * in_width, values.end());
    Bytes target(count * out_width);
    convert_loop(to, from)(target.data(), source.data(), count);
    if (to == from) {
      ASSERT_EQ(target, source);
      continue;
    }
    for (int64_t i = 0; i < count; ++i) {
      ASSERT_TRUE(agree(&target[i * out_width], &source[i * in_width]))
          << name_of(from) << " to " << name_of(to) << ", element " << i << " of " << count;
    }
  }
}

TEST(ConvertLoop, MatchesScalarConversionForEveryPair) {
  for (const CpuTarget target : supported_cpu_targets()) {
    set_cpu_target(target);
    SCOPED_TRACE(name_of(target));
    for (int i = 0; i < kDtypeCount; ++i) {
      visit_dtype(static_cast<ScalarType>(i), []<class From>() {
        const Bytes values = samples<From>();
        for (int j = 0; j < kDtypeCount; ++j) {
          const auto to = static_cast<ScalarType>(j);
          check_pair(to, dtype_of<From>, values,
                     visit_dtype(to, []<class To>() { return &agrees<To, From>; }));
        }
      });
    }
  }
}

}  // namespace
}  // namespace tensel::cpu
