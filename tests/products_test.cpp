#include "layer_support.h"

namespace tensel::test {
namespace {

/// matmul by its definition.
Tensor summed_products(const Tensor& a, const Tensor& b) {
  if (b.dim() == 1) return (a.to(kDouble) * b).sum(-1);
  if (a.dim() == 1) return (a.to(kDouble).unsqueeze(-1) * b).sum(-2);
  return (a.to(kDouble).unsqueeze(-1) * b.unsqueeze(-3)).sum(-2);
}

using Sizes = std::vector<int64_t>;

TEST(Products, MatmulBroadcastsVectorsMatricesAndBatches) {
  const std::pair<Sizes, Sizes> cases[] = {{{5}, {5}},
                                           {{1}, {1}},
                                           {{0}, {0}},
                                           {{4, 5}, {5}},
                                           {{5}, {5, 3}},
                                           {{1, 5}, {5, 1}},
                                           {{3, 1}, {1, 4}},
                                           {{2, 0}, {0, 3}},
                                           {{0, 2}, {2, 3}},
                                           {{2, 3, 4}, {4}},
                                           {{4}, {2, 4, 3}},
                                           {{2, 3, 4}, {4, 5}},
                                           {{3, 4}, {2, 4, 5}},
                                           {{2, 1, 3, 4}, {5, 4, 2}},
                                           {{2, 1, 3, 1, 40}, {4, 1, 40, 19}},
                                           {{2, 1, 70, 65}, {3, 65, 130}},
                                           {{300, 1, 3, 3}, {40, 3, 3}}};
  for (const auto& [left, right] : cases) {
    SCOPED_TRACE(str(IntList(left), IntList(right)));
    for (const ScalarType dtype : kFloats) {
      const Tensor a = noise(left, dtype);
      const Tensor b = noise(right, dtype);
      const Tensor expected = summed_products(a, b);
      EXPECT_TRUE(matches(matmul(a, b), expected));
      const auto by_columns = [](const Tensor& t) {
        return t.transpose(0, -1).contiguous().transpose(0, -1);
      };
      EXPECT_TRUE(matches(matmul(by_columns(a), by_columns(b)), expected));
    }
  }
}

TEST(Products, AddendsBroadcastAndAreNotReadIfBetaIsZero) {
  const Tensor a = noise({2, 7, 40});
  const Tensor b = noise({2, 40, 9});
  for (const Sizes& sizes : {Sizes{}, Sizes{9}, Sizes{7, 1}, Sizes{7, 9}}) {
    const Tensor c = noise(sizes);
    EXPECT_TRUE(matches(addmm(c, a[0], b[0], 2, 0.5), 2 * c + 0.5 * summed_products(a[0], b[0])));
    EXPECT_TRUE(matches(baddbmm(c, a, b), c + summed_products(a, b)));
    EXPECT_TRUE(matches(linear(a, b[0].t(), c), c + summed_products(a, b[0])));
  }
  const Tensor v = b[0].select(1, 0);
  EXPECT_TRUE(matches(addmv(full({7}, kNan), a[0], v, 0), summed_products(a[0], v)));
  EXPECT_TRUE(matches(linear(a, v), summed_products(a, v)));
  EXPECT_TRUE(matches(linear(v, a[0], ones({7})), summed_products(a[0], v) + 1));
}

TEST(Products, AMatrixTimesItsOwnTransposeIsExact) {
  for (const ScalarType dtype : {kInt, kHalf, kFloat, kDouble}) {
    const Tensor base = (arange(401 * 70).square().remainder(11) - 5).view({401, 70}).to(dtype);
    for (const Tensor& a : {base, base.t().contiguous().t(), base.slice(0, 0, 401, 2)}) {
      const Tensor wide = a.to(kLong);
      const Tensor expected = (wide.unsqueeze(1) * wide).sum(2);
      EXPECT_TRUE(a.mm(a.t()).equal(expected.to(dtype))) << dtype << a.strides();
      const Tensor ones_matrix = ones_like(expected, dtype);
      EXPECT_TRUE(ones_matrix.addmm(a, a.t(), 0, 2).equal((2 * expected).to(dtype)));
      EXPECT_TRUE(ones_matrix.addmm(a, a.t()).equal((expected + 1).to(dtype)));
    }
  }
}

TEST(Products, OutputsMayBeInputs) {
  const Tensor a = arange(4).view({2, 2});
  EXPECT_TRUE(holds(mm_out(a, a, a), {2, 2}, {2, 3, 6, 11}));
  EXPECT_TRUE(holds(a.addmm_(a, eye(2, kLong)), {2, 2}, {4, 6, 12, 22}));
}

TEST(Products, RefuseWhatDoesNotFit) {
  const Tensor a = ones({2, 3});
  EXPECT_TRUE(fails_with("3 against 2", [&] { mm(a, a); }));
  EXPECT_TRUE(fails_with("1 and 1 dimensions", [&] { dot(a, a); }));
  EXPECT_TRUE(fails_with("need a dimension", [&] { matmul(a, a[0][0]); }));
  EXPECT_TRUE(fails_with("equally long", [&] { bmm(ones({1, 2, 2}), ones({3, 2, 2})); }));
  EXPECT_TRUE(fails_with("one dtype", [&] { mv(a, ones({3}, kDouble)); }));
  EXPECT_TRUE(fails_with("bias of size [3]", [&] { linear(a, a, a[0]); }));
  EXPECT_TRUE(fails_with("bool", [&] { mm(a > 0, a.t() > 0); }));
}

}  // namespace
}  // namespace tensel::test
