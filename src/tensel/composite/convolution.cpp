#include "tensel/ops/composite/convolution.h"

#include <numeric>

#include "tensel/dispatch/results.h"
#include "tensel/shape/convolution.h"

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
                   IntList stride, std::string_view padding, IntList dilation, int64_t groups) {
  if (padding == "valid")
    return convolution(input, weight, bias, rank, stride, IntList({0}), dilation, groups);
  TENSEL_CHECK(padding == "same", "padding must be valid or same, not ", padding);
  Window window = checked_window(input, weight, bias, rank, stride, 0, dilation, groups, false);
  for (Axis* axis : {&window.y, &window.x}) {
    TENSEL_CHECK(axis->stride == 1, "same padding needs a stride of 1, not ", stride);
    axis->padding = (axis->reach() - 1) / 2;
    axis->count_outputs(axis->reach() / 2);
  }
  return internal::convolve(input, weight, bias, window.packed(), groups);
}

/// The outputs of a transposed convolution that are `stride` apart meet the same few taps, and so
/// are an ordinary convolution with those taps reversed.
struct Phase {
  /// For the outputs that `tap`, one of the first period(), reaches.
  Phase(const Axis& whole, int64_t tap) {
    const int64_t start = whole.position(0, tap);
    first_output = start % whole.stride + (start % whole.stride < 0 ? whole.stride : 0);
    axis.input = whole.input;
    axis.output = ceil_div(std::max<int64_t>(whole.output - first_output, 0), whole.stride);
    axis.taps = ceil_div(whole.taps - tap, period(whole));
    if (axis.taps > 1) axis.dilation = whole.dilation / std::gcd(whole.stride, whole.dilation);
    if (axis.output > 0) axis.padding = (start - first_output) / whole.stride + axis.reach() - 1;
  }

  static int64_t period(const Axis& whole) {
    return whole.stride / std::gcd(whole.stride, whole.dilation);
  }

  /// Whether `other` differs only in lying `distance` outputs further on.
  bool precedes(const Phase& other, int64_t distance) const {
    return other.first_output == first_output + distance && other.axis == axis;
  }

  int64_t first_output;
  Axis axis;
};

/// A transposed convolution's weight as [out_channels, C / groups, KH, KW], channels innermost.
Tensor adjoint_filters(const Tensor& weight, const Window& window, int64_t groups) {
  const int64_t members = weight.size(0) / groups;
  return weight.reshape({groups, members, weight.size(1) * window.taps()})
      .transpose(1, 2)
      .contiguous()
      .view({groups * weight.size(1), window.y.taps, window.x.taps, members})
      .permute({0, 3, 1, 2});
}

/// Computes the outputs that taps (`ty`, `tx`) reach, and those of `count` - 1 like phases to
/// their right as further channels.
void convolve_phases(const Tensor& result, const Tensor& input, const Tensor& filters,
                     const Tensor& bias, const Window& window, int64_t groups, int64_t ty,
                     int64_t tx, int64_t count) {
  const Axis& y = window.y;
  const Axis& x = window.x;
  const Phase rows(y, ty);
  const Phase columns(x, tx);
  if (rows.axis.output == 0 || columns.axis.output == 0) return;
  const int64_t channels = filters.size(0);
  const Tensor taps = filters.slice(2, ty, y.taps, Phase::period(y))
                          .slice(3, tx)
                          .unfold(3, count, Phase::period(x))
                          .permute({0, 4, 2, 3, 1})
                          .flip({2, 3})
                          .flatten(0, 1)
                          .permute({0, 3, 1, 2});
  const Tensor biases =
      bias.defined() ? bias.unsqueeze(1).expand({channels, count}).flatten() : bias;
  const Tensor sums =
      internal::convolve(input, taps, biases, Window{2, rows.axis, columns.axis}.packed(), groups);
  result.slice(-2, rows.first_output, y.output, y.stride)
      .slice(-1, columns.first_output)
      .unfold(-1, count, x.stride)
      .copy_(sums.unflatten(-3, {channels, count}).movedim(-3, -1));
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
    axis.output = full - 2 * axis.padding;
  }
  const Spec spec = convolution_spec(input, weight, window, weight.size(1) * groups);
  Tensor result = dispatch::make_result(spec, input.device());
  if (result.numel() == 0) return result;
  const Tensor images = rank == 2 ? input : input.unsqueeze(-2);
  const Tensor planes = rank == 2 ? result : result.unsqueeze(-2);
  const auto [unused, y, x] = window;
  const int64_t y_phases = std::min(y.taps, Phase::period(y));
  const int64_t x_phases = std::min(x.taps, Phase::period(x));
  if (y_phases < y.stride || x_phases < x.stride) {  // Some outputs meet no tap.
    bias.defined() ? planes.copy_(bias.view({-1, 1, 1})) : planes.zero_();
  }
  const Tensor filters = adjoint_filters(weight, window, groups);
  // More filters at once make a faster product, but also a larger temporary.
  const int64_t most = x.dilation > 1
                           ? 1
                           : std::min(ceil_div(256, filters.size(0)),
                                      std::max<int64_t>(1, x.stride / (y.stride > 1 ? 1 : 2)));
  for (int64_t tx = 0, count = 1; tx < x_phases; tx += count, count = 1) {
    while (count < most && tx + count < x_phases &&
           Phase(x, tx).precedes(Phase(x, tx + count), count))
      ++count;
    for (int64_t ty = 0; ty < y_phases; ++ty)
      convolve_phases(planes, images, filters, bias, window, groups, ty, tx, count);
  }
  return result;
}

}  // namespace

Tensor conv1d(const Tensor& input, const Tensor& weight, const Tensor& bias, IntList stride,
              IntList padding, IntList dilation, int64_t groups) {
  return convolution(input, weight, bias, 1, stride, padding, dilation, groups);
}

Tensor conv1d(const Tensor& input, const Tensor& weight, const Tensor& bias, IntList stride,
              std::string_view padding, IntList dilation, int64_t groups) {
  return convolution(input, weight, bias, 1, stride, padding, dilation, groups);
}

Tensor conv2d(const Tensor& input, const Tensor& weight, const Tensor& bias, IntList stride,
              IntList padding, IntList dilation, int64_t groups) {
  return convolution(input, weight, bias, 2, stride, padding, dilation, groups);
}

Tensor conv2d(const Tensor& input, const Tensor& weight, const Tensor& bias, IntList stride,
              std::string_view padding, IntList dilation, int64_t groups) {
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
