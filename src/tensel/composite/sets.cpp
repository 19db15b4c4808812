#include "tensel/ops/composite/sets.h"

#include <algorithm>

#include "tensel/composite/operators.h"
#include "tensel/core/visit_dtype.h"
#include "tensel/ops/composite/histograms.h"
#include "tensel/ops/composite/sorting.h"
#include "tensel/shape/promotion.h"

namespace tensel::composite {
namespace {

struct Distinct {
  Tensor output;
  Tensor inverse;
  Tensor counts;

  /// With the inverse in `sizes`, and an empty tensor for what was not computed.
  std::tuple<Tensor, Tensor, Tensor> results(IntList sizes) const {
    const auto nothing = [&] { return output.new_empty({0}, kLong); };
    return {output, inverse.defined() ? inverse.view(sizes) : nothing(),
            counts.defined() ? counts : nothing()};
  }
};

/// The runs of equal elements in a vector, or of equal rows in a matrix.
Distinct runs_of(const Tensor& items, bool with_inverse, bool with_counts) {
  const int64_t count = items.size(0);
  // True where a run starts, and once more at the end.
  const Tensor edges = items.new_ones({checked_add(count, 1)}, kBool);
  if (count > 1) {
    const Tensor later = items.narrow(0, 1, count - 1);
    const Tensor earlier = items.narrow(0, 0, count - 1);
    const Tensor inner = edges.narrow(0, 1, count - 1);
    items.dim() == 1 ? ne_out(inner, later, earlier) : inner.copy_(later.ne(earlier).any(1));
  }
  const Tensor starts = edges.narrow(0, 0, count);
  Distinct runs{items.index({starts}).contiguous(), {}, {}};
  if (with_counts) runs.counts = edges.nonzero().view({-1}).diff();
  if (with_inverse) {
    edges[0].zero_();
    runs.inverse = starts.cumsum(0);
  }
  return runs;
}

/// The runs of items that `order` has sorted, with the inverse as the items came.
Distinct sorted_runs(const Tensor& sorted, const Tensor& order, bool with_counts) {
  Distinct runs = runs_of(sorted, true, with_counts);
  runs.inverse = empty_like(order).scatter_(0, order, runs.inverse);
  return runs;
}

struct Span {
  int64_t lowest;
  int64_t highest;
};

/// The values that a table needs to cover integers, if it is worth making for `uses` look-ups.
std::optional<Span> table_span(const Tensor& values, int64_t uses) {
  constexpr int64_t kFewUses = 256;
  if (values.is_floating_point() || values.numel() == 0 || uses < kFewUses) return std::nullopt;
  const auto [min, max] = values.aminmax();
  const auto lowest = min.item<int64_t>();
  const auto highest = max.item<int64_t>();
  const auto fits = [&](int64_t from) {
    return from <= lowest && static_cast<uint64_t>(highest) - static_cast<uint64_t>(from) <
                                 static_cast<uint64_t>(uses);
  };
  if (!fits(lowest) || lowest == INT64_MIN || highest == INT64_MAX) return std::nullopt;
  return Span{fits(0) ? 0 : lowest, highest};
}

Distinct unique_by_counting(const Tensor& values, Span span, bool with_inverse, bool with_counts) {
  const Tensor bins = span.lowest == 0 ? values : values.to(kLong) - span.lowest;
  const Tensor counts = internal::count_indices(bins, std::nullopt, span.highest - span.lowest + 1);
  const Tensor present = counts.nonzero().view({-1});
  Distinct distinct{(present + span.lowest).to(values.dtype()), {}, {}};
  if (with_counts) distinct.counts = counts.index_select(0, present);
  if (with_inverse)
    distinct.inverse = (counts > 0).cumsum(0).sub_(1).index_select(0, bins.to(kLong));
  return distinct;
}

std::tuple<Tensor, Tensor, Tensor> distinct_slices(const Tensor& self, int64_t dim, bool sorts) {
  const int64_t count = self.size(dim);
  const auto empty_dims = std::count(self.sizes().begin(), self.sizes().end(), 0);
  TENSEL_CHECK(empty_dims == (count == 0 ? 1 : 0), "only dimension ", dim,
               " may be empty, but the size is ", self.sizes());
  if (count == 0) return Distinct{self.clone(), {}, {}}.results({});

  const Tensor slices = self.movedim(dim, 0);
  const Tensor rows = slices.reshape({count, -1});
  const Tensor order = sorts ? internal::order_rows(rows) : Tensor();
  Distinct runs =
      sorts ? sorted_runs(rows.index_select(0, order), order, true) : runs_of(rows, true, true);
  DimVector sizes = slices.sizes();
  sizes[0] = runs.output.size(0);
  runs.output = runs.output.view(sizes).movedim(0, dim);
  return runs.results(count);
}

/// Whether each element is in a vector of its dtype that is not empty.
Tensor contained(const Tensor& elements, const Tensor& candidates) {
  constexpr int64_t kFewCandidates = 4;
  const int64_t count = candidates.numel();
  if (count <= kFewCandidates) {
    Tensor found = elements.eq(candidates[0]);
    for (int64_t i = 1; i < count; ++i) found.logical_or_(elements.eq(candidates[i]));
    return found;
  }
  if (elements.numel() <= kFewCandidates || elements.numel() <= 4096 / count) {
    return elements.unsqueeze(-1).eq(candidates).any(-1);
  }
  if (const auto span = table_span(candidates, checked_mul(4, std::max(elements.numel(), count)))) {
    // An empty entry at each end of the table stands for everything beyond it.
    const int64_t below = span->lowest - 1;
    const Tensor table = elements.new_zeros({span->highest - below + 2}, kBool);
    table.index_fill_(0, candidates.to(kLong) - below, true);
    return table.take(elements.to(kLong).clamp(below, span->highest + 1).sub_(below));
  }
  const Tensor sorted = internal::sorted_elements(candidates);
  return sorted.take(tensel::searchsorted(sorted.slice(0, 0, -1), elements)).eq(elements);
}

void check_isin_dtypes(ScalarType elements, ScalarType test_elements) {
  TENSEL_CHECK(elements != kBool && test_elements != kBool, "expected numbers, not ", elements,
               " and ", test_elements);
}

}  // namespace

std::tuple<Tensor, Tensor, Tensor> unique(const Tensor& self, bool /*sorted*/, bool return_inverse,
                                          bool return_counts) {
  const Tensor values = self.flatten();
  if (const auto span = table_span(values, values.numel())) {
    return unique_by_counting(values, *span, return_inverse, return_counts).results(self.sizes());
  }
  if (!return_inverse) {
    return runs_of(internal::sorted_elements(values), false, return_counts).results({});
  }
  const auto [sorted, order] = values.sort();
  return sorted_runs(sorted, order, return_counts).results(self.sizes());
}

std::tuple<Tensor, Tensor, Tensor> unique_dim(const Tensor& self, int64_t dim, bool /*sorted*/,
                                              bool /*return_inverse*/, bool /*return_counts*/) {
  return distinct_slices(self, dim, true);
}

std::tuple<Tensor, Tensor, Tensor> unique_consecutive(const Tensor& self, bool return_inverse,
                                                      bool return_counts,
                                                      std::optional<int64_t> dim) {
  if (dim && self.dim() != 1) return distinct_slices(self, *dim, false);
  return runs_of(self.contiguous().flatten(), return_inverse, return_counts).results(self.sizes());
}

Tensor isin(const Tensor& elements, const Tensor& test_elements, bool /*assume_unique*/,
            bool invert) {
  check_isin_dtypes(elements.dtype(), test_elements.dtype());
  if (test_elements.numel() == 0) return elements.new_full(elements.sizes(), invert, kBool);
  const ScalarType common = result_type(elements, test_elements);
  const ScalarType dtype =
      is_floating(common) ? common : promote_types(elements.dtype(), test_elements.dtype());
  const Tensor found =
      contained(elements.to(dtype), test_elements.to(dtype).flatten()).contiguous();
  return invert ? found.logical_not_() : found;
}

Tensor isin(const Tensor& elements, const Scalar& test_element, bool /*assume_unique*/,
            bool invert) {
  check_isin_dtypes(elements.dtype(), test_element.type());
  return invert ? elements.ne(test_element) : elements.eq(test_element);
}

Tensor isin(const Scalar& element, const Tensor& test_elements, bool /*assume_unique*/,
            bool invert) {
  check_isin_dtypes(element.type(), test_elements.dtype());
  return invert ? test_elements.ne(element).all() : test_elements.eq(element).any();
}

}  // namespace tensel::composite
