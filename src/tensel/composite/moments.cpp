#include "tensel/ops/composite/moments.h"

#include <algorithm>
#include <cmath>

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

/// In double. Where one pass will not do, two are as accurate as Welford's method, and vectorise.
Tensor wide_variance(const Tensor& self, DimSet dim, const std::optional<Scalar>& correction,
                     bool keepdim) {
  const DimVector dims = dim.list();
  const double lost = correction.value_or(1).toDouble();
  if (takes_one_pass(self, dims)) {
    if (Tensor result = one_pass_variance(self, dims, lost, keepdim); result.defined())
      return result;
  }
  return internal::variance_about(self, self.mean(dims, true, kDouble), dims, keepdim, lost);
}

}  // namespace

Tensor var(const Tensor& self, bool unbiased) {
  return var(self, DimSet::all(self.dim()), unbiased, false);
}

Tensor var(const Tensor& self, DimSet dim, bool unbiased, bool keepdim) {
  return var(self, dim, Scalar(unbiased), keepdim);
}

Tensor var(const Tensor& self, DimSet dim, const std::optional<Scalar>& correction, bool keepdim) {
  return wide_variance(self, dim, correction, keepdim).to(self.dtype());
}

Tensor standard_deviation(const Tensor& self, bool unbiased) {
  return standard_deviation(self, DimSet::all(self.dim()), unbiased, false);
}

Tensor standard_deviation(const Tensor& self, DimSet dim, bool unbiased, bool keepdim) {
  return standard_deviation(self, dim, Scalar(unbiased), keepdim);
}

Tensor standard_deviation(const Tensor& self, DimSet dim, const std::optional<Scalar>& correction,
                          bool keepdim) {
  return wide_variance(self, dim, correction, keepdim).sqrt_().to(self.dtype());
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
    TENSEL_CHECK(self.size(d) > 0 || !(order < 0 || std::isinf(order)), "dimension ", d,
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
