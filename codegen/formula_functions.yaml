namespace: tensel
doc: Pointwise operators that tensel builds from composites, as users' formulas may call them.
operators:
  - op: nan_to_num(Tensor self, float nan=0, float? posinf=None, float? neginf=None) -> Tensor
    formula: |
      high = nextafter(inf, 0) if posinf is None else posinf
      low = nextafter(-inf, 0) if neginf is None else neginf
      where(abs(self) < inf, self, where(self > 0, high, where(self < 0, low, nan))) if floating else self

  - op: float_power(Tensor self, Tensor exponent) -> Tensor
    dtypes: floating
    formula: self ** exponent
