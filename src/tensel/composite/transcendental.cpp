#include "tensel/ops/composite/transcendental.h"

namespace tensel::composite {
namespace {

const Tensor& in_double(const Tensor& self) {
  TENSEL_CHECK(self.dtype() == kDouble, "the result is float64, but self is ", self.dtype());
  return self;
}

}  // namespace

Tensor float_power(const Tensor& self, const Tensor& exponent) {
  return internal::pow_in(self, exponent, kDouble);
}

Tensor float_power(const Tensor& self, const Scalar& exponent) {
  return internal::pow_in(self, exponent, kDouble);
}

Tensor float_power(const Scalar& self, const Tensor& exponent) {
  return internal::pow_in(self, exponent, kDouble);
}

void float_power_(const Tensor& self, const Tensor& exponent) { in_double(self).pow_(exponent); }

void float_power_(const Tensor& self, const Scalar& exponent) { in_double(self).pow_(exponent); }

}  // namespace tensel::composite
