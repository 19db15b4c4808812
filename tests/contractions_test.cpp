// einsum and its relatives, and distances, against broadcast products and sums.
#include "tests/support.h"

namespace tensel::test {
namespace {

Tensor digits(IntList sizes) { return randint(-4, 5, sizes, kDouble); }

TEST(Contractions, Einsum) {
  manual_seed(1);
  const Tensor a = digits({2, 3, 4});
  const Tensor b = digits({4, 5});
  const Tensor c = digits({5, 5});
  const Tensor product = (a.unsqueeze(-1) * b).sum(2);
  EXPECT_TRUE(einsum("...j,jk", {a, b}).equal(product));
  EXPECT_TRUE(einsum("bij, jk -> kb", {a, b}).equal(product.sum(1).t()));
  EXPECT_TRUE(einsum("bij,kk,jk->bi", {a, c, b}).equal((product * c.diagonal()).sum(2)));
  EXPECT_TRUE(einsum("bij,kl,jk", {a, c, b}, {1, 2, 0, 1}).equal(product.matmul(c)));
  EXPECT_TRUE(einsum("bij,bij->b", {a, a[0].unsqueeze(0)}).equal((a * a[0]).sum({1, 2})));
  EXPECT_TRUE(einsum("ba", {b}).is_alias_of(b));
  EXPECT_TRUE(holds(einsum("ij,j", {ones({2, 0}), ones({0})}), {2}, {0, 0}));
  EXPECT_TRUE(tensordot(a, b, -1, 0).equal(product));
  EXPECT_TRUE(inner(a, b.t()).equal(product));

  EXPECT_TRUE(fails_with("has 2 operands", [&] { einsum("ij,jk", {b}); }));
  EXPECT_TRUE(fails_with("do not fit", [&] { einsum("ijk", {b}); }));
  EXPECT_TRUE(fails_with("only letters", [&] { einsum("i..", {b}); }));
  EXPECT_TRUE(fails_with("differ", [&] { einsum("ii", {b}); }));
  EXPECT_TRUE(fails_with("does not broadcast", [&] { einsum("ij,ij", {b, c}); }));
  EXPECT_TRUE(fails_with("repeats", [&] { einsum("ij->ii", {b}); }));
  EXPECT_TRUE(fails_with("path", [&] { einsum("ij,jk", {b, c}, {0, 2}); }));
}

TEST(Contractions, OuterKronAndCross) {
  const Tensor v = tensor({1, 2});
  EXPECT_TRUE(holds(outer(v, v + 2), {2, 2}, {3, 4, 6, 8}));
  EXPECT_TRUE(holds(addr(full({1}, kNan), v, v, 0, 2), {2, 2}, {2, 4, 4, 8}));
  EXPECT_TRUE(holds(kron(v, eye(2)), {2, 4}, {1, 0, 2, 0, 0, 1, 0, 2}));
  manual_seed(2);
  const Tensor a = digits({7, 3, 1301});
  const Tensor b = digits({7, 3, 1});
  const Tensor expected = a.roll(-1, 1) * b.roll(1, 1) - a.roll(1, 1) * b.roll(-1, 1);
  for (const ScalarType dtype : {kChar, kLong, kHalf, kFloat}) {
    EXPECT_TRUE(cross(a.to(dtype), b.to(dtype)).equal(expected.to(dtype)));
  }
}

TEST(Contractions, ManyNarrowCrossProducts) {
  manual_seed(4);
  const Tensor a = randint(-9, 9, {700, 3}, kLong);
  const Tensor b = randint(-9, 9, {3, 700}, kLong).t();
  const Tensor expected = a.roll(-1, 1) * b.roll(1, 1) - a.roll(1, 1) * b.roll(-1, 1);
  EXPECT_TRUE(linalg_cross(a.to(kHalf), b.to(kHalf)).equal(expected.to(kHalf)));
}

TEST(Contractions, MatrixExponentialOfRotations) {
  for (const ScalarType dtype : {kFloat, kDouble}) {
    const Tensor angles = tensor({0.0, 0.7, 30.0, kNan}, dtype).view({4, 1, 1});
    const Tensor turn = tensor({0, -1, 1, 0}, dtype).view({2, 2});
    EXPECT_TRUE(holds(linalg_matrix_exp(angles * turn), {4, 2, 2},
                      values_of(angles.cos() * eye(2) + angles.sin() * turn),
                      dtype == kFloat ? 1e-5 : 1e-13));
  }
}

TEST(Distances, AllPairs) {
  manual_seed(3);
  on_every_target([] {
    for (const auto& sizes : std::vector<std::vector<int64_t>>{
             {1, 1, 1}, {21, 37, 3}, {3, 70, 67}, {70, 1, 35}, {19, 131, 100}, {50, 270, 67}}) {
      const Tensor a = randn({2, sizes[0], sizes[2]});
      const Tensor b = randn({sizes[1], sizes[2]}, kDouble);
      for (const double p : {0.0, 1.0, 1.5, 2.0, kInf}) {
        const Tensor expected = (a.unsqueeze(2) - b).norm(p, -1);
        EXPECT_TRUE(holds(cdist(a, b.to(kFloat), p), expected.sizes(), values_of(expected), 1e-5));
        EXPECT_TRUE(holds(cdist(a.to(kDouble), b.t().contiguous().t(), p), expected.sizes(),
                          values_of(expected), 1e-13));
      }
    }
  });
}

TEST(Distances, NearPointsAndSpecialValues) {
  const Tensor points = full({40, 32}, 1000.0);
  points[1][5] = 1000.125;
  points[2][0] = kNan;
  for (const double p : {1.0, 2.0, kInf}) {
    EXPECT_TRUE(holds(cdist(points, points, p)[0].narrow(0, 0, 4), {4}, {0, 0.125, kNan, 0}));
  }
  const Tensor far = randn({60, 80}) * 100;
  const Tensor moved = far + randn({60, 80}) * 1e-3;
  EXPECT_TRUE(cdist(far, moved).diagonal().allclose((far - moved).norm(2, 1), 1e-5, 0));
  EXPECT_TRUE(holds(cdist(ones({1, 0}), ones({2, 0})), {1, 2}, {0, 0}));
  const Tensor rows = tensor({3.0, 4.0, 0.0, 0.0}).view({2, 2});
  EXPECT_TRUE(holds(cosine_similarity(rows, tensor({2.0, 0.0})), {2}, {0.6, 0}, 1e-7));
  EXPECT_TRUE(holds(pairwise_distance(rows, zeros({2}), 2, 0), {2}, {5, 0}));
}

}  // namespace
}  // namespace tensel::test
