// The five formulas as Eigen expressions, on the same memory.
#include <unsupported/Eigen/SpecialFunctions>

#include "fused.h"

namespace {

using Array = Eigen::Map<Eigen::ArrayXf, Eigen::Aligned64>;

Array mapped(const at::Tensor& tensor) { return {tensor.data_ptr<float>(), tensor.numel()}; }

/// Eigen's erf is vectorised and its erfc is not.
auto normal_cdf(const auto& x) { return 0.5F + 0.5F * (x * 0.70710678F).erf(); }

}  // namespace

// An Eigen expression cannot name a value, so one that is used twice is computed twice.
#define EXPRESSION(name, ...)                                                             \
  FORMULA(name, [[maybe_unused]] const Array x = mapped(a), y = mapped(b), z = mapped(c); \
          at::Tensor result = at::empty_like(a); mapped(result) = (__VA_ARGS__); return result)

EXPRESSION(adam, x * 0.99F - 0.1F * y / (z.sqrt() + 1e-8F))
EXPRESSION(option, x* normal_cdf((x / y).log() / z + 0.5F * z) -
                       y * normal_cdf((x / y).log() / z - 0.5F * z))
EXPRESSION(green, (x - 0.344F * (y - 0.5F) - 0.714F * (z - 0.5F)).max(0.F).min(1.F))
// Without select(), which Eigen 3.4 does not vectorise.
EXPRESSION(huber, (x - y).abs().min(1.F) * ((x - y).abs() - 0.5F * (x - y).abs().min(1.F)))
EXPRESSION(density, 0.39894228F * (-0.5F * ((x - y) / z).square()).exp() / z)
