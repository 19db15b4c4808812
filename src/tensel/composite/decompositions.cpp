#include "tensel/ops/composite/decompositions.h"

#include <cctype>
#include <cfloat>
#include <cmath>

#include "tensel/composite/operators.h"
#include "tensel/shape/matrices.h"

namespace tensel::composite {
namespace {

/// The relative size below which a singular value is rounding error.
double default_rtol(const Tensor& matrices) {
  check_matrices("self", matrices);
  return (matrices.dtype() == kDouble ? DBL_EPSILON : FLT_EPSILON) *
         static_cast<double>(std::max(matrices.size(-2), matrices.size(-1)));
}

Tensor as_tolerance(std::optional<double> value, const Tensor& matrices) {
  return value ? tensel::scalar_tensor(*value, matrices.options()) : Tensor();
}

/// Which of the singular values `sizes` count. There is at least one for each matrix.
Tensor significant(const Tensor& sizes, const Tensor& matrices, const Tensor& atol,
                   const Tensor& rtol) {
  const Tensor largest = sizes.amax(-1, true);
  Tensor limit = rtol.defined() ? largest * rtol.unsqueeze(-1) : largest * default_rtol(matrices);
  if (atol.defined()) {
    const Tensor floor = atol.unsqueeze(-1);
    limit = rtol.defined() ? limit.maximum(floor) : tensel::where(floor > 0, floor, limit);
  }
  return sizes > (rtol.defined() && !atol.defined() ? limit.clamp_min_(0) : limit);
}

}  // namespace

std::tuple<Tensor, Tensor, Tensor> svd(const Tensor& self, bool some, bool compute_uv) {
  if (compute_uv) {
    const auto [u, values, vh] = tensel::linalg_svd(self, !some);
    return {u, values, vh.mT()};
  }
  const Tensor values = internal::singular_values(self);
  const auto zeros = [&](int64_t size) {
    return self.new_zeros(column_major_spec(batch_sizes(self), size, size, self.dtype()).sizes);
  };
  return {zeros(self.size(-2)), values, zeros(self.size(-1))};
}

Tensor linalg_svdvals(const Tensor& A, std::optional<std::string_view> /*driver*/) {
  return internal::singular_values(A);
}

Tensor linalg_eigvalsh(const Tensor& self, std::string_view UPLO) {
  return internal::symmetric_eigenvalues(self, UPLO);
}

std::tuple<Tensor, Tensor, Tensor, Tensor> linalg_lstsq(const Tensor& self, const Tensor& b,
                                                        std::optional<double> rcond,
                                                        std::optional<std::string_view> driver) {
  std::string method(driver.value_or("gelsy"));
  for (char& letter : method)
    letter = static_cast<char>(std::tolower(static_cast<uint8_t>(letter)));
  TENSEL_CHECK(method == "gels" || method == "gelsy" || method == "gelsd" || method == "gelss",
               "driver must be gels, gelsy, gelsd or gelss, not ", method);
  const double cutoff = rcond.value_or(default_rtol(self));
  TENSEL_CHECK(!std::isnan(cutoff), "rcond must not be NaN");
  const bool vectors = holds_vectors(b, self);
  const Tensor sides = vectors ? b.unsqueeze(-1) : b;
  auto [solution, rank, values] = internal::least_squares(self, sides, cutoff, method);

  const int64_t columns = self.size(-1);
  const bool has_residuals =
      method != "gelsy" && self.size(-2) > columns && (rank == columns).all().item<bool>();
  const Tensor residuals =
      has_residuals ? self.matmul(solution).sub_(sides).square_().sum(-2) : self.new_empty({0});
  return {vectors ? solution.squeeze(-1) : solution, residuals,
          method == "gels" ? rank.new_empty({0}) : rank, values};
}

Tensor linalg_pinv(const Tensor& self, const Tensor& atol, const Tensor& rtol, bool hermitian) {
  if (hermitian) {
    const auto [values, vectors] = tensel::linalg_eigh(self);
    if (self.numel() == 0) return self.new_empty(self.sizes());
    const Tensor kept = significant(values.abs(), self, atol, rtol);
    return (vectors * tensel::where(kept, values.reciprocal(), 0).unsqueeze(-2))
        .matmul(vectors.mT());
  }
  const auto [u, values, vh] = tensel::linalg_svd(self, false);
  if (self.numel() == 0) return self.new_empty(self.mT().sizes());
  const Tensor kept = significant(values, self, atol, rtol);
  return (vh.mT() * tensel::where(kept, values.reciprocal(), 0).unsqueeze(-2)).matmul(u.mT());
}

Tensor linalg_pinv(const Tensor& self, std::optional<double> atol, std::optional<double> rtol,
                   bool hermitian) {
  return composite::linalg_pinv(self, as_tolerance(atol, self), as_tolerance(rtol, self),
                                hermitian);
}

Tensor linalg_pinv(const Tensor& self, double rcond, bool hermitian) {
  return composite::linalg_pinv(self, std::nullopt, rcond, hermitian);
}

Tensor linalg_pinv(const Tensor& self, const Tensor& rcond, bool hermitian) {
  return composite::linalg_pinv(self, Tensor(), rcond, hermitian);
}

Tensor pinverse(const Tensor& self, double rcond) { return tensel::linalg_pinv(self, rcond); }

Tensor linalg_matrix_rank(const Tensor& input, const Tensor& atol, const Tensor& rtol,
                          bool hermitian) {
  const Tensor sizes =
      hermitian ? tensel::linalg_eigvalsh(input).abs_() : internal::singular_values(input);
  if (input.numel() == 0) return input.new_zeros(batch_sizes(input), kLong);
  return significant(sizes, input, atol, rtol).sum(-1);
}

Tensor linalg_matrix_rank(const Tensor& input, std::optional<double> atol,
                          std::optional<double> rtol, bool hermitian) {
  return composite::linalg_matrix_rank(input, as_tolerance(atol, input), as_tolerance(rtol, input),
                                       hermitian);
}

Tensor linalg_matrix_rank(const Tensor& input, double tol, bool hermitian) {
  return composite::linalg_matrix_rank(input, tol, 0.0, hermitian);
}

Tensor linalg_matrix_rank(const Tensor& input, const Tensor& tol, bool hermitian) {
  return composite::linalg_matrix_rank(input, tol, as_tolerance(0.0, input), hermitian);
}

}  // namespace tensel::composite
