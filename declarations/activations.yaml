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
