namespace: tensel
doc: Differences and integrals of samples along a dimension.
operators:
  - op: diff(Tensor self, int n=1, Dim dim=-1, Tensor? prepend=None, Tensor? append=None) -> Tensor
    doc: Each element less the one before it, n times over. Bools give whether they differ.
    variants: [function, method, out]
    require:
      rank(self) > 0: self needs at least one dimension
      n >= 0: n must not be negative, but is {n}
    composite: diff

  - op: trapezoid(Tensor y, Tensor x, *, Dim dim=-1) -> Tensor
    doc: The integral of samples y at the points x, by the trapezoidal rule.
    variants: [function]
    dtypes: numeric
    composite: trapezoid

  - op: trapezoid(Tensor y, *, Scalar dx=1, Dim dim=-1) -> Tensor
    doc: The integral of samples y that are dx apart.
    variants: [function]
    dtypes: numeric
    composite: trapezoid

  - op: trapezoid_sum(Tensor left, Tensor right, Tensor width, Dim dim) -> Tensor
    internal: true
    dtypes: floating
    formula: (left + right) * width
    reduce: {identity: 0, combine: a + b, finish: a * 0.5}
