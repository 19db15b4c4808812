#include "tensel/ops/composite/arithmetic.h"

#include <cmath>

namespace tensel::composite {
namespace {

template <class Dividend, class Divisor>
Tensor quotient(const Dividend& self, const Divisor& other, std::optional<std::string_view> mode) {
  if (!mode) return tensel::div(self, other);
  if (*mode == "floor") return tensel::floor_divide(self, other);
  TENSEL_CHECK(*mode == "trunc", "rounding_mode must be floor, trunc or None, not '", *mode, "'");
  return internal::trunc_divide(self, other);
}

}  // namespace

Tensor div(const Tensor& self, const Tensor& other, std::optional<std::string_view> rounding_mode) {
  return quotient(self, other, rounding_mode);
}

Tensor div(const Tensor& self, const Scalar& other, std::optional<std::string_view> rounding_mode) {
  return quotient(self, other, rounding_mode);
}

Tensor div(const Scalar& self, const Tensor& other, std::optional<std::string_view> rounding_mode) {
  return quotient(self, other, rounding_mode);
}

Tensor round(const Tensor& self, int64_t decimals) {
  if (decimals == 0) return self.round();
  const double scale = std::pow(10.0, std::abs(static_cast<double>(decimals)));
  return internal::round_scaled(self, scale, decimals > 0);
}

}  // namespace tensel::composite
