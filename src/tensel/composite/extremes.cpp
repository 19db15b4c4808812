#include "tensel/ops/composite/extremes.h"

namespace tensel::composite {
namespace {

Tensor index_of_extreme(const Tensor& self, std::optional<int64_t> dim, bool keepdim,
                        bool largest) {
  if (dim || self.dim() <= 1) {
    return internal::extreme_index(self, dim.value_or(0), keepdim, largest);
  }
  const Tensor index = internal::extreme_index(self.flatten(), 0, false, largest);
  return keepdim ? index.view(DimVector(self.dim(), 1)) : index;
}

}  // namespace

Tensor argmax(const Tensor& self, std::optional<int64_t> dim, bool keepdim) {
  return index_of_extreme(self, dim, keepdim, true);
}

Tensor argmin(const Tensor& self, std::optional<int64_t> dim, bool keepdim) {
  return index_of_extreme(self, dim, keepdim, false);
}

std::tuple<Tensor, Tensor> max(const Tensor& self, int64_t dim, bool keepdim) {
  return internal::extreme(self, dim, keepdim, true);
}

std::tuple<Tensor, Tensor> min(const Tensor& self, int64_t dim, bool keepdim) {
  return internal::extreme(self, dim, keepdim, false);
}

}  // namespace tensel::composite
