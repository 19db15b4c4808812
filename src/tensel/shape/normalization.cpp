#include "tensel/ops/kernels/normalization.h"

#include "tensel/shape/memory_format.h"

namespace tensel::shape {
namespace {

/// A 16-bit input may have float parameters.
void check_parameter_dtype(const char* name, const TensorBase& parameter, const TensorBase& input) {
  const ScalarType dtype = parameter.dtype();
  TENSEL_CHECK(dtype == input.dtype() || dtype == math_dtype(input.dtype()), name, " is ", dtype,
               " but input is ", input.dtype());
}

void check_trailing(const TensorBase& input, IntList normalized_shape) {
  const IntList sizes = input.sizes();
  TENSEL_CHECK(!normalized_shape.empty(), "normalized_shape needs at least one dimension");
  TENSEL_CHECK(sizes.size() >= normalized_shape.size() &&
                   sizes.slice(sizes.size() - normalized_shape.size()) == normalized_shape,
               "input of size ", sizes, " does not end in normalized_shape ", normalized_shape);
}

void check_sizes(const char* name, const TensorBase& parameter, IntList normalized_shape) {
  TENSEL_CHECK(parameter.sizes() == normalized_shape, name, " has size ", parameter.sizes(),
               ", not normalized_shape ", normalized_shape);
}

void check_per_channel(const char* name, const TensorBase& parameter, const TensorBase& input) {
  if (!parameter.defined()) return;
  TENSEL_CHECK(parameter.numel() == input.size(1), name, " has size ", parameter.sizes(),
               " but input has ", input.size(1), " channels");
  check_parameter_dtype(name, parameter, input);
}

Spec channel_spec(const TensorBase& input, const TensorBase& weight, const TensorBase& bias,
                  bool channels_last) {
  TENSEL_CHECK(input.dim() >= 2, "input must have size [N, C, ...], not ", input.sizes());
  check_per_channel("weight", weight, input);
  check_per_channel("bias", bias, input);
  return layer_spec(input.sizes(), input.dtype(), channels_last);
}

}  // namespace

Spec softmax_shape(const TensorBase& self, int64_t /*dim*/, std::optional<ScalarType> dtype) {
  return {self.sizes(), dtype.value_or(self.dtype())};
}

Spec layer_norm_shape(const TensorBase& input, IntList normalized_shape, const TensorBase& weight,
                      const TensorBase& bias, double /*eps*/, bool /*cudnn_enable*/) {
  check_trailing(input, normalized_shape);
  const auto check = [&](const char* name, const TensorBase& parameter) {
    if (!parameter.defined()) return;
    check_sizes(name, parameter, normalized_shape);
    check_parameter_dtype(name, parameter, input);
  };
  check("weight", weight);
  check("bias", bias);
  return {input.sizes(), input.dtype()};
}

Spec rms_norm_shape(const TensorBase& input, IntList normalized_shape, const TensorBase& weight,
                    std::optional<double> /*eps*/) {
  check_trailing(input, normalized_shape);
  if (weight.defined()) check_sizes("weight", weight, normalized_shape);
  return {input.sizes(), input.dtype()};
}

Spec group_norm_shape(const TensorBase& input, int64_t num_groups, const TensorBase& weight,
                      const TensorBase& bias, double /*eps*/, bool /*cudnn_enabled*/) {
  TENSEL_CHECK_INDEX(input.dim() >= 2, "input has no dimension of channels");
  Spec spec = channel_spec(input, weight, bias, prefers_channels_last(input.impl()));
  TENSEL_CHECK(num_groups > 0 && input.size(1) % num_groups == 0, "input's ", input.size(1),
               " channels cannot be divided into ", num_groups, " groups");
  TENSEL_CHECK(product(input.sizes().slice(1)) > 0, "only the batch may be empty, not size ",
               input.sizes());
  return spec;
}

Spec normalize_channels_shape(const TensorBase& input, const TensorBase& mean,
                              const TensorBase& variance, const TensorBase& weight,
                              const TensorBase& bias, double /*eps*/) {
  Spec spec = channel_spec(input, weight, bias,
                           !input.is_contiguous() && prefers_channels_last(input.impl()));
  check_per_channel("running_mean", mean, input);
  check_per_channel("running_var", variance, input);
  return spec;
}

}  // namespace tensel::shape
