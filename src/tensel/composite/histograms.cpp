#include "tensel/ops/composite/histograms.h"

#include <algorithm>
#include <cmath>

namespace tensel::composite {

Tensor bincount(const Tensor& self, const Tensor& weights, int64_t minlength) {
  if (self.numel() == 0) return self.new_zeros({minlength}, kLong);
  // At least one bin, so that the kernel runs and refuses negative elements.
  const int64_t largest = std::max<int64_t>(self.max().item<int64_t>(), 0);
  return internal::count_indices(self, weights, std::max(checked_add(largest, 1), minlength));
}

Tensor histc(const Tensor& self, int64_t bins, const Scalar& min, const Scalar& max) {
  double low = min.toDouble();
  double high = max.toDouble();
  if (low == high && self.numel() > 0) {
    const auto [smallest, largest] = self.aminmax();
    low = smallest.item<double>();
    high = largest.item<double>();
  }
  if (low == high) {
    low = std::min(low - 1, std::nextafter(low, -HUGE_VAL));
    high = std::max(high + 1, std::nextafter(high, HUGE_VAL));
  }
  TENSEL_CHECK(std::isfinite(high - low), "the range [", low, ", ", high, "] is not finite");
  TENSEL_CHECK(low < high, "min must not exceed max, but they are ", low, " and ", high);
  const bool in_one_block = self.is_non_overlapping_and_dense();
  return internal::count_in_bins(
      in_one_block ? self.as_strided({self.numel()}, {1}) : self.flatten(), bins, low, high);
}

}  // namespace tensel::composite
