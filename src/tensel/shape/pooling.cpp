#include "tensel/ops/kernels/pooling.h"

#include "tensel/shape/memory_format.h"
#include "tensel/shape/window.h"

namespace tensel::shape {

Spec window_maxima_shape(const TensorBase& self, IntList window) {
  const Window unpacked = Window::unpack(window);
  return layer_spec(unpacked.result_sizes(self, channels_of(self, unpacked.rank)), self.dtype(),
                    prefers_channels_last(self.impl()));
}

Spec window_means_shape(const TensorBase& self, IntList window, bool /*count_include_pad*/,
                        std::optional<int64_t> /*divisor*/) {
  Spec spec = window_maxima_shape(self, window);
  const bool is_transposed_batch =
      Window::unpack(window).rank == 1 && self.dim() == 3 && !self.is_contiguous() &&
      self.stride(1) > 0 && self.stride(1) < self.stride(2) && self.stride(2) < self.stride(0);
  if (is_transposed_batch) spec.strides = packed_strides(spec.sizes, IntList{1, 2, 0});
  return spec;
}

Spec adaptive_means_shape(const TensorBase& self, int64_t height, int64_t width) {
  return window_maxima_shape(self, Window{2, {.output = height}, {.output = width}}.packed());
}

}  // namespace tensel::shape
