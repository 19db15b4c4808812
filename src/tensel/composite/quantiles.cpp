#include "tensel/ops/composite/quantiles.h"

#include "tensel/composite/operators.h"
#include "tensel/ops/composite/statistics.h"
#include "tensel/shape/spec.h"

namespace tensel::composite {
namespace {

void check_arguments(const Tensor& self, const Tensor& q, std::string_view interpolation) {
  TENSEL_CHECK(self.numel() > 0, "self has no elements: its size is ", self.sizes());
  TENSEL_CHECK(q.dim() <= 1, "q must be a scalar or a vector, but has size ", q.sizes());
  TENSEL_CHECK(q.dtype() == self.dtype(), "q must be ", self.dtype(), " as self is, not ",
               q.dtype());
  TENSEL_CHECK(q.clamp(0, 1).equal(q), "q must be in [0, 1], but goes from ",
               q.min().item<double>(), " to ", q.max().item<double>());
  TENSEL_CHECK(interpolation == "linear" || interpolation == "lower" || interpolation == "higher" ||
                   interpolation == "midpoint" || interpolation == "nearest",
               "interpolation must be linear, lower, higher, midpoint or nearest, not ",
               interpolation);
}

/// The fractional positions of the quantiles in each row of `sorted`.
Tensor ranks_in(const Tensor& sorted, const Tensor& q, bool skip_nan) {
  const int64_t last = sorted.size(-1) - 1;
  // PyTorch multiplies in the dtype, which decides ties; but float cannot count a longer row.
  const Tensor fractions = q.to(last < (1 << 24) ? q.dtype() : kDouble).flatten();
  if (!skip_nan) return where(sorted.narrow(-1, last, 1).isnan(), last, fractions * last);
  return fractions * (internal::count_numbers(sorted, -1, true) - 1).clamp_min(0);
}

Tensor interpolate(const Tensor& sorted, const Tensor& ranks, std::string_view interpolation) {
  const auto at = [&](const Tensor& whole) { return sorted.gather(-1, whole.to(kLong)); };
  if (interpolation == "lower") return at(ranks);
  if (interpolation == "higher") return at(ranks.ceil());
  if (interpolation == "nearest") return at(ranks.round());
  const Tensor below = at(ranks);
  const Tensor above = at(ranks.ceil());
  const Tensor between = interpolation == "midpoint"
                             ? below.lerp(above, 0.5)
                             : below.lerp(above, ranks.frac().to(below.dtype()));
  return where(below == above, below, between);  // Between equal infinities lies no NaN.
}

Tensor quantiles(const Tensor& self, const Tensor& q, std::optional<int64_t> dim, bool keepdim,
                 std::string_view interpolation, bool skip_nan) {
  check_arguments(self, q, interpolation);
  const bool whole = !dim || self.dim() == 0;
  const Tensor rows = whole ? self.flatten() : self.movedim(*dim, -1).contiguous();
  const Tensor sorted = std::get<0>(rows.sort());
  const Tensor result = interpolate(sorted, ranks_in(sorted, q, skip_nan), interpolation);

  DimVector sizes = q.sizes();
  sizes.append(
      reduced_sizes(self.sizes(), whole ? DimSet::all(self.dim()) : DimSet::only(*dim), keepdim));
  return result.movedim(-1, 0).reshape(sizes);
}

}  // namespace

Tensor quantile(const Tensor& self, const Tensor& q, std::optional<int64_t> dim, bool keepdim,
                std::string_view interpolation) {
  return quantiles(self, q, dim, keepdim, interpolation, false);
}

Tensor quantile(const Tensor& self, double q, std::optional<int64_t> dim, bool keepdim,
                std::string_view interpolation) {
  return quantiles(self, self.new_full({}, q), dim, keepdim, interpolation, false);
}

Tensor nanquantile(const Tensor& self, const Tensor& q, std::optional<int64_t> dim, bool keepdim,
                   std::string_view interpolation) {
  return quantiles(self, q, dim, keepdim, interpolation, true);
}

Tensor nanquantile(const Tensor& self, double q, std::optional<int64_t> dim, bool keepdim,
                   std::string_view interpolation) {
  return quantiles(self, self.new_full({}, q), dim, keepdim, interpolation, true);
}

}  // namespace tensel::composite
