#include "tensel/ops/composite/quantiles.h"

#include "tensel/composite/operators.h"
#include "tensel/core/function_ref.h"
#include "tensel/ops/composite/sorting.h"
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

/// `at` gives the elements of whole ranks.
Tensor interpolate(const Tensor& ranks, std::string_view interpolation,
                   FunctionRef<Tensor(const Tensor&)> at) {
  if (interpolation == "lower") return at(ranks.to(kLong));
  if (interpolation == "higher") return at(ranks.ceil().to(kLong));
  if (interpolation == "nearest") return at(ranks.round().to(kLong));
  const Tensor below = at(ranks.to(kLong));
  const Tensor above = at(ranks.ceil().to(kLong));
  const Tensor between = interpolation == "midpoint"
                             ? below.lerp(above, 0.5)
                             : below.lerp(above, ranks.frac().to(below.dtype()));
  return where(below == above, below, between);  // Between equal infinities lies no NaN.
}

Tensor row_quantiles(const Tensor& rows, const Tensor& q, std::string_view interpolation,
                     bool skip_nan) {
  const int64_t last = rows.size(-1) - 1;
  // PyTorch multiplies in the dtype, which decides ties; but float cannot count a longer row.
  const Tensor fractions = q.to(last < (1 << 24) ? q.dtype() : kDouble).flatten();
  constexpr int64_t kLongRow = 256;
  if (q.numel() == 1 && last >= kLongRow && !skip_nan && rows.is_cpu()) {
    const Tensor largest = rows.amax(-1, true);
    return where(largest.isnan(), largest,
                 interpolate(fractions * last, interpolation, [&](const Tensor& rank) {
                   return std::get<0>(rows.kthvalue(rank.item<int64_t>() + 1, -1, true));
                 }));
  }
  const Tensor sorted =
      rows.dim() == 1 && rows.is_cpu() ? internal::sorted_elements(rows) : std::get<0>(rows.sort());
  const Tensor ranks =
      skip_nan ? fractions * (internal::count_numbers(sorted, -1, true) - 1).clamp_min(0)
               : where(sorted.narrow(-1, last, 1).isnan(), last, fractions * last);
  return interpolate(ranks, interpolation,
                     [&](const Tensor& whole) { return sorted.gather(-1, whole); });
}

Tensor quantiles(const Tensor& self, const Tensor& q, std::optional<int64_t> dim, bool keepdim,
                 std::string_view interpolation, bool skip_nan) {
  check_arguments(self, q, interpolation);
  const bool whole = !dim || self.dim() == 0;
  const Tensor rows = whole ? self.flatten() : self.movedim(*dim, -1);
  const Tensor result = row_quantiles(rows, q, interpolation, skip_nan);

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
