#include "tensel/shape/convolution.h"

#include "tensel/ops/kernels/convolution.h"
#include "tensel/shape/memory_format.h"

namespace tensel {

Window unfolding_window(const TensorBase& self, IntList kernel_size, IntList dilation,
                        IntList padding, IntList stride) {
  Window window = Window::over(self, 2, kernel_size, stride, padding, dilation);
  TENSEL_CHECK(product(self.sizes().slice(self.dim() - 3)) > 0,
               "only the batch may be empty, not size ", self.sizes());
  for (Axis* axis : {&window.y, &window.x}) axis->count_outputs(axis->padding);
  return window;
}

namespace {

/// The channels are innermost if those of the input or the weight are.
Spec convolution_spec(const TensorBase& input, const TensorBase& weight, const Window& window,
                      int64_t channels) {
  const bool channels_last =
      window.rank == 2 && input.dim() == 4 &&
      (prefers_channels_last(input.impl()) || prefers_channels_last(weight.impl()));
  return layer_spec(window.result_sizes(input, channels), input.dtype(), channels_last);
}

}  // namespace

Spec shape::convolve_shape(const TensorBase& input, const TensorBase& weight,
                           const TensorBase& /*bias*/, IntList window, int64_t /*groups*/) {
  return convolution_spec(input, weight, Window::unpack(window), weight.size(0));
}

Spec shape::convolve_transposed_shape(const TensorBase& input, const TensorBase& weight,
                                      const TensorBase& /*bias*/, IntList window, int64_t groups) {
  Window reversed = Window::unpack(window);
  for (Axis* axis : {&reversed.y, &reversed.x}) axis->output = axis->input;
  return convolution_spec(input, weight, reversed, weight.size(1) * groups);
}

Spec shape::im2col_shape(const TensorBase& self, IntList kernel_size, IntList dilation,
                         IntList padding, IntList stride) {
  const Window window = unfolding_window(self, kernel_size, dilation, padding, stride);
  Spec spec(self.sizes().slice(0, self.dim() - 3), self.dtype());
  spec.sizes.push_back(checked_mul(channels_of(self, 2), window.taps()));
  spec.sizes.push_back(checked_mul(window.y.output, window.x.output));
  return spec;
}

}  // namespace tensel
