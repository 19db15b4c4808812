namespace: tensel
doc: Running totals along a dimension.
operators:
  - op: cumsum(Tensor self, Dim dim, *, ScalarType? dtype=None) -> Tensor
    doc: The running sums. Floats are added in double, and integers give int64.
    <<: &total
      variants: [function, method, inplace, out]
      kernel: [cpu]
      shape: running_total_shape
      scalar_check: scalar(self)

  - op: cumprod(Tensor self, Dim dim, *, ScalarType? dtype=None) -> Tensor
    doc: The running products. Floats are multiplied in double, and integers give int64.
    <<: *total
