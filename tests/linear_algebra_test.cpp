// Factorisations, judged by multiplying back, at sizes that reach each method.
#include <thread>

#include "tests/support.h"

namespace tensel::test {
namespace {

testing::AssertionResult near(const Tensor& actual, const Tensor& expected) {
  return holds(actual, expected.sizes(), values_of(expected),
               actual.dtype() == kFloat ? 2e-4 : 1e-12);
}

Tensor identity_like(const Tensor& square) {
  return eye(square.size(-1), square.dtype()).expand(square.sizes());
}

testing::AssertionResult has_orthonormal_columns(const Tensor& q) {
  const Tensor gram = q.mT().matmul(q);
  return near(gram, identity_like(gram));
}

/// Calls `body` with random batches of each shape, one of them too short to fill the lanes.
void for_batches(std::initializer_list<std::pair<int64_t, int64_t>> shapes,
                 FunctionRef<void(const Tensor&)> body) {
  manual_seed(1);
  on_every_target([&] {
    for (const ScalarType dtype : {kFloat, kDouble}) {
      for (const auto& [rows, columns] : shapes) {
        for (const int64_t count : {1, rows > 32 ? 2 : 19}) {
          SCOPED_TRACE(str(count, " of ", rows, " by ", columns, " in ", dtype));
          body(randn({count, rows, columns}, dtype));
        }
      }
    }
  });
}

TEST(LinearSystems, Solutions) {
  for_batches({{1, 1}, {3, 3}, {8, 8}, {17, 17}, {70, 70}}, [](const Tensor& noise) {
    const int64_t n = noise.size(-1);
    // Well conditioned, and in need of pivoting.
    const Tensor dominant = noise / (2 * n + 4) + identity_like(noise);
    const Tensor a = dominant.index_select(1, randperm(n));
    const Tensor b = randn({n, 35}, a.dtype()).expand({a.size(0), n, 35});
    EXPECT_TRUE(near(a.matmul(a.inverse()), identity_like(a)));
    EXPECT_TRUE(near(a.matmul(linalg_solve(a, b)), b));
    EXPECT_TRUE(near(a[0].matmul(linalg_solve(a[0], b)), b));
    EXPECT_TRUE(near(linalg_solve(a, b.mT(), false).matmul(a), b.mT()));
    EXPECT_TRUE(near(linalg_solve(a, a.select(-1, 0)), identity_like(a).select(-1, 0)));
    EXPECT_TRUE(near(dominant.triu().matmul(linalg_solve_triangular(dominant, b, true)), b));
    EXPECT_TRUE(near(linalg_solve_triangular(dominant, b.mT(), false, false, true)
                         .matmul(dominant.tril(-1) + identity_like(a)),
                     b.mT()));

    const Tensor definite = a.matmul(a.mT());
    const Tensor lower = linalg_cholesky(definite.tril());
    EXPECT_TRUE(near(lower.matmul(lower.mT()), definite));
    EXPECT_TRUE(near(linalg_cholesky(definite.triu(), true), lower.mT()));
    EXPECT_TRUE(near(definite.matmul(cholesky_solve(b, lower.mT(), true)), b));
    EXPECT_TRUE(near(dominant.det(), lower.diagonal(0, 1, 2).prod(1)));
  });
}

TEST(LinearSystems, RectangularFactors) {
  for_batches({{70, 21}, {21, 70}, {13, 40}, {150, 150}}, [](const Tensor& a) {
    const auto [factors, pivots] = linalg_lu_factor(a);
    const int64_t steps = pivots.size(-1);
    const Tensor swapped = a[0].clone();
    for (int64_t k = 0; k < steps; ++k) {
      const int64_t other = pivots[0][k].item<int64_t>() - 1;
      const Tensor row = swapped[k].clone();
      swapped[k].copy_(swapped[other]);
      swapped[other].copy_(row);
    }
    const Tensor lower = factors[0].narrow(1, 0, steps).tril(-1);
    EXPECT_LE(lower.abs().max().item<double>(), 1);
    const Tensor upper = factors[0].narrow(0, 0, steps).triu();
    EXPECT_TRUE(near((lower + eye(a.size(1), steps, a.dtype())).mm(upper), swapped));
  });
}

TEST(LinearSystems, PivotsAndDeterminants) {
  const Tensor a = tensor({1.0, 2.0, 4.0, 4.0}, kDouble).view({2, 2});
  const auto [factors, pivots] = linalg_lu_factor(a);
  EXPECT_TRUE(holds(factors, {2, 2}, {4, 4, 0.25, 1}));
  EXPECT_TRUE(holds(pivots, {2}, {2, 2}));
  EXPECT_TRUE(holds(a.det(), {}, {-4}));
  EXPECT_TRUE(holds(ones({3, 3}).det(), {}, {0}));
  EXPECT_TRUE(holds(ones({2, 0, 0}).det(), {2}, {1, 1}));
  EXPECT_TRUE(holds(diag(tensor({1e300, 1e300, 1e-300, 1e-300}, kDouble)).det(), {}, {1}, 1e-14));
  const auto [sign, logarithm] = linalg_slogdet(eye(41, kDouble) * -1e200);
  EXPECT_TRUE(holds(sign, {}, {-1}));
  EXPECT_TRUE(holds(logarithm, {}, {8200 * std::log(10)}, 1e-14));
  EXPECT_TRUE(holds(linalg_matrix_power(a, -2), {2, 2}, {1.5, -0.625, -1.25, 0.5625}, 1e-15));
}

void expect_decompositions(const Tensor& a) {
  for (const bool full : {false, true}) {
    const auto [q, r] = linalg_qr(a, full ? "complete" : "reduced");
    EXPECT_TRUE(has_orthonormal_columns(q));
    EXPECT_TRUE(near(q.matmul(r.triu()), a));
    const auto [u, s, vh] = linalg_svd(a, full);
    const int64_t k = s.size(-1);
    EXPECT_TRUE(has_orthonormal_columns(u));
    EXPECT_TRUE(has_orthonormal_columns(vh.mT()));
    EXPECT_TRUE(near((u.narrow(-1, 0, k) * s.unsqueeze(-2)).matmul(vh.narrow(-2, 0, k)), a));
    EXPECT_TRUE(near(linalg_svdvals(a), std::get<0>(s.abs().sort(-1, true))));
  }
  const Tensor gram = a.mT().matmul(a) / a.size(-2) - 1;
  const auto [values, vectors] = linalg_eigh(gram.triu(), "U");
  EXPECT_TRUE(has_orthonormal_columns(vectors));
  EXPECT_TRUE(near((vectors * values.unsqueeze(-2)).matmul(vectors.mT()), gram));
  EXPECT_TRUE(near(linalg_eigvalsh(gram), std::get<0>(values.sort())));
}

TEST(Decompositions, FullAndDeficientRank) {
  for_batches({{1, 1}, {3, 3}, {7, 2}, {4, 8}, {15, 15}, {50, 34}, {35, 41}, {5, 40}},
              [](const Tensor& a) {
                expect_decompositions(a);
                expect_decompositions(a.narrow(-1, 0, 1) * a.narrow(-2, 0, 1));
              });
  expect_decompositions(zeros({4, 3}));
}

TEST(Decompositions, LargeAndStructured) {
  manual_seed(4);
  expect_decompositions(randn({400, 70}, kDouble));
  expect_decompositions(randn({185, 190}, kDouble));
  const Tensor graded = randn({30, 30}, kDouble) * logspace(0, -40, 30, 10, kDouble);
  const Tensor shift = diag(ones({29}, kDouble), 1);
  for (const Tensor& a : {graded, graded.flip({1}), shift, shift + shift.t(), zeros_like(shift)}) {
    expect_decompositions(a);
  }
}

TEST(Decompositions, ExtremeScales) {
  const Tensor a = tensor({2.0, 1.0, 1.0, 2.0}, kDouble).view({2, 2});
  for (const double scale : {0x1p1020, 0x1p-1040}) {
    EXPECT_TRUE(holds(linalg_svdvals(a * scale) / scale, {2}, {3, 1}, 1e-9));
    EXPECT_TRUE(holds(linalg_eigvalsh(a * scale) / scale, {2}, {1, 3}, 1e-9));
    EXPECT_TRUE(near(std::get<0>(linalg_qr(a * scale)), std::get<0>(linalg_qr(a))));
    const Tensor blocks = kron(eye(10, kDouble), a);
    const Tensor values = tensor({1.0, 3.0}, kDouble).repeat_interleave(10);
    EXPECT_TRUE((linalg_svdvals(blocks * scale) / scale).allclose(values.flip({0}), 1e-9));
    EXPECT_TRUE((linalg_eigvalsh(blocks * scale) / scale).allclose(values, 1e-9));
    EXPECT_TRUE(near(std::get<0>(linalg_qr(blocks * scale)), std::get<0>(linalg_qr(blocks))));
  }
}

TEST(Decompositions, LeastSquaresAndRank) {
  const Tensor line = tensor({1.0, 0.0, 1.0, 1.0, 1.0, 2.0}, kDouble).view({3, 2});
  const Tensor heights = tensor({6.0, 0.0, 0.0}, kDouble);
  for (const char* driver : {"gels", "gelsy", "gelsd", "gelss"}) {
    const auto [x, residuals, rank, values] = linalg_lstsq(line, heights, std::nullopt, driver);
    EXPECT_TRUE(holds(x, {2}, {5, -3}, 1e-14));
    const Tensor tall =
        std::get<0>(linalg_lstsq(line.repeat({9, 1}), heights.repeat({9}), std::nullopt, driver));
    EXPECT_TRUE(holds(tall, {2}, {5, -3}, 1e-14));
    EXPECT_NEAR(residuals.sum().item<double>(), driver == std::string("gelsy") ? 0 : 6, 1e-13);
  }
  const Tensor huge = full({40, 1}, 2e38);
  EXPECT_TRUE(holds(std::get<0>(linalg_lstsq(huge, huge)), {1, 1}, {1}, 1e-6));
  EXPECT_TRUE(holds(linalg_pinv(line).mv(heights), {2}, {5, -3}, 1e-14));
  EXPECT_TRUE(holds(linalg_pinv(ones({2, 2})), {2, 2}, {0.25, 0.25, 0.25, 0.25}, 1e-6));
  EXPECT_TRUE(holds(linalg_matrix_rank(arange(16.0).view({4, 4})), {}, {2}));
  EXPECT_TRUE(holds(linalg_matrix_norm(ones({2, 8}), "nuc"), {}, {4}, 1e-6));
}

TEST(Factorisations, AMatrixDoesNotDependOnItsNeighbours) {
  manual_seed(2);
  const Tensor a = randn({3001, 4, 4});
  const Tensor inverses = a.inverse();
  const Tensor u = std::get<0>(linalg_svd(a));
  const Tensor vectors = std::get<1>(linalg_eigh(a));
  for (int64_t i = 0; i < a.size(0); i += 25) {
    EXPECT_TRUE(a[i].inverse().equal(inverses[i]));
    EXPECT_TRUE(std::get<0>(linalg_svd(a[i])).equal(u[i]));
    EXPECT_TRUE(std::get<1>(linalg_eigh(a[i])).equal(vectors[i]));
  }
}

TEST(Factorisations, ThreadsDoNotChangeAResult) {
  manual_seed(5);
  const int threads = get_num_threads();
  for (const Tensor& a : {randn({530, 530}), randn({7, 40, 40})}) {
    const auto results = [&](int count) {
      set_num_threads(count);
      const Tensor definite = a.matmul(a.mT()) + identity_like(a);
      return stack({a.inverse(), linalg_cholesky(definite), std::get<0>(linalg_qr(a))});
    };
    EXPECT_TRUE(results(1).equal(results(3)));
  }
  set_num_threads(threads);
}

TEST(Factorisations, ConcurrentCallsAgree) {
  manual_seed(3);
  const Tensor a = randn({60, 60}, kDouble);
  const auto fit = [&] { return std::get<0>(linalg_lstsq(a.inverse(), a)); };
  const Tensor expected = fit();
  const auto work = [&] {
    for (int i = 0; i < 50; ++i) EXPECT_TRUE(fit().equal(expected));
  };
  std::thread other(work);
  work();
  other.join();
}

TEST(Factorisations, SingularAndNonFiniteInput) {
  for (const int64_t n : {3, 40, 150}) {
    const Tensor batch = eye(n).repeat({5, 1, 1});
    batch[3][1][1] = 0;
    const Tensor out = ones({5, n, n}).mT();
    EXPECT_TRUE(fails_with("matrix 3 of the batch is singular: pivot 2",
                           [&] { linalg_inv_out(out, batch); }));
    EXPECT_TRUE(out.equal(ones_like(out)));
    EXPECT_TRUE(fails_with("minor of order 2", [&] { linalg_cholesky(batch); }));
    EXPECT_THROW(linalg_lu_factor(batch), LinAlgError);
    EXPECT_TRUE(holds(batch.det(), {5}, {1, 1, 1, 0, 1}));

    const Tensor nans = full({n, n}, kNan);
    EXPECT_TRUE(nans.inverse().isnan().all().item<bool>());
    EXPECT_TRUE(holds(nans.det(), {}, {kNan}));
    EXPECT_THROW(linalg_cholesky(nans), LinAlgError);
    EXPECT_THROW(linalg_svd(nans), LinAlgError);
    EXPECT_THROW(linalg_eigh(full({n, n}, kInf)), LinAlgError);
    EXPECT_THROW(linalg_lstsq(nans, ones({n})), LinAlgError);
    EXPECT_THROW(linalg_lstsq(eye(n), nans), LinAlgError);
  }
  EXPECT_TRUE(fails_with("square", [] { ones({2, 3}).inverse(); }));
  EXPECT_TRUE(fails_with("one dtype", [] { linalg_solve(eye(2), ones({2}, kDouble)); }));
}

}  // namespace
}  // namespace tensel::test
