namespace: app::ops
doc: Operators that use each feature of the declaration language.
operators:
  - op: staged(Tensor x, Tensor y, Scalar rate) -> (Tensor, Tensor)
    doc: Has several slow steps, a mask that outlives one, a slow arm and a slow constant.
    dtypes: floating
    formula: |
      small = x < y
      first = exp(x / 8) * log(rate)
      where(small, log1p(first), tanh(first) + y), where(small, x, sin(y))

  - op: soft_clip(Tensor self, Scalar limit=1) -> Tensor
    doc: Stays text */ "quoted" {{ braces }} é \
    variants: [function, inplace, out]
    dtypes: floating
    formula: limit * tanh(self / limit)

  # It hides the built-in function from later formulas, but not from built-in ones.
  - op: sigmoid(Tensor self) -> Tensor
    dtypes: floating
    formula: sigmoid(self) + 100

  - op: layered(Tensor self) -> Tensor
    dtypes: floating
    formula: sigmoid(self) + silu(self) + soft_clip(self, limit=2)

  - op: eight(Tensor a, Tensor b, Tensor c, Tensor d, Tensor e, Tensor f, Tensor g, Tensor h) -> Tensor
    formula: a * b + c * d + e * f + g * h

  - op: momentum(Tensor weight, Tensor speed, Tensor gradient, float rate) -> (Tensor weight, Tensor speed)
    dtypes: floating
    formula: |
      faster = 0.5 * speed + gradient
      weight - rate * faster, faster

  - op: affine(Tensor self, Tensor? scale=None, float? shift=None, *, str then="none") -> Tensor
    promote: int_to_float
    require:
      then in ("none", "root"): then must be none or root, not {then}
      scale is None or is_float(scale) and size(scale, 0) > 0: scale is {dtype(scale)}, shift {shift}
    formula: |
      scaled = self if scale is None else self * scale
      shifted = scaled + shift if shift is not None else scaled
      shifted ** 0.5 if then == "root" else shifted

  # These names also occur in the generated code.
  - op: std(Tensor T, Tensor L, Operand m, int x0, float product=2, bool dispatch=True) -> Tensor
    dtypes: floating
    require:
      numel(T) > 0: T is empty
    formula: |
      i = T + L * m
      t0 = i + x0 + product
      t0 if dispatch else -t0

  - op: inside(Tensor self, Scalar low, Scalar high, Scalar unused=0) -> Tensor
    formula: low <= self < high

  - op: bucket(Tensor self, Operand width) -> Tensor
    dtypes: numeric
    formula: floor(self // width)

  - op: squared_distance(Tensor a, Tensor b, Dim dim=-1, bool keepdim=False) -> Tensor
    dtypes: floating
    formula: (a - b) ** 2
    reduce: {identity: 0, combine: a + b}

  - op: count_above(Tensor self, Scalar level, DimList? dim=None) -> Tensor
    formula: self >= level
    reduce: {identity: 0, combine: a + b}

  - op: rms(Tensor self, Dim? dim=None, float eps=0) -> Tensor
    promote: int_to_float
    formula: self * self
    reduce: {identity: 0, combine: a + b, finish: sqrt(a / count + eps)}
