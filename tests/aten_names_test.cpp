// The names that programs written for ATen use beside the operators.
#include "tests/support.h"

namespace at = tensel;

namespace tensel::test {
namespace {

TEST(AtenNames, DispatchGivesTheElementType) {
  for (const ScalarType dtype : kDtypes) {
    const ScalarType seen = AT_DISPATCH_ALL_TYPES_AND3(
        at::kBool, at::kHalf, at::ScalarType::BFloat16, dtype, "find", [&] {
          const std::pair<scalar_t, int> has_a_comma{};
          return at::CppTypeToScalarType<decltype(has_a_comma.first)>::value;
        });
    EXPECT_EQ(seen, dtype);
  }
  EXPECT_TRUE(fails_with("blur: not implemented for float16",
                         [] { AT_DISPATCH_FLOATING_TYPES(kHalf, "blur", ([] {})); }));
  EXPECT_TRUE(fails_with("rank 3", [] { TORCH_CHECK(false, "rank ", 3); }));
  EXPECT_TRUE(fails_with("1 > 2", [] { TORCH_CHECK(1 > 2); }));
}

TEST(AtenNames, ParallelReduceJoinsInOrder) {
  const auto letters = [](int64_t first, int64_t last, std::string text) {
    while (first < last) text += static_cast<char>('a' + first++);
    return text;
  };
  for (const int64_t grain : {int64_t{0}, int64_t{3}, INT64_MAX}) {
    EXPECT_EQ(at::parallel_reduce(2, 9, grain, std::string(), letters, std::plus<>()), "cdefghi");
  }
  EXPECT_EQ(at::parallel_reduce(2, 2, 1, std::string(), letters, std::plus<>()), "");
}

TEST(AtenNames, QuestionsAboutATensor) {
  const at::NoGradGuard no_grad;
  const at::InferenceMode inference;
  const Tensor image = at::zeros({1, 4, 5, 3}, at::dtype<uint8_t>()).permute({0, 3, 1, 2});
  EXPECT_EQ(image.suggest_memory_format(), MemoryFormat::ChannelsLast);
  EXPECT_EQ(image.contiguous().suggest_memory_format(), MemoryFormat::Contiguous);
  EXPECT_EQ(at::result_type(image, 1), kByte);
  EXPECT_EQ(at::result_type(0.5, image), kFloat);
  EXPECT_EQ(image.options().layout(at::kStrided).requires_grad(false).dtype(), kByte);
  EXPECT_THROW(at::zeros({1}, image.options().requires_grad(true)), Error);
  EXPECT_EQ(at::size(image, 1), 3);
  EXPECT_EQ(image.get_device(), -1);
  EXPECT_FALSE(image.sum().is_nonzero());
}

}  // namespace
}  // namespace tensel::test
