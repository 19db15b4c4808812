// Tensors of more than 2^31 elements, where a 32-bit position would wrap.
#include "tensel/core/machine.h"
#include "tests/support.h"

namespace tensel::test {
namespace {

constexpr int64_t kColumns = 32771;
constexpr int64_t kRows = 65537;
constexpr int64_t kCount = kRows * kColumns;
constexpr int64_t kMarked = kCount - 5;
static_assert(kMarked > int64_t{1} << 31);

/// Ones, but for a 9 near the end.
class Huge : public testing::Test {
 protected:
  void SetUp() override {
    if (kIsSanitized || memory_ceiling() < 4 * kCount) GTEST_SKIP() << "needs 9 GB, unsanitized";
    if (x.defined()) return;
    set_cache_limit(2 * kCount);  // Fresh pages would take most of the time.
    x = ones({kCount}, kByte);
    x.data_ptr<uint8_t>()[kMarked] = 9;
    matrix = x.view({kRows, kColumns});
  }

  /// Whether the elements around the mark, and on each side of 2^31, are as given.
  static bool has(const Tensor& bytes, int usual, int marked, int64_t mark = kMarked) {
    const auto* data = static_cast<const uint8_t*>(bytes.data_ptr());
    return data[0] == usual && data[INT32_MAX] == usual && data[int64_t{1} << 31] == usual &&
           data[kCount - 1] == usual && data[mark - 1] == usual && data[mark] == marked;
  }

  static inline Tensor x;
  static inline Tensor matrix;
};

TEST_F(Huge, IsCopied) {
  EXPECT_TRUE(has(x.clone(), 1, 9));
  EXPECT_TRUE(has(x.to(kChar), 1, 9));
  EXPECT_TRUE(has(x.flip(0), 1, 9, 4));
  EXPECT_TRUE(has(cat({x.slice(0, 2), x.slice(0, 0, 2)}), 1, 9, kMarked - 2));
  EXPECT_TRUE(has(matrix.t().contiguous(), 1, 9, (kColumns - 5) * kRows + kRows - 1));
}

TEST_F(Huge, GoesThroughFormulas) {
  EXPECT_TRUE(has(x + x, 2, 18));
  EXPECT_TRUE(has(x > 1, 0, 1));
  EXPECT_TRUE(has(matrix * full({kRows, 1}, 3, kByte), 3, 27));
}

TEST_F(Huge, IsReduced) {
  EXPECT_EQ(x.sum().item<int64_t>(), kCount + 8);
  EXPECT_EQ(x.count_nonzero().item<int64_t>(), kCount);
  EXPECT_EQ(x.argmax().item<int64_t>(), kMarked);
  EXPECT_EQ(matrix.amax(1).sum().item<int64_t>(), kRows + 8);
  EXPECT_EQ(matrix.amax(0)[-5].item<int>(), 9);
  EXPECT_EQ(matrix.select(1, -5).sum().item<int64_t>(), kRows + 8);
}

TEST_F(Huge, IsIndexed) {
  const Tensor index = tensor({kMarked, int64_t{0}, kMarked}).repeat({11});
  for (const Tensor& picked :
       {x.index({index}), x.gather(0, index), x.index_select(0, index), matrix.take(index),
        matrix.index({index.floor_divide(kColumns), -5})}) {
    EXPECT_EQ(picked.sum().item<int64_t>(), 11 * 19);
  }
  const Tensor mask = x > 1;
  EXPECT_EQ(mask.nonzero().item<int64_t>(), kMarked);
  EXPECT_EQ(x.masked_select(mask).item<int>(), 9);
  const Tensor mark = tensor({kMarked});
  EXPECT_TRUE(has(x.scatter_add_(0, mark, ones({1}, kByte)), 1, 10));
  EXPECT_TRUE(has(x.index_put_({mark}, 9), 1, 9));
}

}  // namespace
}  // namespace tensel::test
