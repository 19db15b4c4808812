// Which shapes go together, and which elements meet.
#include "tests/samples.h"

namespace tensel::test {
namespace {

using T = const Tensor&;

TEST(Broadcast, ShapesAlignFromTheRight) {
  const Sizes cases[][3] = {{{}, {}, {}},
                            {{}, {3, 1}, {3, 1}},
                            {{1}, {1, 1}, {1, 1}},
                            {{3, 1}, {5}, {3, 5}},
                            {{8, 1, 6, 1}, {7, 1, 5}, {8, 7, 6, 5}},
                            {{0}, {}, {0}},
                            {{0}, {1}, {0}},
                            {{2, 1}, {0}, {2, 0}},
                            {{1, 0, 3}, {4, 1, 1}, {4, 0, 3}}};
  for (const auto& [first, second, result] : cases) {
    const Tensor a = ones(first), b = ones(second);
    for (T actual : {a + b, b / a, a < b, maximum(b, a), where(a > 0, b, 0), lerp(a, b, a),
                     addcmul(b, a, a), clamp(a, b, b), a.masked_fill(b > 0, 1)}) {
      EXPECT_EQ(actual.sizes(), result);
    }
  }
}

TEST(Broadcast, RefusesOtherShapesByName) {
  const Sizes cases[][2] = {{{2}, {3}}, {{0}, {2}}, {{3, 5}, {5, 3}}, {{2, 1, 0}, {3, 1, 1}}};
  for (const auto& [first, second] : cases) {
    const Tensor a = ones(first), b = ones(second);
    EXPECT_TRUE(fails_with(str(IntList(second)), [&] { a + b; }));
    EXPECT_TRUE(fails_with("where: ", [&] { where(a > 0, 0, b); }));
    EXPECT_THROW(addcmul(ones({}), a, b), Error);
    EXPECT_THROW(a.copy_(b), Error);
    EXPECT_THROW(a.expand_as(b), Error);
  }
}

TEST(Broadcast, ThreeOperandsMeetAtTheRightElements) {
  const Tensor a = tensor({100, 200}).view({2, 1, 1}), b = tensor({1, 2}).view({2, 1});
  const Tensor c = tensor({3, 5, 7});
  EXPECT_TRUE(holds(addcmul(a, b, c), {2, 2, 3},
                    {103, 105, 107, 106, 110, 114, 203, 205, 207, 206, 210, 214}));
  EXPECT_TRUE(
      holds(where(b > 1, c, a), {2, 2, 3}, {100, 100, 100, 3, 5, 7, 200, 200, 200, 3, 5, 7}));
}

TEST(Broadcast, InPlaceFormsExpandOnlyTheOtherOperands) {
  const Tensor t = zeros({2, 3});
  EXPECT_TRUE(holds(t.copy_(arange(3)), {2, 3}, {0, 1, 2, 0, 1, 2}));
  EXPECT_TRUE(holds(t.add_(tensor({10, 20}).view({2, 1})), {2, 3}, {10, 11, 12, 20, 21, 22}));
  EXPECT_TRUE(holds(t.masked_fill_(arange(3) == 1, 0), {2, 3}, {10, 0, 12, 20, 0, 22}));
  const Tensor row = t[0];
  EXPECT_THROW(row.add_(t), Error);
  EXPECT_THROW(row.mul_(ones({1, 3})), Error);
  EXPECT_THROW(row.masked_fill_(t > 0, 1), Error);
  EXPECT_THROW(row[0].add_(ones({1})), Error);
  EXPECT_TRUE(holds(row, {3}, {10, 0, 12}));
}

TEST(Broadcast, OutFormsTakeTheResultsShape) {
  const Tensor out = empty({0});
  EXPECT_TRUE(holds(mul_out(out, arange(2).view({2, 1}), arange(2)), {2, 2}, {0, 0, 0, 1}));
  EXPECT_TRUE(holds(mul_out(out, full({}, 2), full({}, 3)), {}, {6}));
  EXPECT_THROW(mul_out(out, ones({2}), ones({3})), Error);
  EXPECT_TRUE(holds(out, {}, {6}));
}

TEST(Broadcast, ExpandRepeatsThroughZeroStrides) {
  const Tensor column = arange(3).view({3, 1});
  const Tensor wide = column.expand({2, -1, 4});
  EXPECT_EQ(wide.sizes(), IntList({2, 3, 4}));
  EXPECT_EQ(wide.strides(), IntList({0, 1, 0}));
  EXPECT_TRUE(wide.is_alias_of(column));
  EXPECT_EQ(column.expand({3, 0}).numel(), 0);
  EXPECT_THROW(column.expand({3}), Error);
  EXPECT_THROW(column.expand({-1, 3, 1}), Error);
  EXPECT_THROW(column.expand({3, -2}), Error);
  EXPECT_THROW(column.expand({3, INT64_MAX}), Error);
}

TEST(Broadcast, AResultTooLargeToCountIsRefused) {
  const Tensor tall = ones({1, 1}).expand({int64_t{1} << 32, 1});
  EXPECT_THROW(tall + tall.t(), Error);
}

TEST(Broadcast, RaggedRowsThatOutgrowTheCache) {
  for (const ScalarType dtype : {kByte, kFloat, kDouble}) {
    const int64_t columns = 12301;
    const int64_t rows = (33 << 20) / element_size(dtype) / columns;
    const Tensor across = arange(columns).remainder(97).to(dtype);
    const Tensor down = arange(rows).remainder(89).to(dtype).unsqueeze(1);
    const Tensor sum = down + across;
    visit_dtype(dtype, [&]<class T>() {
      const T* element = sum.const_data_ptr<T>();
      int64_t wrong = 0;
      for (int64_t r = 0; r < rows; ++r) {
        for (int64_t c = 0; c < columns; ++c)
          wrong += *element++ != static_cast<T>(r % 89 + c % 97);
      }
      EXPECT_EQ(wrong, 0) << dtype;
    });
  }
}

}  // namespace
}  // namespace tensel::test
