// Ranks the pages of a random web of a million links.
#include <tensel/tensel.h>

#include <iostream>

namespace at = tensel;
using at::Tensor;

/// The share of time that a surfer spends on each page. Link i leads from source[i] to target[i].
Tensor page_rank(const Tensor& source, const Tensor& target, int64_t pages) {
  constexpr double kDamping = 0.85;
  const Tensor links_out = at::bincount(source, {}, pages).clamp_min(1);
  Tensor rank = at::ones({pages}, at::kDouble) / pages;
  for (double change = 1; change > 1e-8;) {
    const Tensor shares = (kDamping * rank / links_out).index({source});
    const Tensor next = at::zeros_like(rank).index_add_(0, target, shares);
    next += (1 - next.sum()) / pages;  // Those who follow no link start again anywhere.
    change = at::dist(next, rank, 1).item<double>();
    rank = next;
  }
  return rank;
}

int main() {
  constexpr int64_t kPages = 100'000;
  constexpr int64_t kLinks = 1'000'000;
  at::manual_seed(0);
  // The chance of a link to page k falls as 1 / (k + 1).
  const Tensor source = at::randint(kPages, {kLinks});
  const Tensor target = at::multinomial(1 / (at::arange(kPages) + 1.0), kLinks, true);

  const auto [ranks, pages] = page_rank(source, target, kPages).topk(5);
  std::cout << "pages: " << pages << "\nranks: " << ranks << "\n";
}
