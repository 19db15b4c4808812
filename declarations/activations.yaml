namespace: tensel
doc: The element-wise functions between a network's layers.
operators:
  - op: relu(Tensor self) -> Tensor
    doc: max(self, 0).
    variants: [function, method, inplace, out]
    dtypes: numeric
    formula: maximum(self, 0)

  - op: gelu(Tensor self, *, str approximate="none") -> Tensor
    doc: self times the normal distribution's cumulative probability, or its "tanh" approximation.
    variants: &forms [function, inplace, out]
    dtypes: floating
    require:
      approximate in ("none", "tanh"): approximate must be none or tanh, not {approximate}
    formula: |
      twice_argument = self * (1.5957691216057308 + 0.07135481627260025 * self * self)
      gelu(self) if approximate == "none" else self * sigmoid(twice_argument)

  - op: silu(Tensor self) -> Tensor
    doc: self times its sigmoid.
    variants: *forms
    dtypes: floating
    formula: self * sigmoid(self)

  - op: relu6(Tensor self) -> Tensor
    doc: Limits to [0, 6].
    variants: [function, inplace]
    dtypes: numeric
    formula: clamp(self, 0, 6)

  - op: hardtanh(Tensor self, Scalar min_val=-1, Scalar max_val=1) -> Tensor
    doc: Limits to [min_val, max_val].
    variants: *forms
    dtypes: numeric
    dtype_from: [self]
    wraps_numbers: true
    require:
      fits(min_val) or (integer and min_val < 0): min_val {min_val} is outside the result's dtype
      fits(max_val) or (integer and 0 < max_val < 9e18): max_val {max_val} is outside the result's dtype
    formula: clamp(self, min_val, max_val)

  - op: threshold(Tensor self, Scalar threshold, Scalar value) -> Tensor
    doc: value where self is at most threshold, and self elsewhere.
    variants: *forms
    dtypes: numeric
    dtype_from: [self]
    formula: where(self <= threshold, value, self)

  - op: leaky_relu(Tensor self, Scalar negative_slope=0.01) -> Tensor
    doc: self where it is positive, and self * negative_slope elsewhere.
    <<: &floating
      variants: *forms
      dtypes: floating
      dtype_from: [self]
    formula: where(self > 0, self, self * negative_slope)

  - op: prelu(Tensor self, Tensor weight) -> Tensor
    doc: leaky_relu with one slope, or one for each channel in dimension 1.
    variants: [function, method]
    promote: same
    require:
      rank(weight) <= 1: weight must be a scalar or a vector, not size {shape(weight)}
    composite: prelu

  - op: leaky_relu_by(Tensor self, Tensor slopes) -> Tensor
    internal: true
    dtypes: floating
    formula: leaky_relu(self, slopes)

  - op: elu(Tensor self, Scalar alpha=1, Scalar scale=1, Scalar input_scale=1) -> Tensor
    doc: scale times self where it is not negative, and alpha * expm1(self * input_scale) elsewhere.
    <<: *floating
    formula: where(self >= 0, self, alpha * expm1(self * input_scale)) * scale

  - op: selu(Tensor self) -> Tensor
    doc: elu with the constants that keep a network's activations normalised.
    variants: [function, inplace]
    dtypes: floating
    formula: elu(self, 1.6732632423543772, 1.0507009873554805)

  - op: softplus(Tensor self, Scalar beta=1, Scalar threshold=20) -> Tensor
    doc: log(1 + exp(beta * self)) / beta, or self where beta * self is above threshold.
    <<: *floating
    variants: [function, out]
    formula: |
      scaled = self * beta
      where(scaled > threshold, self, log1p(exp(minimum(scaled, threshold))) / beta)

  # tanh(log(1 + e)) is a ratio of polynomials in e, which is 1 in any dtype from self = 20 on.
  - op: mish(Tensor self) -> Tensor
    doc: self * tanh(softplus(self)).
    <<: *floating
    formula: |
      e = exp(minimum(self, 20))
      n = e * (e + 2)
      self * (n / (n + 2))

  - op: hardsigmoid(Tensor self) -> Tensor
    doc: relu6(self + 3) / 6.
    <<: *floating
    formula: relu6(self + 3) / 6

  - op: hardswish(Tensor self) -> Tensor
    doc: self times its hardsigmoid.
    <<: *floating
    formula: self * hardsigmoid(self)

  - op: log_sigmoid(Tensor self) -> Tensor
    doc: The logarithm of the sigmoid, without underflow.
    dtypes: floating
    formula: minimum(self, 0) - log1p(exp(-abs(self)))

  - op: glu(Tensor self, Dim dim=-1) -> Tensor
    doc: The first half of a dimension times the sigmoid of its second half.
    require:
      not scalar(self): a 0-dim tensor cannot be halved
    composite: glu

  - op: gate(Tensor self, Tensor logits) -> Tensor
    internal: true
    dtypes: floating
    formula: self * sigmoid(logits)
