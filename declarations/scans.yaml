namespace: tensel
doc: Running totals along a dimension.
operators:
  - op: cumsum(Tensor self, Dim dim, *, ScalarType? dtype=None) -> Tensor
    doc: The running sums. Floats are added in double, and integers give int64.
    <<: &total
      variants: [function, method, inplace, out]
      kernel: [cpu, cuda]
      shape: running_total_shape
      scalar_check: scalar(self)

  - op: cumprod(Tensor self, Dim dim, *, ScalarType? dtype=None) -> Tensor
    doc: The running products. Floats are multiplied in double, and integers give int64.
    <<: *total

  - op: cummax(Tensor self, Dim dim) -> (Tensor values, Tensor indices)
    doc: The running maxima, and where each was last reached. NaN beats any number.
    <<: &extreme
      variants: [function, method, out]
      kernel: [cpu]
      shape: running_extreme_shape
      scalar_check: scalar(self)

  - op: cummin(Tensor self, Dim dim) -> (Tensor values, Tensor indices)
    doc: The running minima, and where each was last reached. NaN beats any number.
    <<: *extreme

  - op: logcumsumexp(Tensor self, Dim dim) -> Tensor
    doc: The logarithms of the running sums of exp(self), without overflow.
    variants: [function, method, out]
    dtypes: floating
    kernel: [cpu]
    shape: self
    scalar_check: scalar(self)
