#include "tensel/ops/composite/statistics.h"

#include <algorithm>
#include <cmath>

#include "tensel/composite/operators.h"
#include "tensel/core/visit_dtype.h"
#include "tensel/ops/composite/moments.h"
#include "tensel/runtime/parallel.h"
#include "tensel/shape/promotion.h"

namespace tensel::composite {

std::tuple<Tensor, Tensor> aminmax(const Tensor& self, std::optional<int64_t> dim, bool keepdim) {
  const bool whole = !keepdim && (!dim || self.dim() <= 1);
  if (whole && self.is_cpu() && self.numel() > 0 && self.element_size() >= 4 &&
      self.is_non_overlapping_and_dense()) {
    return internal::dense_range(self);
  }
  const DimVector dims = dim ? DimVector{*dim} : DimVector();
  return {self.amin(dims, keepdim), self.amax(dims, keepdim)};
}

Tensor logsumexp(const Tensor& self, DimSet dim, bool keepdim) {
  const DimVector dims = dim.list();
  const ScalarType dtype = int_to_float(self.dtype());
  if (self.numel() == 0) return self.sum(dims, keepdim, dtype).log_();
  // An infinite maximum would turn its own term into NaN.
  const Tensor shift = self.amax(dims, true).to(math_dtype(dtype)).nan_to_num_(0, 0, 0);
  const Tensor result = internal::log_of_shifted_sum(self, shift, dims, true).add_(shift).to(dtype);
  return keepdim ? result : result.squeeze(dims);
}

Tensor nansum(const Tensor& self, DimSet dim, bool keepdim, std::optional<ScalarType> dtype) {
  const DimVector dims = dim.list();
  if (!self.is_floating_point()) return self.sum(dims, keepdim, dtype);
  if (dtype && !is_floating(*dtype)) return self.nan_to_num().sum(dims, keepdim, dtype);
  return internal::sum_of_numbers(self, dims, keepdim, dtype);
}

Tensor nanmean(const Tensor& self, DimSet dim, bool keepdim, std::optional<ScalarType> dtype) {
  check_dtype(self.dtype(), kFloatingDtypes);
  const DimVector dims = dim.list();
  const ScalarType result_dtype = dtype.value_or(self.dtype());
  const Tensor total = internal::sum_of_numbers(self, dims, keepdim, math_dtype(result_dtype));
  return total.div_(internal::count_numbers(self, dims, keepdim)).to(result_dtype);
}

Tensor trace(const Tensor& self) { return self.diagonal().sum(); }

Tensor dist(const Tensor& self, const Tensor& other, const Scalar& p) {
  if (p.toDouble() == 2) return internal::euclidean_distance(self, other);
  // The norm of the pieces' norms, so that the difference is never whole in memory.
  const int64_t pieces = std::min<int64_t>(self.numel() / (8 * kGrainSize), 256);
  const ScalarType dtype = result_type(self, other);
  if (pieces < 2 || self.sizes() != other.sizes() || !self.is_cpu() || !is_floating(dtype)) {
    return (self - other).norm(p);
  }
  const IntList sizes = self.sizes();
  const int64_t longest = std::max_element(sizes.begin(), sizes.end()) - sizes.begin();
  const int64_t dim = self.size(0) >= pieces ? 0 : longest;
  std::vector<Tensor> norms;
  std::ranges::transform(
      self.chunk(pieces, dim), other.chunk(pieces, dim), std::back_inserter(norms),
      [&](const Tensor& a, const Tensor& b) { return (a - b).norm(p, math_dtype(dtype)); });
  return tensel::stack(norms).norm(p.toDouble() == 0 ? Scalar(1) : p).to(dtype);
}

Tensor linalg_vector_norm(const Tensor& self, const Scalar& ord, DimSet dim, bool keepdim,
                          std::optional<ScalarType> dtype) {
  check_dtype(self.dtype(), kFloatingDtypes);
  TENSEL_CHECK(!dtype || promote_types(self.dtype(), *dtype) == *dtype, "dtype ", *dtype,
               " cannot hold the values of ", self.dtype());
  return composite::norm(self, ord, dim, keepdim, dtype);
}

}  // namespace tensel::composite
