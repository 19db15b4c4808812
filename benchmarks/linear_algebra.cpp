// Linear algebra, distances and random numbers, from one tiny matrix to large ones.
#include "cases.h"

namespace {

using at::Tensor;
using bench::Shape;

/// Symmetric, positive definite and well conditioned.
Tensor definite(const Shape& shape, at::ScalarType dtype) {
  const Tensor noise = bench::normal(shape).to(dtype);
  return (noise + noise.mT()) / (4 * std::sqrt(shape.back()) + 8) + at::eye(shape.back(), dtype);
}

/// The libraries draw different numbers, so only the count is compared.
double drawn(const Tensor& sample) { return static_cast<double>(sample.numel()); }

}  // namespace

BENCH_GROUP(factorisations) {
  const std::pair<const char*, Tensor (*)(const Tensor&)> operators[] = {
      {"solve", [](const Tensor& a) { return at::linalg_solve(a, a.select(-1, 0) + 1); }},
      {"inverse", [](const Tensor& a) { return at::linalg_inv(a); }},
      {"slogdet", [](const Tensor& a) { return std::get<1>(at::linalg_slogdet(a)); }},
      {"cholesky", [](const Tensor& a) { return at::linalg_cholesky(a); }},
      {"triangular", [](const Tensor& a) { return at::linalg_solve_triangular(a, a, true); }},
      {"qr", [](const Tensor& a) { return std::get<0>(at::linalg_qr(a)); }},
      {"svd", [](const Tensor& a) { return std::get<1>(at::linalg_svd(a)); }},
      {"eigh", [](const Tensor& a) { return std::get<0>(at::linalg_eigh(a)); }},
      {"lstsq",
       [](const Tensor& a) { return std::get<0>(at::linalg_lstsq(a, a.narrow(-1, 0, 1))); }},
      {"pinv", [](const Tensor& a) { return at::linalg_pinv(a); }},
      {"matrix_exp", [](const Tensor& a) { return at::linalg_matrix_exp(a); }}};
  const std::tuple<const char*, Shape, at::ScalarType> inputs[] = {
      {"3", {3, 3}, at::kDouble},           {"8", {8, 8}, at::kDouble},
      {"12", {12, 12}, at::kDouble},        {"24", {24, 24}, at::kFloat},
      {"100", {100, 100}, at::kDouble},     {"512", {512, 512}, at::kFloat},
      {"2000x4", {2000, 4, 4}, at::kFloat}, {"64x20", {64, 20, 20}, at::kDouble},
      {"16x64", {16, 64, 64}, at::kFloat}};
  for (const auto& op : operators) {
    for (const auto& input : inputs) {
      bench::add(std::string(op.first) + "_" + std::get<0>(input), [=] {
        return [run = op.second, a = definite(std::get<1>(input), std::get<2>(input))] {
          return run(a);
        };
      });
    }
  }
}

// clang-format off
CASE(tall_lstsq, std::get<0>(at::linalg_lstsq(a, b)), a = normal({20000, 8}), b = normal({20000, 1}, 2))
CASE(tall_svdvals, at::linalg_svdvals(a), a = normal({5000, 16}))
CASE(tall_qr, std::get<0>(at::linalg_qr(a)), a = normal({5000, 16}))
CASE(solve_many_sides, at::linalg_solve(a, b), a = definite({3, 3}, at::kFloat), b = normal({3, 20000}))
CASE(cdist_tiny, at::cdist(a, b), a = normal({5, 3}), b = normal({4, 3}, 2))
CASE(cdist_points, at::cdist(a, b), a = normal({1000, 3}), b = normal({1000, 3}, 2))
CASE(cdist_centres, at::cdist(a, b), a = normal({20000, 32}), b = normal({24, 32}, 2))
CASE(cdist_embeddings, at::cdist(a, b), a = normal({500, 384}), b = normal({700, 384}, 2))
CASE(cdist_query, at::cdist(a, b), a = normal({1, 128}), b = normal({10000, 128}, 2))
CASE(cdist_manhattan, at::cdist(a, b, 1), a = normal({8, 200, 20}), b = normal({8, 100, 20}, 2))
CASE(cdist_cubic, at::cdist(a, b, 3), a = normal({100, 20}), b = normal({100, 20}, 2))
CASE(cosine_tiny, at::cosine_similarity(a, b, 0), a = normal({64}), b = normal({64}, 2))
CASE(cosine_query, at::cosine_similarity(a, b), a = normal({1, 384}), b = normal({5000, 384}, 2))
CASE(pairwise_distance, at::pairwise_distance(a, b), a = normal({5000, 64}), b = normal({5000, 64}, 2))
CASE(cross_tiny, at::linalg_cross(a, b), a = normal({3}), b = normal({3}, 2))
CASE(cross_points, at::linalg_cross(a, b), a = normal({100000, 3}), b = normal({100000, 3}, 2))
CASE(outer_tiny, at::outer(a, a), a = normal({4}))
CASE(addr, at::addr(m, a, a), m = normal({500, 500}), a = normal({500}))
CASE(kron, at::kron(a, b), a = normal({100, 100}), b = normal({4, 4}, 2))
CASE(tensordot, at::tensordot(a, a, {0, 2}, {0, 2}), a = normal({30, 50, 40}))
CASE(einsum_tiny, at::einsum("ij,jk->ik", {a, a}), a = normal({4, 4}))
CASE(einsum_heads, at::einsum("bqhd,bkhd->bhqk", {a, a}), a = normal({2, 128, 12, 32}))
CASE(einsum_row_dots, at::einsum("ij,ij->i", {a, a}), a = normal({50000, 3}))
CASE(einsum_rotate, at::einsum("nij,nj->ni", {r, v}), r = normal({20000, 3, 3}), v = normal({20000, 3}))
CASE(einsum_bilinear, at::einsum("bi,ij,bj->b", {x, w, x}), x = normal({2000, 40}), w = normal({40, 40}))
CASE(linspace, at::linspace(0, 1, n), n = 1 << 18)
CASE(logspace, at::logspace(0, 1, n), n = 1 << 16)
CASE(hann_window, at::hann_window(n), n = 400)
CASE(rand_tiny, drawn(at::rand({n})), n = 4)
CASE(randn_tiny, drawn(at::randn({n})), n = 4)
CASE(rand, drawn(at::rand({n})), n = 1 << 18)
CASE(randn, drawn(at::randn({n})), n = 1 << 18)
CASE(randn_double, drawn(at::randn({n}, at::kDouble)), n = 1 << 18)
CASE(randint, drawn(at::randint(1000, {n})), n = 1 << 18)
CASE(randperm, drawn(at::randperm(n)), n = 1 << 18)
CASE(bernoulli, drawn(at::bernoulli(p)), p = positive({1 << 18}) / 4)
CASE(multinomial_tiny, drawn(at::multinomial(w, 1)), w = positive({10}))
CASE(multinomial_token, drawn(at::multinomial(w, 1)), w = positive({50257}))
CASE(multinomial_resample, drawn(at::multinomial(w, 10000, true)), w = positive({10000}))
