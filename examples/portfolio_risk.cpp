// Picks the least risky mix of six assets from their prices, and simulates a month of holding it.
#include <tensel/tensel.h>

#include <iostream>

namespace at = tensel;
using at::Tensor;

int main() {
  constexpr int64_t kDays = 750;
  constexpr int64_t kAssets = 6;
  at::manual_seed(0);
  const Tensor market = at::randn({kDays, 1}, at::kDouble) * at::linspace(0.002, 0.012, kAssets);
  const Tensor prices = 100 * (market + 0.01 * at::randn_like(market)).cumsum(0).exp();

  const Tensor returns = prices.log().diff(1, 0);
  const Tensor covariance = at::cov(returns.t());
  const Tensor weights = at::linalg_solve(covariance, at::ones({kAssets}, at::kDouble));
  weights /= weights.sum();

  const Tensor wealth = (1 + returns.expm1().mv(weights)).cumprod(0);
  const Tensor drawdown = (1 - wealth / std::get<0>(wealth.cummax(0))).max();

  // Ten thousand paths of 21 days, whose moves have the same covariance.
  const Tensor shocks = at::randn({10'000, 21, kAssets}, at::kDouble);
  const Tensor moves = at::linear(shocks, at::linalg_cholesky(covariance));
  const Tensor losses = 1 - moves.sum(1).exp().mv(weights);

  std::cout << "weights: " << weights << "\n";
  std::cout << "worst fall so far: " << drawdown.item<double>() << "\n";
  std::cout << "value at risk, 99%: " << losses.quantile(0.99).item<double>() << "\n";
}
