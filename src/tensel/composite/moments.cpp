#include "tensel/ops/composite/moments.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tensel::composite {
namespace {

bool takes_one_pass(const Tensor& self, IntList dims) {
  if (self.numel() == 0 || self.dtype() == kDouble) return false;
  // The sums have two more dimensions.
  return self.dim() + 2 <= kMaxRank &&
         (self.is_cuda() || (self.dtype() == kFloat && self.is_contiguous() && !dims.empty() &&
                             dims.back() - dims[0] + 1 == dims.ssize()));
}

/// Double leaves a narrower dtype digits to spare, so it need not be read twice. Returns nothing if
/// a very long line starts with such an outlier that those digits are lost.
Tensor one_pass_variance(const Tensor& self, IntList dims, double correction, bool keepdim) {
  const Tensor parts = internal::shifted_sums(self, dims, keepdim);
  const Tensor sums = parts.size(1) == 1 ? parts.select(1, 0) : parts.sum(1);
  const int64_t count = self.numel() / (sums.numel() / 2);
  constexpr int64_t kSpare = 1 << 21;  // The sums cancel by a factor of `count` at most.
  if (self.is_cpu() && count > kSpare) {
    const double nearly_count = static_cast<double>(count) * (1 - 1.0 / kSpare);
    if (sums[0].square().gt(sums[1].mul(nearly_count)).any().item<bool>()) return {};
  }
  const double divisor = std::max(static_cast<double>(count) - correction, 0.0);
  return internal::variance_from_sums(sums[0], sums[1], static_cast<double>(count), divisor);
}

/// In double. The mean is there, with all dimensions, if finding the variance took it.
struct Spread {
  Tensor variance;
  Tensor mean;
};

/// Where one pass will not do, two are as accurate as Welford's method, and vectorise.
Spread spread_of(const Tensor& self, DimSet dim, const std::optional<Scalar>& correction,
                 bool keepdim) {
  const DimVector dims = dim.list();
  const double lost = correction.value_or(1).toDouble();
  if (takes_one_pass(self, dims)) {
    if (Tensor variance = one_pass_variance(self, dims, lost, keepdim); variance.defined())
      return {std::move(variance), {}};
  }
  Tensor mean = self.mean(dims, true, kDouble);
  return {internal::variance_about(self, mean, dims, keepdim, lost), std::move(mean)};
}

Tensor mean_beside(const Spread& spread, const Tensor& self, DimSet dim) {
  const Tensor mean = spread.mean.defined() ? spread.mean : self.mean(dim.list(), true, kDouble);
  return mean.to(self.dtype()).view(spread.variance.sizes());
}

}  // namespace

Tensor var(const Tensor& self, bool unbiased) {
  return var(self, DimSet::all(self.dim()), unbiased, false);
}

Tensor var(const Tensor& self, DimSet dim, bool unbiased, bool keepdim) {
  return var(self, dim, Scalar(unbiased), keepdim);
}

Tensor var(const Tensor& self, DimSet dim, const std::optional<Scalar>& correction, bool keepdim) {
  return spread_of(self, dim, correction, keepdim).variance.to(self.dtype());
}

Tensor standard_deviation(const Tensor& self, bool unbiased) {
  return standard_deviation(self, DimSet::all(self.dim()), unbiased, false);
}

Tensor standard_deviation(const Tensor& self, DimSet dim, bool unbiased, bool keepdim) {
  return standard_deviation(self, dim, Scalar(unbiased), keepdim);
}

Tensor standard_deviation(const Tensor& self, DimSet dim, const std::optional<Scalar>& correction,
                          bool keepdim) {
  return spread_of(self, dim, correction, keepdim).variance.sqrt_().to(self.dtype());
}

std::tuple<Tensor, Tensor> var_mean(const Tensor& self, bool unbiased) {
  return var_mean(self, DimSet::all(self.dim()), unbiased, false);
}

std::tuple<Tensor, Tensor> var_mean(const Tensor& self, DimSet dim, bool unbiased, bool keepdim) {
  return var_mean(self, dim, Scalar(unbiased), keepdim);
}

std::tuple<Tensor, Tensor> var_mean(const Tensor& self, DimSet dim,
                                    const std::optional<Scalar>& correction, bool keepdim) {
  const Spread spread = spread_of(self, dim, correction, keepdim);
  return {spread.variance.to(self.dtype()), mean_beside(spread, self, dim)};
}

std::tuple<Tensor, Tensor> std_mean(const Tensor& self, bool unbiased) {
  return std_mean(self, DimSet::all(self.dim()), unbiased, false);
}

std::tuple<Tensor, Tensor> std_mean(const Tensor& self, DimSet dim, bool unbiased, bool keepdim) {
  return std_mean(self, dim, Scalar(unbiased), keepdim);
}

std::tuple<Tensor, Tensor> std_mean(const Tensor& self, DimSet dim,
                                    const std::optional<Scalar>& correction, bool keepdim) {
  const Spread spread = spread_of(self, dim, correction, keepdim);
  return {spread.variance.sqrt_().to(self.dtype()), mean_beside(spread, self, dim)};
}

Tensor norm(const Tensor& self, const Scalar& p) {
  return norm(self, p, DimSet::all(self.dim()), false, std::nullopt);
}

Tensor norm(const Tensor& self, const std::optional<Scalar>& p, ScalarType dtype) {
  return norm(self, p, DimSet::all(self.dim()), false, dtype);
}

Tensor norm(const Tensor& self, const std::optional<Scalar>& p, DimSet dim, bool keepdim,
            std::optional<ScalarType> dtype) {
  const double order = p.value_or(2).toDouble();
  const DimVector dims = dim.list();
  for (const int64_t d : dims) {
    TENSEL_CHECK(self.size(d) > 0 || (!(order < 0) && !std::isinf(order)), "dimension ", d,
                 " of size ", self.sizes(), " is empty, and so has no norm of order ", order);
  }
  if (order == 2) return internal::norm_2(self, dims, keepdim, dtype);
  if (order == 1) return internal::norm_1(self, dims, keepdim, dtype);
  if (order == 0) return internal::norm_0(self, dims, keepdim, dtype);
  if (!std::isinf(order)) return internal::norm_p(self, order, dims, keepdim, dtype);
  return order > 0 ? internal::norm_max(self, dims, keepdim, dtype)
                   : internal::norm_min(self, dims, keepdim, dtype);
}

}  // namespace tensel::composite
