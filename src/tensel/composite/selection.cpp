#include "tensel/ops/composite/selection.h"

#include <limits>

namespace tensel::composite {
namespace {

Tensor middle_of_all(const Tensor& self, bool skip_nan) {
  if (self.numel() > 0) return std::get<0>(internal::middle(self.flatten(), 0, false, skip_nan));
  TENSEL_CHECK(self.is_floating_point(), "an empty tensor of ", self.dtype(), " has no median");
  return self.new_full({}, std::numeric_limits<double>::quiet_NaN());
}

}  // namespace

Tensor median(const Tensor& self) { return middle_of_all(self, false); }

Tensor nanmedian(const Tensor& self) { return middle_of_all(self, true); }

std::tuple<Tensor, Tensor> median(const Tensor& self, int64_t dim, bool keepdim) {
  return internal::middle(self, dim, keepdim, false);
}

std::tuple<Tensor, Tensor> nanmedian(const Tensor& self, int64_t dim, bool keepdim) {
  return internal::middle(self, dim, keepdim, true);
}

}  // namespace tensel::composite
