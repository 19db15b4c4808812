namespace: formulas
operators:
  - op: adam(Tensor weight, Tensor mean, Tensor variance, float rate, float decay) -> Tensor
    doc: The weight update of AdamW.
    dtypes: floating
    formula: weight * decay - rate * mean / (sqrt(variance) + 1e-8)

  - op: option(Tensor forward, Tensor strike, Tensor spread) -> Tensor
    doc: Black's price of a call, where spread is the volatility over the option's life.
    dtypes: floating
    formula: |
      d = log(forward / strike) / spread + 0.5 * spread
      forward * normal_cdf(d) - strike * normal_cdf(d - spread)

  - op: green(Tensor y, Tensor u, Tensor v) -> Tensor
    doc: The green channel of a YUV image.
    dtypes: floating
    formula: clamp(y - 0.344 * (u - 0.5) - 0.714 * (v - 0.5), 0, 1)

  - op: huber(Tensor prediction, Tensor target) -> Tensor
    doc: The Huber loss of each element.
    dtypes: floating
    formula: |
      gap = abs(prediction - target)
      where(gap < 1, 0.5 * gap * gap, gap - 0.5)

  - op: density(Tensor x, Tensor mean, Tensor deviation) -> Tensor
    doc: The density of a normal distribution.
    dtypes: floating
    formula: 0.39894228 * exp(-0.5 * ((x - mean) / deviation) ** 2) / deviation
