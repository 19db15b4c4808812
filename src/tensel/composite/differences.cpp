#include "tensel/ops/composite/differences.h"

#include <algorithm>
#include <vector>

#include "tensel/composite/operators.h"
#include "tensel/shape/promotion.h"

namespace tensel::composite {
namespace {

Tensor without_first(const Tensor& tensor, int64_t dim) { return tensor.slice(dim, 1); }
Tensor without_last(const Tensor& tensor, int64_t dim) { return tensor.slice(dim, 0, -1); }

Tensor steps_of(const Tensor& tensor, int64_t dim) {
  const Tensor later = without_first(tensor, dim);
  const Tensor earlier = without_last(tensor, dim);
  return tensor.dtype() == kBool ? later.ne(earlier) : later - earlier;
}

Tensor extended(const Tensor& self, int64_t dim, const Tensor& prepend, const Tensor& append) {
  if (!prepend.defined() && !append.defined()) return self;
  std::vector<Tensor> parts;
  for (const Tensor& part : {prepend, self, append}) {
    if (!part.defined()) continue;
    TENSEL_CHECK(part.dim() == self.dim(), "prepend and append need self's ", self.dim(),
                 " dimensions, but one has size ", part.sizes());
    parts.push_back(part);
  }
  return cat(parts, dim);
}

}  // namespace

Tensor diff(const Tensor& self, int64_t n, int64_t dim, const Tensor& prepend,
            const Tensor& append) {
  Tensor result = extended(self, dim, prepend, append);
  if (n == 0) return self.clone();
  if (n >= result.size(dim) || result.numel() == 0) return result.slice(dim, n).clone();
  for (int64_t i = 0; i < n; ++i) result = steps_of(result, dim);
  return result;
}

Tensor trapezoid(const Tensor& y, const Tensor& x, int64_t dim) {
  TENSEL_CHECK_AS(NotImplementedError, x.dtype() != kBool, "x must hold numbers, not bool");
  if (y.size(dim) == 0) return y.sum(dim, false, y.dtype());
  DimVector sizes(std::max<int64_t>(y.dim() - x.dim(), 0), 1);
  sizes.append(x.sizes());
  if (x.dim() == 1) {
    TENSEL_CHECK(x.size(0) == y.size(dim), "x has ", x.size(0), " points for ", y.size(dim),
                 " samples");
    std::swap(sizes[dim], sizes.back());
  }
  const ScalarType dtype = int_to_float(promote_types(y.dtype(), x.dtype()));
  const Tensor widths = steps_of(x.view(sizes).to(int_to_long(x.dtype())), dim).to(dtype);
  return internal::trapezoid_sum(without_last(y, dim), without_first(y, dim), widths, dim);
}

Tensor trapezoid(const Tensor& y, const Scalar& dx, int64_t dim) {
  TENSEL_CHECK(dx.type() != kBool, "dx must be a number, not bool");
  if (y.size(dim) == 0) return y.sum(dim, false, y.dtype());
  const ScalarType dtype = int_to_float(y.dtype());
  const ScalarType wide = math_dtype(dtype);
  const Tensor total = y.slice(dim, 1, -1).sum(dim, false, wide);
  if (y.size(dim) > 1) total.add_(y.select(dim, 0), 0.5).add_(y.select(dim, -1), 0.5);
  return total.mul_(dx).to(dtype);
}

}  // namespace tensel::composite
