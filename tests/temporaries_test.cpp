// A temporary lends its memory to the result of a formula, if nothing could tell.
#include "tests/samples.h"

namespace tensel::test {
namespace {

TEST(Temporaries, BecomeTheResultOfOperatorsAndMethods) {
  for (const int64_t count : {5, 100, 70001}) {
    const Tensor x = full({count}, 3.0);
    const void* memory = nullptr;
    const auto six = [&] {
      Tensor temporary = x + x;
      memory = temporary.data_ptr();
      return temporary;
    };
    const auto reuses = [&](const Tensor& result, double value) {
      return result.data_ptr() == memory && all_are(result, value);
    };
    EXPECT_TRUE(reuses(six() - x, 3));
    EXPECT_TRUE(reuses(x - six(), -3));
    EXPECT_TRUE(reuses(12 / six(), 2));
    EXPECT_TRUE(reuses(-six() * 2, -12));
    EXPECT_TRUE(reuses(ones({1}) - six(), -5));
    EXPECT_TRUE(reuses(six().clamp(0, 4).sqrt().add(x, 2), 8));
    EXPECT_TRUE(all_are(x, 3));
  }
}

TEST(Temporaries, NeverChangeMemoryThatCanStillBeSeen) {
  const Tensor x = full({4, 50}, 3.0);
  std::vector<float> borrowed(200, 3);
  EXPECT_TRUE(all_are(x.contiguous() + 1, 4));
  EXPECT_TRUE(all_are(x.view({200}).mul(2), 6));
  EXPECT_TRUE(all_are(1 - x.t(), -2));
  EXPECT_TRUE(all_are(from_blob(borrowed.data(), {200}) + 1, 4));
  Tensor owner = x.clone();
  const Storage storage = owner.storage();
  EXPECT_NE((std::move(owner) + 1).data_ptr(), storage.data());
  EXPECT_TRUE(all_are(x, 3));
  EXPECT_EQ(borrowed, std::vector<float>(200, 3));
}

TEST(Temporaries, GiveTheLayoutAndDtypeThatNamedTensorsDo) {
  for (const ScalarType dtype : {kInt, kHalf, kFloat}) {
    for (const Layout a_layout : kLayouts) {
      for (const Layout b_layout : kLayouts) {
        const auto make_a = [&] { return laid_out(a_layout, {3, 1, 41}, dtype, 9); };
        const auto make_b = [&] { return laid_out(b_layout, {3, 1, 41}, kFloat, 9, 1); };
        const Tensor a = make_a();
        const Tensor b = make_b();
        EXPECT_TRUE(same_bits(make_a() - make_b(), a - b));
        EXPECT_TRUE(same_bits(a - make_b(), a - b));
        EXPECT_TRUE(same_bits(make_a().exp(), a.exp()));
      }
    }
  }
}

TEST(Temporaries, ASliceDoesNotKeepItsWholeStorageAlive) {
  EXPECT_EQ((zeros({1000}).slice(0, 0, 10) + 1).storage().size(), 10);
}

TEST(Temporaries, MayAlsoBeTheOtherOperand) {
  Tensor x = full({70}, 3.0);
  const Tensor& same = x;
  EXPECT_TRUE(all_are(std::move(x) * same, 9));
}

}  // namespace
}  // namespace tensel::test
