#include "tensel/ops/composite/moments.h"

#include <cmath>

namespace tensel::composite {
namespace {

/// Two passes in double: as accurate as Welford's method, and they vectorise.
Tensor wide_variance(const Tensor& self, DimSet dim, const std::optional<Scalar>& correction,
                     bool keepdim) {
  const DimVector dims = dim.list();
  const Tensor mean = self.mean(dims, true, kDouble);
  return internal::variance_about(self, mean, dims, keepdim, correction.value_or(1).toDouble());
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
  if (order == 2) return internal::norm_2(self, dims, keepdim, dtype);
  if (order == 1) return internal::norm_1(self, dims, keepdim, dtype);
  if (order == 0) return internal::norm_0(self, dims, keepdim, dtype);
  if (!std::isinf(order)) return internal::norm_p(self, order, dims, keepdim, dtype);
  return order > 0 ? internal::norm_max(self, dims, keepdim, dtype)
                   : internal::norm_min(self, dims, keepdim, dtype);
}

}  // namespace tensel::composite
