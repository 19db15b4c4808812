#include "support.h"

namespace tensel::test {
namespace {

TEST(FloatParts, NextafterVisitsEvery16BitFloatInOrder) {
  for (const auto& [dtype, infinity] : {std::pair(kHalf, 0x7c00), std::pair(kBFloat16, 0x7f80)}) {
    const Tensor positive = arange(infinity + 1, kShort).view(dtype);
    const Tensor smaller = positive.slice(0, 0, -1);
    const Tensor larger = positive.slice(0, 1);
    const Tensor up = full({}, kInf, dtype);
    on_every_target([&] {
      EXPECT_TRUE(equal(nextafter(smaller, up), larger));
      EXPECT_TRUE(equal(nextafter(larger, -up), smaller));
      EXPECT_TRUE(equal(nextafter(-smaller, -up), -larger));
      EXPECT_TRUE(equal(nextafter(-larger, up), -smaller));
      EXPECT_TRUE(equal(nextafter(positive, positive), positive));
      EXPECT_TRUE(nextafter(positive, up - up).isnan().all().item<bool>());
    });
  }
}

TEST(FloatParts, LdexpUndoesFrexp) {
  const Tensor x = tensor({0.0, -5e-324, 1e-310, 0.75, -6.0, 1.7e308, kInf}, kDouble);
  const auto [mantissa, exponent] = frexp(x);
  EXPECT_TRUE(holds(exponent, {7}, {0, -1073, -1029, 0, 3, 1024, 0}));
  EXPECT_TRUE(equal(ldexp(mantissa, exponent), x));
}

TEST(FloatParts, NanToNumDefaultsToTheDtypesExtremes) {
  const Tensor x = tensor({kNan, kInf, -kInf, 2.0}, kHalf);
  EXPECT_TRUE(holds(nan_to_num(x), {4}, {0, 65504, -65504, 2}));
  EXPECT_TRUE(holds(nan_to_num(x, 1, 3, -4), {4}, {1, 3, -4, 2}));
}

}  // namespace
}  // namespace tensel::test
