#include "tensel/ops/composite/transcendental.h"

namespace tensel::composite {

Tensor float_power(const Tensor& self, const Tensor& exponent) {
  return internal::pow_in(self, exponent, kDouble);
}

Tensor float_power(const Tensor& self, const Scalar& exponent) {
  return internal::pow_in(self, exponent, kDouble);
}

Tensor float_power(const Scalar& self, const Tensor& exponent) {
  return internal::pow_in(self, exponent, kDouble);
}

}  // namespace tensel::composite
