namespace: gating
operators:
  - op: gated_residual(Tensor x, Tensor y) -> Tensor
    dtypes: floating
    formula: x * sigmoid(x) * y + x
