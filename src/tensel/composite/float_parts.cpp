#include "tensel/ops/composite/float_parts.h"

#include <limits>

namespace tensel::composite {
namespace {

double largest_finite(ScalarType dtype) {
  if (dtype == kHalf) return 0x1.ffcp15;
  if (dtype == kBFloat16) return 0x1.fep127;
  return dtype == kFloat ? std::numeric_limits<float>::max() : std::numeric_limits<double>::max();
}

}  // namespace

std::tuple<Tensor, Tensor> frexp(const Tensor& self) {
  // The exponents pass through the mantissas' memory, so that there is no third tensor.
  const Tensor floats = internal::exponents(self);
  const Tensor exponent = floats.to(kInt);
  return {internal::mantissas_out(floats, self), exponent};
}

Tensor nextafter(const Tensor& self, const Tensor& other) {
  if (!is_float16(self.dtype())) return internal::next_wide_float(self, other);
  const int64_t infinity_bits = self.dtype() == kHalf ? 0x7c00 : 0x7f80;
  return internal::next_float16_bits(self.view(kShort), other.view(kShort), infinity_bits)
      .view(self.dtype());
}

Tensor nan_to_num(const Tensor& self, std::optional<double> nan, std::optional<double> posinf,
                  std::optional<double> neginf) {
  if (!self.is_floating_point()) return self.clone();
  const double largest = largest_finite(self.dtype());
  return internal::replace_nonfinite(self, nan.value_or(0), posinf.value_or(largest),
                                     neginf.value_or(-largest));
}

void nan_to_num_(const Tensor& self, std::optional<double> nan, std::optional<double> posinf,
                 std::optional<double> neginf) {
  if (!self.is_floating_point()) return;
  const double largest = largest_finite(self.dtype());
  internal::replace_nonfinite_(self, nan.value_or(0), posinf.value_or(largest),
                               neginf.value_or(-largest));
}

}  // namespace tensel::composite
