namespace: tensel
doc: Convolutions. The batch dimension may be left out, and one integer stands for every axis.
cpu_only: [conv1d, conv2d, conv_transpose1d, conv_transpose2d]
operators:
  - op: conv1d(Tensor input, Tensor weight, Tensor? bias=None, IntList stride=1, IntList padding=0, IntList dilation=1, int groups=1) -> Tensor
    doc: Correlates an [N, C, L] input with [out_channels, C / groups, K] filters.
    <<: &conv1d {variants: [function], dtypes: numeric, promote: same, composite: conv1d}

  # The text is optional because C++ would also take a padding of 0 or {0, 0} for a null string_view.
  - op: conv1d(Tensor input, Tensor weight, Tensor? bias=None, IntList stride=1, str? padding, IntList dilation=1, int groups=1) -> Tensor
    doc: The same with "valid" for no padding, or "same" for a result as long as input.
    <<: *conv1d

  - op: conv2d(Tensor input, Tensor weight, Tensor? bias=None, IntList stride=1, IntList padding=0, IntList dilation=1, int groups=1) -> Tensor
    doc: Correlates an [N, C, H, W] input with [out_channels, C / groups, KH, KW] filters.
    <<: &conv2d {<<: *conv1d, composite: conv2d}

  - op: conv2d(Tensor input, Tensor weight, Tensor? bias=None, IntList stride=1, str? padding, IntList dilation=1, int groups=1) -> Tensor
    doc: The same with "valid" for no padding, or "same" for a result as large as input.
    <<: *conv2d

  - op: conv_transpose1d(Tensor input, Tensor weight, Tensor? bias=None, IntList stride=1, IntList padding=0, IntList output_padding=0, int groups=1, IntList dilation=1) -> Tensor
    doc: The adjoint of conv1d, with [C, out_channels / groups, K] filters.
    <<: *conv1d
    composite: conv_transpose1d

  - op: conv_transpose2d(Tensor input, Tensor weight, Tensor? bias=None, IntList stride=1, IntList padding=0, IntList output_padding=0, int groups=1, IntList dilation=1) -> Tensor
    doc: The adjoint of conv2d, with [C, out_channels / groups, KH, KW] filters.
    <<: *conv1d
    composite: conv_transpose2d

  # The arguments are checked, and `window` is a packed Window.
  - op: convolve(Tensor input, Tensor weight, Tensor? bias, IntList window, int groups) -> Tensor
    internal: true
    kernel: [cpu]

  # `window` is that of the convolution which goes from the result to input.
  - op: convolve_transposed(Tensor input, Tensor weight, Tensor? bias, IntList window, int groups) -> Tensor
    internal: true
    kernel: [cpu]

  - op: im2col(Tensor self, IntList kernel_size, IntList dilation, IntList padding, IntList stride) -> Tensor
    doc: The windows of an [N, C, H, W] input as the columns of an [N, C * KH * KW, L] tensor.
    kernel: [cpu]
