#include "tensel/ops/composite/normalization.h"

#include "tensel/dispatch/arguments.h"

namespace tensel::composite {
namespace {

void check_running(const char* name, const Tensor& running, const Tensor& batch) {
  TENSEL_CHECK(running.numel() == batch.numel() && running.is_floating_point(), name, " must be ",
               batch.numel(), " floats, one per channel, not size ", running.sizes(), " of ",
               running.dtype());
  dispatch::device_of(batch, running);
  dispatch::check_target(running);
}

std::tuple<Tensor, Tensor> batch_moments(const Tensor& input) {
  if (input.is_cpu()) return internal::channel_moments(input);
  const DimVector others = DimSet{DimSet::all(input.dim()).bits & ~DimSet::only(1).bits}.list();
  const Tensor wide = input.to(math_dtype(input.dtype()));
  return {wide.mean(others), wide.var(others, /*unbiased=*/false)};
}

void blend(const Tensor& running, const Tensor& batch, double momentum) {
  running.copy_(running.to(batch.dtype()).lerp(batch.view(running.sizes()), momentum));
}

}  // namespace

Tensor batch_norm(const Tensor& input, const Tensor& weight, const Tensor& bias,
                  const Tensor& running_mean, const Tensor& running_var, bool training,
                  double momentum, double eps, bool /*cudnn_enabled*/) {
  if (input.impl().numel() == 0) return input.clone();
  const bool has_statistics = running_mean.defined();
  TENSEL_CHECK_VALUE(has_statistics == running_var.defined(),
                     "running_mean and running_var must both be given, or neither");
  if (!training) {
    TENSEL_CHECK(has_statistics, "running_mean and running_var are needed unless training");
    return internal::normalize_channels(input, running_mean, running_var, weight, bias, eps);
  }

  TENSEL_CHECK(input.dim() >= 2, "input must have size [N, C, ...], not ", input.sizes());

  const auto [mean, variance] = batch_moments(input);
  Tensor result = internal::normalize_channels(input, mean, variance, weight, bias, eps);
  if (has_statistics) {
    check_running("running_mean", running_mean, mean);
    check_running("running_var", running_var, variance);
    const int64_t count = input.numel() / input.size(1);
    blend(running_mean, mean, momentum);
    blend(running_var, variance.mul(static_cast<double>(count) / static_cast<double>(count - 1)),
          momentum);
  }
  return result;
}

}  // namespace tensel::composite
