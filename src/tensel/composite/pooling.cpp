#include "tensel/ops/composite/pooling.h"

#include "tensel/core/visit_dtype.h"
#include "tensel/shape/memory_format.h"
#include "tensel/shape/window.h"

namespace tensel::composite {
namespace {

Window pooling_window(const Tensor& self, int64_t rank, IntList kernel_size, IntList stride,
                      IntList padding, IntList dilation, bool ceil_mode) {
  Window window = Window::over(self, rank, kernel_size, stride.empty() ? kernel_size : stride,
                               padding, dilation);
  TENSEL_CHECK(product(self.sizes().slice(self.dim() - rank - 1)) > 0,
               "only the batch may be empty, not size ", self.sizes());
  for (Axis* axis : {&window.y, &window.x}) {
    TENSEL_CHECK(axis->padding <= axis->taps / 2, "padding ", padding,
                 " is more than half of kernel_size ", kernel_size);
    axis->count_outputs(axis->padding, ceil_mode);
  }
  return window;
}

bool covers_input(const Window& window) {
  const auto covers = [](const Axis& axis) {
    return axis.taps == axis.input && axis.padding == 0 && axis.dilation == 1;
  };
  return covers(window.y) && covers(window.x);
}

DimVector spatial_dims(int64_t rank) { return rank == 1 ? DimVector{-1} : DimVector{-2, -1}; }

/// Gives a reduction of whole planes the strides that pooling would.
Tensor laid_out_like(const Tensor& self, Tensor pooled) {
  if (self.dim() != 4 || !prefers_channels_last(self.impl())) return pooled;
  const int64_t channels = self.size(1);
  return pooled.contiguous().as_strided(pooled.sizes(), {channels, 1, channels, channels});
}

Tensor maxima(const Tensor& self, const Window& window) {
  if (covers_input(window)) return laid_out_like(self, self.amax(spatial_dims(window.rank), true));
  return internal::window_maxima(self, window.packed());
}

Tensor means(const Tensor& self, const Window& window, bool count_include_pad,
             std::optional<int64_t> divisor) {
  check_dtype(self.dtype(), kFloatingDtypes | DtypeSet::of(kLong));
  TENSEL_CHECK(divisor != 0, "divisor_override must not be zero");
  if (covers_input(window) && !divisor && self.is_floating_point()) {
    return laid_out_like(self, self.mean(spatial_dims(window.rank), true));
  }
  return internal::window_means(self, window.packed(), count_include_pad, divisor);
}

}  // namespace

Tensor max_pool1d(const Tensor& self, IntList kernel_size, IntList stride, IntList padding,
                  IntList dilation, bool ceil_mode) {
  return maxima(self, pooling_window(self, 1, kernel_size, stride, padding, dilation, ceil_mode));
}

Tensor max_pool2d(const Tensor& self, IntList kernel_size, IntList stride, IntList padding,
                  IntList dilation, bool ceil_mode) {
  return maxima(self, pooling_window(self, 2, kernel_size, stride, padding, dilation, ceil_mode));
}

std::tuple<Tensor, Tensor> max_pool1d_with_indices(const Tensor& self, IntList kernel_size,
                                                   IntList stride, IntList padding,
                                                   IntList dilation, bool ceil_mode) {
  const Window window = pooling_window(self, 1, kernel_size, stride, padding, dilation, ceil_mode);
  return internal::window_argmax(self, window.packed());
}

std::tuple<Tensor, Tensor> max_pool2d_with_indices(const Tensor& self, IntList kernel_size,
                                                   IntList stride, IntList padding,
                                                   IntList dilation, bool ceil_mode) {
  const Window window = pooling_window(self, 2, kernel_size, stride, padding, dilation, ceil_mode);
  return internal::window_argmax(self, window.packed());
}

Tensor avg_pool1d(const Tensor& self, IntList kernel_size, IntList stride, IntList padding,
                  bool ceil_mode, bool count_include_pad) {
  return means(self, pooling_window(self, 1, kernel_size, stride, padding, 1, ceil_mode),
               count_include_pad, std::nullopt);
}

Tensor avg_pool2d(const Tensor& self, IntList kernel_size, IntList stride, IntList padding,
                  bool ceil_mode, bool count_include_pad, std::optional<int64_t> divisor_override) {
  return means(self, pooling_window(self, 2, kernel_size, stride, padding, 1, ceil_mode),
               count_include_pad, divisor_override);
}

Tensor adaptive_avg_pool2d(const Tensor& self, IntList output_size) {
  TENSEL_CHECK((self.dim() == 3 || self.dim() == 4) && self.size(-2) > 0 && self.size(-1) > 0,
               "expected an input of size [N, C, H, W] or [C, H, W] with pixels, not ",
               self.sizes());
  const int64_t height = per_axis("output_size", output_size, 0, 2, 0);
  const int64_t width = per_axis("output_size", output_size, 1, 2, 0);
  if (self.numel() > 0 && height > 0 && width > 0 && self.size(-2) % height == 0 &&
      self.size(-1) % width == 0) {
    const DimVector window{self.size(-2) / height, self.size(-1) / width};
    if (height * width == 1 || product(window) <= 16) return tensel::avg_pool2d(self, window);
  }
  return internal::adaptive_means(self, height, width);
}

}  // namespace tensel::composite
