#include "line_support.h"

namespace tensel::test {
namespace {

TEST(Bincount, AddsUpPartsAndStridedInputs) {
  const Tensor indices = (drawn({140002}, kShort, 300) + 150).slice(0, 0, 140002, 2);
  const Tensor weights = drawn({70001}, kFloat, 50);
  const std::vector<double> amounts = values_of(weights);
  std::vector<double> counts(310);
  std::vector<double> totals(310);
  for (size_t i = 0; const double index : values_of(indices)) {
    ++counts[static_cast<size_t>(index)];
    totals[static_cast<size_t>(index)] += amounts[i++];
  }
  EXPECT_TRUE(holds(indices.bincount({}, 310), {310}, counts));
  EXPECT_TRUE(holds(indices.bincount(weights, 310), {310}, totals));
}

TEST(Bincount, CountsBytes) {
  // 70003 is 278 rounds of 251, and 225 more.
  const Tensor counts = (arange(70003) % 251).to(kByte).bincount({}, 300);
  EXPECT_TRUE(counts.equal((arange(300) < 251) * 278 + (arange(300) < 225)));
}

TEST(Bincount, FloatWeightsDoNotDrift) {
  EXPECT_TRUE(holds(zeros({1 << 20}, kByte).bincount(full({1 << 20}, 0.1)), {1}, {104857.6}, 1e-7));
}

TEST(Bincount, RefusesElementsThatHaveNoBin) {
  EXPECT_TRUE(fails_with("one is -2", [] { tensor({-2}).bincount(); }));
  EXPECT_TRUE(fails_with("overflows", [] { tensor({INT64_MAX}).bincount(); }));
}

TEST(Histc, SkipsWhatIsOutOfRange) {
  on_every_target([] {
    for (const ScalarType dtype : {kFloat, kDouble}) {
      const Tensor values = drawn({301, 233}, dtype, 200, true).t();
      std::vector<double> counts(8);
      for (const double value : values_of(values)) {
        if (std::abs(value) <= 16)
          ++counts[std::min<size_t>(static_cast<size_t>((value + 16) / 4), 7)];
      }
      EXPECT_TRUE(holds(values.histc(8, -16, 16), {8}, counts));
    }
  });
  EXPECT_TRUE(holds(tensor({-3e38F, 1e38F, 3e38F}).histc(4), {4}, {1, 0, 1, 1}));
}

}  // namespace
}  // namespace tensel::test
