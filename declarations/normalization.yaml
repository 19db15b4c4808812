namespace: tensel
doc: Softmax and the normalisation layers.
operators:
  - op: softmax(Tensor self, Dim dim, ScalarType? dtype=None) -> Tensor
    doc: exp(self) divided by its sum along dim. self is first converted to dtype, if given.
    <<: &softmax
      variants: [function, method, out]
      dtypes: floating
      scalar_check: scalar(self)
      kernel: [cpu, cuda]
      shape: softmax_shape

  - op: log_softmax(Tensor self, Dim dim, ScalarType? dtype=None) -> Tensor
    doc: The logarithm of softmax, without its underflow.
    <<: *softmax

  - op: layer_norm(Tensor input, IntList normalized_shape, Tensor? weight=None, Tensor? bias=None, float eps=1e-05, bool cudnn_enable=True) -> Tensor
    doc: >-
      Gives input mean 0 and variance 1 over its last dimensions, which are normalized_shape, then
      multiplies by weight and adds bias.
    <<: &norm
      variants: [function]
      dtypes: floating
      kernel: [cpu, cuda]

  - op: rms_norm(Tensor input, IntList normalized_shape, Tensor? weight=None, float? eps=None) -> Tensor
    doc: >-
      Divides input by sqrt(mean(input ** 2) + eps) over its last dimensions, then multiplies by
      weight. eps is by default the machine epsilon of float32, or of float64 for that dtype.
    <<: *norm

  - op: group_norm(Tensor input, int num_groups, Tensor? weight=None, Tensor? bias=None, float eps=1e-05, bool cudnn_enabled=True) -> Tensor
    doc: >-
      Normalises each group of channels in each sample of an [N, C, ...] input, then applies each
      channel's weight and bias.
    <<: *norm

  - op: batch_norm(Tensor input, Tensor? weight, Tensor? bias, Tensor? running_mean, Tensor? running_var, bool training, float momentum, float eps, bool cudnn_enabled) -> Tensor
    doc: >-
      Normalises each channel of an [N, C, ...] input with the running statistics, then applies
      weight and bias. In training it uses the batch's own statistics, and updates the running ones.
    variants: [function]
    dtypes: floating
    composite: batch_norm

  # Of each channel of an [N, C, ...] input that has elements, in its math dtype.
  - op: channel_moments(Tensor input) -> (Tensor mean, Tensor variance)
    internal: true
    shape: kernel
    kernel: [cpu]

  # (input - mean) / sqrt(variance + eps) * weight + bias, with one of each per channel.
  - op: normalize_channels(Tensor input, Tensor mean, Tensor variance, Tensor? weight, Tensor? bias, float eps) -> Tensor
    internal: true
    kernel: [cpu, cuda]
