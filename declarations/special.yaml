namespace: tensel
doc: Element-wise functions of statistics, geometry and number theory.
operators:
  - op: logaddexp(Tensor self, Tensor other) -> Tensor
    doc: log(exp(self) + exp(other)), without overflow.
    variants: &pure_forms [function, method, out]
    dtypes: floating
    formula: |
      gap = where(self == other, 0, abs(self - other))
      maximum(self, other) + log1p(exp(-gap))

  - op: logit(Tensor self, float? eps=None) -> Tensor
    doc: The inverse of sigmoid, after clamping to [eps, 1 - eps] if eps is given.
    variants: &all_forms [function, method, inplace, out]
    promote: int_to_float
    dtype_from: [self]
    formula: |
      limited = where(self < eps, eps, where(self > 1 - eps, 1 - eps, self))
      p = self if eps is None or eps < 0 else limited
      log(p / (1 - p))

  - op: xlogy(Operand self, Operand other) -> Tensor
    doc: self * log(other), but 0 where self is 0 and other is not NaN.
    variants: *all_forms
    promote: int_to_float
    wraps_numbers: true
    formula: where(self == 0 and other == other, 0, self * log(other))

  - op: sinc(Tensor self) -> Tensor
    doc: sin(pi * self) / (pi * self), and 1 at zero.
    variants: *all_forms
    promote: int_to_float
    formula: where(abs(self) < 1e-10, 1, sinpi(self) / (pi * self))

  - op: hypot(Tensor self, Tensor other) -> Tensor
    doc: sqrt(self * self + other * other), without overflow.
    variants: *all_forms
    dtypes: floating
    formula: hypot(self, other)

  - op: deg2rad(Tensor self) -> Tensor
    doc: Degrees to radians.
    variants: *all_forms
    promote: int_to_float
    formula: self * 0.017453292519943295

  - op: rad2deg(Tensor self) -> Tensor
    doc: Radians to degrees.
    variants: *all_forms
    promote: int_to_float
    formula: self * 57.29577951308232

  - op: heaviside(Tensor self, Tensor values) -> Tensor
    doc: 1 where self is positive, values where it is zero, and 0 elsewhere.
    variants: *all_forms
    promote: same
    formula: where(self == 0, values, self > 0)

  - op: gcd(Tensor self, Tensor other) -> Tensor
    doc: The greatest common divisor.
    variants: *all_forms
    dtypes: integer
    formula: gcd(self, other)

  - op: lcm(Tensor self, Tensor other) -> Tensor
    doc: The least common multiple.
    variants: *all_forms
    dtypes: integer
    formula: |
      divisor = gcd(self, other)
      abs(trunc_div(self, where(divisor == 0, 1, divisor)) * other)
