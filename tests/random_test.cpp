// Random numbers: Philox's published vectors, the scalar definition, and distributions.
#include "tensel/math/random.h"

#include <algorithm>
#include <map>
#include <set>
#include <thread>

#include "tests/support.h"

namespace tensel::test {
namespace {

constexpr int64_t kCount = 40001;

/// Kolmogorov and Smirnov's test, which a true sample fails once in a thousand.
testing::AssertionResult follows(const Tensor& sample, FunctionRef<double(double)> cdf) {
  std::vector<double> values = values_of(sample);
  std::sort(values.begin(), values.end());
  const auto n = static_cast<double>(values.size());
  double gap = 0;
  for (size_t i = 0; i < values.size(); ++i) {
    gap = std::max(gap, std::abs(cdf(values[i]) - (static_cast<double>(i) + 0.5) / n));
  }
  if (gap * std::sqrt(n) < 1.95) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "the distributions differ by " << gap;
}

std::set<double> distinct(const Tensor& tensor) {
  const std::vector<double> values = values_of(tensor);
  return {values.begin(), values.end()};
}

TEST(Random, PhiloxMatchesItsPublishedVector) {
  const math::RandomStream zero{0, 0};
  EXPECT_EQ(zero.word<uint32_t>(0), 0x6627e8d5);
  EXPECT_EQ(zero.word<uint32_t>(1), 0xe169c58d);
  EXPECT_EQ(zero.word<uint64_t>(1), 0x9b00dbd8bc57ac4c);
}

template <class T>
void expect_scalar_definition(double tolerance) {
  using math::Distribution;
  constexpr uint64_t kSeed = 0xfedcba9876543210;
  constexpr uint64_t kOffset = 0x123456789;
  for (const int64_t count : {1, 67, 17003}) {
    const Generator generator(kSeed);
    generator.set_offset(kOffset);
    const Tensor t = empty({count}, dtype_of<T>);
    const auto expected = [&](Distribution kind, T shift, T scale) {
      const math::Sampler<T> sampler{{kSeed, generator.get_offset() - 1},
                                     kind,
                                     math::uniform_digits(t.dtype()),
                                     shift,
                                     scale,
                                     T{100}};
      std::vector<double> values(count);
      for (int64_t i = 0; i < count; ++i) values[i] = sampler(i);
      return values;
    };
    t.uniform_(-1, 2, generator);
    EXPECT_TRUE(holds(t, {count}, expected(Distribution::Uniform, -1, 3)));
    t.bernoulli_(0.25, generator);
    EXPECT_TRUE(holds(t, {count}, expected(Distribution::Bernoulli, 0, 0.25)));
    t.normal_(1, 2, generator);
    EXPECT_TRUE(holds(t, {count}, expected(Distribution::Normal, 1, 2), tolerance));
    t.exponential_(4, generator);
    EXPECT_TRUE(holds(t, {count}, expected(Distribution::Exponential, 0, 0.25), tolerance));
  }
}

TEST(Random, VectorsAndThreadsFollowTheScalarDefinition) {
  on_every_target([] {
    expect_scalar_definition<float>(1e-5);
    expect_scalar_definition<double>(1e-13);
  });
}

TEST(Random, Distributions) {
  manual_seed(1);
  const auto gaussian = [](double x) { return std::erfc(-x / std::sqrt(2)) / 2; };
  for (const ScalarType dtype : {kHalf, kFloat, kDouble}) {
    EXPECT_TRUE(follows(rand({kCount}, dtype), [](double x) { return x; }));
    EXPECT_TRUE(follows(randn({kCount}, dtype), gaussian));
    EXPECT_TRUE(follows(empty({kCount}, dtype).exponential_(3),
                        [](double x) { return 1 - std::exp(-3 * x); }));
  }
  const Tensor means = linspace(-5, 5, kCount);
  const Tensor deviations = linspace(1, 3, kCount);
  EXPECT_TRUE(follows((normal(means, deviations) - means) / deviations, gaussian));
  const Tensor pairs = randn({kCount, 2});
  EXPECT_NEAR(pairs.prod(1).mean().item<double>(), 0, 0.02);
  EXPECT_TRUE(follows(randint(-(1LL << 40), 1LL << 40, {kCount}),
                      [](double x) { return 0.5 + x * 0x1p-41; }));
  const Tensor p = tensor({0.0, 0.1, 0.5, 1.0});
  EXPECT_TRUE(holds(bernoulli(p.expand({kCount, 4})).mean(0), {4}, {0, 0.1, 0.5, 1}, 0.006));
}

TEST(Random, EndsOfRanges) {
  manual_seed(2);
  EXPECT_EQ(distinct(rand({kCount}, kBFloat16)).size(), 256);
  EXPECT_EQ(distinct(empty({999}, kBFloat16).uniform_(256, 260)), (std::set<double>{256, 258}));
  EXPECT_EQ(distinct(empty({999}, kBFloat16).uniform_(-260, -256)), (std::set<double>{-260, -258}));
  EXPECT_EQ(distinct(empty({9}).uniform_(3, 3)), (std::set<double>{3}));
  EXPECT_EQ(distinct(randint(257, 264, {999}, kBFloat16)), (std::set<double>{258, 260, 262}));
  EXPECT_EQ(distinct(randint(-2, 1, {999})), (std::set<double>{-2, -1, 0}));
  EXPECT_EQ(distinct(empty({kCount}, kChar).random_()).size(), 128);
  EXPECT_EQ(distinct(empty({99}, kBool).random_()).size(), 2);
  EXPECT_LT(empty({99}, kLong).random_(INT64_MIN, std::nullopt, {}).min().item<int64_t>(), 0);
}

TEST(Random, PermutationsAreEquallyLikely) {
  manual_seed(3);
  std::map<std::vector<double>, int> counts;
  for (int i = 0; i < 6000; ++i) ++counts[values_of(randperm(3))];
  EXPECT_EQ(counts.size(), 6);
  for (const auto& [order, count] : counts) EXPECT_NEAR(count, 1000, 110);
  EXPECT_EQ(distinct(randperm(2049, kHalf)), distinct(arange(2049)));
}

TEST(Random, Multinomial) {
  manual_seed(4);
  const Tensor weights = tensor({0.0, 1.0, 3.0, 0.0, 4.0, 0.0});
  const auto shares = [](const Tensor& draws) {
    return (draws.unsqueeze(1) == arange(6)).mean(0, false, kDouble);
  };
  const std::vector<double> first = {0, 0.125, 0.375, 0, 0.5, 0};
  EXPECT_TRUE(holds(shares(multinomial(weights, kCount, true)), {6}, first, 0.006));
  const Tensor pairs = multinomial(weights.expand({kCount, 6}), 2);
  EXPECT_TRUE(holds(shares(pairs.select(1, 0)), {6}, first, 0.006));
  EXPECT_TRUE(holds(shares(pairs.select(1, 1)), {6}, {0, 0.2, 3.0 / 7, 0, 13.0 / 35, 0}, 0.006));
  EXPECT_TRUE(fails_with("negative", [&] { multinomial(-weights, 1); }));
  EXPECT_TRUE(fails_with("positive, finite sum", [] { multinomial(zeros({3}), 2); }));
  EXPECT_TRUE(fails_with("without replacement", [&] { multinomial(weights, 7); }));
}

TEST(Random, GeneratorsRepeatAndShare) {
  const Generator generator = detail::createCPUGenerator(7);
  const Tensor first = randn({5}, generator);
  const Tensor state = generator.get_state();
  const Generator copy = generator.clone();
  const Tensor second = randn({5}, generator);
  EXPECT_FALSE(first.equal(second));
  EXPECT_TRUE(second.equal(randn({5}, copy)));
  generator.set_state(state);
  EXPECT_TRUE(second.equal(randn({5}, generator)));
  manual_seed(7);
  EXPECT_TRUE(first.equal(randn({5})));

  const auto work = [&] {
    for (int i = 0; i < 1000; ++i) rand({1}, copy);
  };
  std::thread other(work);
  work();
  other.join();
  EXPECT_EQ(copy.get_offset(), 2002);
}

TEST(Random, FillsOnlyItsView) {
  const Tensor t = zeros({2, 2});
  t.select(1, 1).random_(5, 6);
  EXPECT_TRUE(holds(t, {2, 2}, {0, 5, 0, 5}));
}

TEST(Random, ARefusedOutLeavesTheGeneratorWhereItWas) {
  const Generator generator(3);
  randn_out(empty({2}), {2}, generator);
  EXPECT_THROW(randn_out(empty({1}).expand({2}), {2}, generator), Error);
  EXPECT_THROW(multinomial_out(empty({1}, kBool), ones({4}), 1, false, generator), Error);
  EXPECT_THROW(randn_out(empty({2}), {-2}, generator), Error);
  EXPECT_EQ(generator.get_offset(), 1);
}

TEST(Random, Refusals) {
  EXPECT_TRUE(fails_with("int64", [] { rand({2}, kLong); }));
  EXPECT_TRUE(fails_with("[3, 3) is empty", [] { randint(3, 3, {2}); }));
  EXPECT_TRUE(fails_with("out of bounds", [] { randint(257, {2}, kByte); }));
  EXPECT_TRUE(fails_with("out of bounds", [] { empty({2}).uniform_(0, kInf); }));
  EXPECT_TRUE(fails_with("std", [] { normal(0.0, tensor({1.0, kNan})); }));
  EXPECT_TRUE(fails_with("[0, 1]", [] { bernoulli(tensor({1.5})); }));
  EXPECT_TRUE(fails_with("every integer", [] { randperm(129, kChar); }));
  EXPECT_TRUE(fails_with("share memory", [] { zeros({1}).expand({2}).normal_(); }));
  EXPECT_TRUE(fails_with("undefined", [] { Generator().current_seed(); }));
}

TEST(Ranges, LinspaceAndLogspace) {
  EXPECT_TRUE(holds(linspace(0, 1, 5), {5}, {0, 0.25, 0.5, 0.75, 1}));
  EXPECT_TRUE(holds(linspace(3, 9, 1), {1}, {3}));
  EXPECT_TRUE(holds(linspace(3, 9, 0), {0}, {}));
  EXPECT_TRUE(holds(linspace(0.9, 10.9, 4, kInt), {4}, {0, 3, 6, 10}));
  EXPECT_TRUE(holds(linspace(-0x1p1023, 0x1p1023, 3, kDouble), {3}, {-0x1p1023, 0, 0x1p1023}));
  EXPECT_TRUE(holds(linspace(0, INT64_MAX, 3, kLong), {3}, {0, 0x1p62, 0x1p63}, 1e-15));
  EXPECT_TRUE(linspace(0, 70000, 70001).equal(arange(70001.0)));
  EXPECT_EQ(linspace(0.1, 0.7, 37, kDouble)[-1].item<double>(), 0.7);
  EXPECT_TRUE(holds(logspace(0, 3, 4, 10, kLong), {4}, {1, 10, 100, 1000}));
  EXPECT_TRUE(fails_with("steps", [] { linspace(0, 1, -1); }));
}

TEST(Ranges, Windows) {
  EXPECT_TRUE(holds(hann_window(4), {4}, {0, 0.5, 1, 0.5}, 1e-7));
  EXPECT_TRUE(holds(hamming_window(3, false, kDouble), {3}, {0.08, 1, 0.08}, 1e-15));
  EXPECT_TRUE(holds(hann_window(1), {1}, {1}));
}

}  // namespace
}  // namespace tensel::test
