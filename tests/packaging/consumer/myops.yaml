namespace: myops
operators:
  - op: soft_clip(Tensor self, Scalar limit=1) -> Tensor
    doc: Stays text */ "quoted" {{ braces }} é \
    variants: [function, inplace, out]
    dtypes: floating
    formula: limit * tanh(self / limit)
