#include "tensel/ops/composite/sampling.h"

#include <cmath>

namespace tensel::composite {

Tensor multinomial(const Tensor& self, int64_t num_samples, bool replacement,
                   const std::optional<Generator>& generator) {
  DimVector sizes(self.sizes());
  sizes.back() = num_samples;
  if (self.numel() == 0) return self.new_empty(sizes, kLong);
  const auto least = self.min().item<double>();
  TENSEL_CHECK(least >= 0, "weights must not be negative or NaN, but one is ", least);
  const auto check_totals = [](const Tensor& totals) {
    TENSEL_CHECK(totals.min().item<double>() > 0 && std::isfinite(totals.max().item<double>()),
                 "each row of weights must have a positive, finite sum");
  };

  if (replacement || num_samples == 1) {
    const Tensor running = self.cumsum(-1, kDouble);
    const Tensor totals = running.slice(-1, -1);
    check_totals(totals);
    const Tensor points = tensel::rand(sizes, generator, running.options()).mul_(totals);
    return tensel::searchsorted(running, points, false, true);
  }
  // Each position finishes a race at an exponential time, at its weight's rate; the first few win.
  check_totals(self.amax(-1));
  const Tensor speeds = self.new_empty(self.sizes(), math_dtype(self.dtype()));
  tensel::div_out(speeds, self, speeds.exponential_(1, generator));
  return std::get<1>(speeds.topk(num_samples));
}

}  // namespace tensel::composite
