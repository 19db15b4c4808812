namespace: tensel
doc: >-
  Pooling. The batch dimension may be left out, one integer stands for every axis, and stride is by
  default kernel_size.
cpu_only: [max_pool1d, max_pool2d, max_pool1d_with_indices, max_pool2d_with_indices, avg_pool1d,
           avg_pool2d, adaptive_avg_pool2d]
operators:
  - op: max_pool1d(Tensor self, IntList kernel_size, IntList stride=[], IntList padding=0, IntList dilation=1, bool ceil_mode=False) -> Tensor
    doc: The largest element of each window of an [N, C, L] input.
    variants: [function]
    dtypes: floating
    composite: max_pool1d

  - op: max_pool2d(Tensor self, IntList kernel_size, IntList stride=[], IntList padding=0, IntList dilation=1, bool ceil_mode=False) -> Tensor
    doc: The largest element of each window of an [N, C, H, W] input.
    variants: [function]
    dtypes: numeric
    composite: max_pool2d

  - op: max_pool1d_with_indices(Tensor self, IntList kernel_size, IntList stride=[], IntList padding=0, IntList dilation=1, bool ceil_mode=False) -> (Tensor, Tensor)
    doc: max_pool1d, and where each result lies in its flattened channel.
    variants: [function]
    dtypes: numeric
    composite: max_pool1d_with_indices

  - op: max_pool2d_with_indices(Tensor self, IntList kernel_size, IntList stride=[], IntList padding=0, IntList dilation=1, bool ceil_mode=False) -> (Tensor, Tensor)
    doc: max_pool2d, and where each result lies in its flattened channel.
    variants: [function]
    dtypes: numeric
    composite: max_pool2d_with_indices

  - op: avg_pool1d(Tensor self, IntList kernel_size, IntList stride=[], IntList padding=0, bool ceil_mode=False, bool count_include_pad=True) -> Tensor
    doc: The mean of each window of an [N, C, L] input, which is floating or int64.
    composite: avg_pool1d

  - op: avg_pool2d(Tensor self, IntList kernel_size, IntList stride=[], IntList padding=0, bool ceil_mode=False, bool count_include_pad=True, int? divisor_override=None) -> Tensor
    doc: The mean of each window of an [N, C, H, W] input, which is floating or int64.
    composite: avg_pool2d

  - op: adaptive_avg_pool2d(Tensor self, IntListSize output_size) -> Tensor
    doc: The means of the nearly equal windows that give a result of output_size.
    dtypes: floating
    composite: adaptive_avg_pool2d

  # The arguments of these are checked, and `window` is a packed Window.
  - op: window_maxima(Tensor self, IntList window) -> Tensor
    internal: true
    kernel: [cpu]

  - op: window_argmax(Tensor self, IntList window) -> (Tensor maxima, Tensor indices)
    internal: true
    shape: kernel
    kernel: [cpu]

  - op: window_means(Tensor self, IntList window, bool count_include_pad, int? divisor) -> Tensor
    internal: true
    kernel: [cpu]

  - op: adaptive_means(Tensor self, int height, int width) -> Tensor
    internal: true
    kernel: [cpu]
