#include "line_support.h"

namespace tensel::test {
namespace {

TEST(Aminmax, FindsAnEndOrANanAnywhere) {
  on_every_target([] {
    for (const ScalarType dtype : {kInt, kLong, kFloat, kDouble}) {
      for (const int64_t length : {2, 7, 16, 37, 70001}) {
        for (int64_t i = 0; i + 1 < length; i += 1 + length / 40) {
          const Tensor values = ones({length}, dtype);
          values[i].fill_(-5);
          values[i + 1].fill_(9);
          const auto [min, max] = values.aminmax();
          ASSERT_TRUE(holds(stack({min, max}), {2}, {-5, 9}));
          if (!is_floating(dtype)) continue;
          values[length - 1 - i].fill_(kNan);
          const auto [no_min, no_max] = values.aminmax();
          ASSERT_TRUE(holds(stack({no_min, no_max}), {2}, {kNan, kNan}));
        }
      }
    }
  });
}

TEST(Logsumexp, DoesNotOverflow) {
  const Tensor rows = tensor({1e4, 1e4, -kInf, -kInf, kInf, 1.0, kNan, 1.0}).view({4, 2});
  EXPECT_TRUE(holds(rows.logsumexp(1), {4}, {1e4 + std::log(2), -kInf, kInf, kNan}, 1e-15));
  EXPECT_TRUE(holds(zeros({100000}, kHalf).logsumexp(0), {}, {std::log(1e5)}, 1e-3));
  EXPECT_TRUE(holds(zeros({2, 0}).logsumexp(1), {2}, {-kInf, -kInf}));
}

TEST(Nanmean, AddsSixteenBitFloatsInFloat) {
  const Tensor values = full({1000}, 500, kHalf);
  values[3].fill_(kNan);
  EXPECT_TRUE(holds(values.nanmean(), {}, {500}));
}

TEST(Trapezoid, SmallIntegersDoNotWrap) {
  const Tensor samples = tensor({200, 200}, kByte);
  EXPECT_TRUE(holds(trapezoid(samples), {}, {200}));
  EXPECT_TRUE(holds(trapezoid(samples, tensor({3, 1}, kByte)), {}, {-400}));
}

TEST(Diff, AHugeOrderLeavesNothing) {
  EXPECT_TRUE(holds(ones({2, 3}).diff(INT64_MAX), {2, 0}, {}));
}

}  // namespace
}  // namespace tensel::test
