// Five formulas as expressions of operators and, with tensel, as declared operators.
#include "fused.h"

namespace {

at::Tensor normal_cdf(const at::Tensor& x) { return 0.5 * at::erfc(x * -0.70710678); }

at::Tensor option(const at::Tensor& forward, const at::Tensor& strike, const at::Tensor& spread) {
  const at::Tensor d = (forward / strike).log() / spread + 0.5 * spread;
  return forward * normal_cdf(d) - strike * normal_cdf(d - spread);
}

at::Tensor huber(const at::Tensor& gap) { return at::where(gap < 1, 0.5 * gap * gap, gap - 0.5); }

}  // namespace

FORMULA(adam, return a * 0.99 - 0.1 * b / (c.sqrt() + 1e-8))
FORMULA(option, return option(a, b, c))
FORMULA(green, return (a - 0.344 * (b - 0.5) - 0.714 * (c - 0.5)).clamp(0, 1))
FORMULA(huber, return huber((a - b).abs()))
FORMULA(density, return 0.39894228 * (-0.5 * ((a - b) / c).square()).exp() / c)

#ifndef PEER_LIBTORCH
#include "formulas.h"

FORMULA(adam_fused, return formulas::adam(a, b, c, 0.1, 0.99))
FORMULA(option_fused, return formulas::option(a, b, c))
FORMULA(green_fused, return formulas::green(a, b, c))
FORMULA(huber_fused, return formulas::huber(a, b))
FORMULA(density_fused, return formulas::density(a, b, c))
#endif
