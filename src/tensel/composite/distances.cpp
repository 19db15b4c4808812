#include "tensel/ops/composite/distances.h"

#include "tensel/composite/operators.h"
#include "tensel/core/visit_dtype.h"
#include "tensel/shape/broadcast.h"
#include "tensel/shape/promotion.h"

namespace tensel::composite {

Tensor cdist(const Tensor& x1, const Tensor& x2, double p, std::optional<int64_t> compute_mode) {
  TENSEL_CHECK(!compute_mode || (0 <= *compute_mode && *compute_mode <= 2),
               "compute_mode must be 0, 1 or 2, not ", *compute_mode);
  if (!is_float16(x1.dtype())) return internal::row_distances(x1, x2, p);
  return internal::row_distances(x1.to(kFloat), x2.to(kFloat), p).to(x1.dtype());
}

Tensor pairwise_distance(const Tensor& x1, const Tensor& x2, double p, double eps, bool keepdim) {
  check_dtype(x1.dtype(), kNumericDtypes);
  check_dtype(x2.dtype(), kNumericDtypes);
  if (p == 2) return internal::euclidean_distance(x1, x2, eps, -1, keepdim);
  const ScalarType dtype = int_to_float(result_type(x1, x2));
  return (x1.to(dtype) - x2).add_(eps).norm(p, -1, keepdim);
}

Tensor cosine_similarity(const Tensor& x1, const Tensor& x2, int64_t dim, double eps) {
  const ScalarType dtype = result_type(x1, x2);
  check_dtype(dtype, kFloatingDtypes);
  const auto dots = [&](const Tensor& a, const Tensor& b) {
    return internal::sum_of_products(a, b, dim, false, math_dtype(dtype));
  };
  const Tensor products = dots(x1, x2);
  if (products.numel() == 0) return products.to(dtype);
  const DimVector common = broadcast_shapes(x1.sizes(), x2.sizes());
  // Only `dim` is expanded, so that a vector that is compared with many has its norm taken once.
  const auto squares = [&](const Tensor& x) {
    if (x.sizes() == common) return dots(x, x);
    DimVector sizes(common.ssize() - x.dim(), 1);
    sizes.append(x.sizes());
    const int64_t along = wrap_dim(dim, common.ssize());
    sizes[along] = common[along];
    return dots(x.expand(sizes), x);
  };
  return internal::divide_by_norms(products, squares(x1), squares(x2), eps).to(dtype);
}

}  // namespace tensel::composite
