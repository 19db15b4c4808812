#include "tensel/ops/composite/arithmetic.h"

#include <cmath>

namespace tensel::composite {
namespace {

template <class Divisor>
Tensor divide(const Tensor& self, const Divisor& other, std::optional<std::string_view> mode) {
  if (!mode) return self.div(other);
  if (*mode == "floor") return self.floor_divide(other);
  TENSEL_CHECK(*mode == "trunc", "rounding_mode must be floor, trunc or None, not '", *mode, "'");
  return internal::trunc_divide(self, other);
}

}  // namespace

Tensor div(const Tensor& self, const Tensor& other, std::optional<std::string_view> rounding_mode) {
  return divide(self, other, rounding_mode);
}

Tensor div(const Tensor& self, const Scalar& other, std::optional<std::string_view> rounding_mode) {
  return divide(self, other, rounding_mode);
}

Tensor round(const Tensor& self, int64_t decimals) {
  if (decimals == 0) return self.round();
  const double scale = std::pow(10.0, std::abs(static_cast<double>(decimals)));
  return internal::round_scaled(self, scale, decimals > 0);
}

}  // namespace tensel::composite
