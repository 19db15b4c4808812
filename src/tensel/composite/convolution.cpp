#include "tensel/ops/composite/convolution.h"

#include <cmath>

#include "tensel/shape/window.h"

namespace tensel::composite {
namespace {

/// Checks everything but the window's fit.
Window checked_window(const Tensor& input, const Tensor& weight, const Tensor& bias, int64_t rank,
                      IntList stride, IntList padding, IntList dilation, int64_t groups,
                      bool transposed) {
  TENSEL_CHECK(weight.dim() == rank + 2, "weight must have ", rank + 2, " dimensions, not size ",
               weight.sizes());
  const Window window =
      Window::over(input, rank, weight.sizes().slice(2), stride, padding, dilation);
  TENSEL_CHECK(groups > 0 && weight.size(0) >= groups && weight.size(0) % groups == 0,
               "weight of size ", weight.sizes(), " cannot be divided into ", groups, " groups");
  const int64_t spread = weight.size(1) * groups;
  const int64_t inputs = transposed ? weight.size(0) : spread;
  const int64_t outputs = transposed ? spread : weight.size(0);
  TENSEL_CHECK(channels_of(input, rank) == inputs, "weight of size ", weight.sizes(), " in ",
               groups, " groups takes ", inputs, " channels, but input has size ", input.sizes());
  TENSEL_CHECK(!bias.defined() || bias.sizes() == IntList(outputs), "bias must have size [",
               outputs, "], not ", bias.sizes());
  TENSEL_CHECK(window.y.input * window.x.input > 0 || inputs == 0 ||
                   (input.dim() == rank + 2 && input.size(0) == 0),
               "input of size ", input.sizes(), " has no pixels");
  return window;
}

Tensor convolution(const Tensor& input, const Tensor& weight, const Tensor& bias, int64_t rank,
                   IntList stride, IntList padding, IntList dilation, int64_t groups) {
  Window window =
      checked_window(input, weight, bias, rank, stride, padding, dilation, groups, false);
  for (Axis* axis : {&window.y, &window.x}) axis->count_outputs(axis->padding);
  return internal::convolve(input, weight, bias, window.packed(), groups);
}

Tensor convolution(const Tensor& input, const Tensor& weight, const Tensor& bias, int64_t rank,
                   IntList stride, std::optional<std::string_view> padding, IntList dilation,
                   int64_t groups) {
  if (padding == "valid")
    return convolution(input, weight, bias, rank, stride, IntList({0}), dilation, groups);
  TENSEL_CHECK(padding == "same", "padding must be valid or same, not ", padding.value_or("None"));
  Window window = checked_window(input, weight, bias, rank, stride, 0, dilation, groups, false);
  for (Axis* axis : {&window.y, &window.x}) {
    TENSEL_CHECK(axis->stride == 1, "same padding needs a stride of 1, not ", stride);
    axis->padding = (axis->reach() - 1) / 2;
    axis->count_outputs(axis->reach() / 2);
  }
  return internal::convolve(input, weight, bias, window.packed(), groups);
}

/// Without a stride, a transposed convolution is an ordinary one with mirrored filters, and those
/// have faster methods. Returns nothing if it would need negative padding.
Tensor convolve_mirrored(const Tensor& input, const Tensor& weight, const Tensor& bias,
                         Window window, int64_t groups) {
  for (Axis* axis : {&window.y, &window.x}) {
    std::swap(axis->input, axis->output);
    axis->padding = axis->reach() - 1 - axis->padding;
    if (axis->stride != 1 || axis->padding < 0 || axis->padding > axis->input) return {};
  }
  const Tensor filters = weight.unflatten(0, {groups, weight.size(0) / groups}).transpose(1, 2);
  const Tensor mirrored =
      filters.flip(window.rank == 1 ? DimVector{3} : DimVector{3, 4}).flatten(0, 1);
  return internal::convolve(input, mirrored.contiguous(), bias, window.packed(), groups);
}

/// Only then do the zeros that mirroring pads the input with add nothing.
bool is_finite(const Tensor& weight) {
  return !weight.is_floating_point() ||
         std::isfinite(weight.sum(math_dtype(weight.dtype())).item<double>());
}

Tensor transposed_convolution(const Tensor& input, const Tensor& weight, const Tensor& bias,
                              int64_t rank, IntList stride, IntList padding, IntList output_padding,
                              int64_t groups, IntList dilation) {
  Window window =
      checked_window(input, weight, bias, rank, stride, padding, dilation, groups, true);
  for (int64_t d = 0; d < rank; ++d) {
    Axis& axis = window.axis(d);
    const int64_t extra = per_axis("output_padding", output_padding, d, rank, 0);
    TENSEL_CHECK(extra < std::max(axis.stride, axis.dilation), "output_padding ", output_padding,
                 " must be less than stride ", stride, " or dilation ", dilation);
    const int64_t full =
        checked_add(checked_mul(axis.input - 1, axis.stride), checked_add(axis.reach(), extra));
    TENSEL_CHECK(axis.padding <= (full - 1) / 2 && full > 0, "padding ", padding,
                 " leaves nothing of an output of ", full);
    axis.output = std::exchange(axis.input, full - 2 * axis.padding);
  }
  if (input.numel() / 256 >= weight.size(0) && weight.numel() > 0 && weight.is_contiguous() &&
      is_finite(weight)) {
    if (Tensor result = convolve_mirrored(input, weight, bias, window, groups); result.defined())
      return result;
  }
  return internal::convolve_transposed(input, weight, bias, window.packed(), groups);
}

}  // namespace

Tensor conv1d(const Tensor& input, const Tensor& weight, const Tensor& bias, IntList stride,
              IntList padding, IntList dilation, int64_t groups) {
  return convolution(input, weight, bias, 1, stride, padding, dilation, groups);
}

Tensor conv1d(const Tensor& input, const Tensor& weight, const Tensor& bias, IntList stride,
              std::optional<std::string_view> padding, IntList dilation, int64_t groups) {
  return convolution(input, weight, bias, 1, stride, padding, dilation, groups);
}

Tensor conv2d(const Tensor& input, const Tensor& weight, const Tensor& bias, IntList stride,
              IntList padding, IntList dilation, int64_t groups) {
  return convolution(input, weight, bias, 2, stride, padding, dilation, groups);
}

Tensor conv2d(const Tensor& input, const Tensor& weight, const Tensor& bias, IntList stride,
              std::optional<std::string_view> padding, IntList dilation, int64_t groups) {
  return convolution(input, weight, bias, 2, stride, padding, dilation, groups);
}

Tensor conv_transpose1d(const Tensor& input, const Tensor& weight, const Tensor& bias,
                        IntList stride, IntList padding, IntList output_padding, int64_t groups,
                        IntList dilation) {
  return transposed_convolution(input, weight, bias, 1, stride, padding, output_padding, groups,
                                dilation);
}

Tensor conv_transpose2d(const Tensor& input, const Tensor& weight, const Tensor& bias,
                        IntList stride, IntList padding, IntList output_padding, int64_t groups,
                        IntList dilation) {
  return transposed_convolution(input, weight, bias, 2, stride, padding, output_padding, groups,
                                dilation);
}

}  // namespace tensel::composite
