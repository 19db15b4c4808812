#include "tensel/ops/composite/sorting.h"

namespace tensel::composite {

std::tuple<Tensor, Tensor> sort(const Tensor& self, std::optional<bool> /*stable*/, int64_t dim,
                                bool descending) {
  return self.sort(dim, descending);
}

Tensor argsort(const Tensor& self, int64_t dim, bool descending) {
  return std::get<1>(self.sort(dim, descending));
}

Tensor argsort(const Tensor& self, bool /*stable*/, int64_t dim, bool descending) {
  return composite::argsort(self, dim, descending);
}

}  // namespace tensel::composite
