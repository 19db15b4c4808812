#include "tensel/ops/composite/covariance.h"

#include <algorithm>

#include "tensel/composite/operators.h"
#include "tensel/shape/promotion.h"

namespace tensel::composite {
namespace {

void check_weights(const char* name, const Tensor& weights, int64_t observations,
                   Category category) {
  if (!weights.defined()) return;
  TENSEL_CHECK(weights.dim() <= 1 && weights.numel() == observations, name, " must be a vector of ",
               observations, " weights, but has size ", weights.sizes());
  TENSEL_CHECK(category_of(weights.dtype()) == category, name, " must be ",
               category == Category::Integer ? "integers" : "floating-point", ", not ",
               weights.dtype());
  TENSEL_CHECK(weights.ge(0).all().item<bool>(), name, " must not be negative, but one is ",
               weights.min().item<double>());
}

}  // namespace

Tensor cov(const Tensor& self, int64_t correction, const Tensor& fweights, const Tensor& aweights) {
  const Tensor samples = atleast_2d(self);
  const int64_t observations = samples.size(1);
  check_weights("fweights", fweights, observations, Category::Integer);
  check_weights("aweights", aweights, observations, Category::Floating);
  const ScalarType dtype =
      int_to_float(aweights.defined() ? result_type(samples, aweights) : self.dtype());
  const ScalarType wide = math_dtype(dtype);
  const auto scaled = [&](const Tensor& products, double divisor) {
    return products.div_(std::max(divisor, 0.0)).to(dtype).squeeze();
  };
  if (!fweights.defined() && !aweights.defined()) {
    const Tensor centred = samples - samples.mean(1, true, wide);
    return scaled(centred.mm(centred.t()),
                  static_cast<double>(observations) - static_cast<double>(correction));
  }

  Tensor weights = (aweights.defined() ? aweights : fweights).to(wide).flatten();
  if (aweights.defined() && fweights.defined()) weights = weights * fweights;
  const auto total = weights.sum(kDouble).item<double>();
  TENSEL_CHECK(total != 0, "the weights sum to zero");
  const double lost =
      aweights.defined() ? (weights * aweights).sum(kDouble).item<double>() / total : 1;
  const Tensor centred = samples - (samples.to(wide).mv(weights) / total).unsqueeze(1);
  return scaled(centred.mm((centred * weights).t()),
                total - static_cast<double>(correction) * lost);
}

Tensor corrcoef(const Tensor& self) {
  const Tensor covariance = composite::cov(self, 1, {}, {});
  if (covariance.dim() == 0) return covariance.div_(covariance);
  const Tensor deviations = covariance.diagonal().sqrt();
  return covariance.div_(deviations.unsqueeze(1)).div_(deviations).clamp_(-1, 1);
}

}  // namespace tensel::composite
