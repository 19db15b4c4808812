namespace: tensel
doc: Powers, exponentials, logarithms, trigonometry and special functions.
operators:
  - op: sqrt(Tensor self) -> Tensor
    doc: The square root.
    <<: &real_function
      variants: [function, method, inplace, out]
      promote: int_to_float
    formula: sqrt(self)

  - op: rsqrt(Tensor self) -> Tensor
    doc: 1 / sqrt(self).
    <<: *real_function
    formula: 1 / sqrt(self)

  - op: exp(Tensor self) -> Tensor
    doc: e to the power of self.
    <<: *real_function
    formula: exp(self)

  - op: exp2(Tensor self) -> Tensor
    doc: 2 to the power of self.
    <<: *real_function
    formula: exp2(self)

  - op: expm1(Tensor self) -> Tensor
    doc: exp(self) - 1, accurate near zero.
    <<: *real_function
    formula: expm1(self)

  - op: log(Tensor self) -> Tensor
    doc: The natural logarithm.
    <<: *real_function
    formula: log(self)

  - op: log2(Tensor self) -> Tensor
    doc: The logarithm to base 2.
    <<: *real_function
    formula: log2(self)

  - op: log10(Tensor self) -> Tensor
    doc: The logarithm to base 10.
    <<: *real_function
    formula: log10(self)

  - op: log1p(Tensor self) -> Tensor
    doc: log(1 + self), accurate near zero.
    <<: *real_function
    formula: log1p(self)

  - op: sin(Tensor self) -> Tensor
    doc: The sine.
    <<: *real_function
    formula: sin(self)

  - op: cos(Tensor self) -> Tensor
    doc: The cosine.
    <<: *real_function
    formula: cos(self)

  - op: tan(Tensor self) -> Tensor
    doc: The tangent.
    <<: *real_function
    formula: tan(self)

  - &asin
    op: asin(Tensor self) -> Tensor
    doc: The inverse sine.
    <<: *real_function
    formula: asin(self)

  - <<: *asin
    op: arcsin(Tensor self) -> Tensor
    doc: Another name for asin.

  - &acos
    op: acos(Tensor self) -> Tensor
    doc: The inverse cosine.
    <<: *real_function
    formula: acos(self)

  - <<: *acos
    op: arccos(Tensor self) -> Tensor
    doc: Another name for acos.

  - &atan
    op: atan(Tensor self) -> Tensor
    doc: The inverse tangent.
    <<: *real_function
    formula: atan(self)

  - <<: *atan
    op: arctan(Tensor self) -> Tensor
    doc: Another name for atan.

  - op: sinh(Tensor self) -> Tensor
    doc: The hyperbolic sine.
    <<: *real_function
    formula: sinh(self)

  - op: cosh(Tensor self) -> Tensor
    doc: The hyperbolic cosine.
    <<: *real_function
    formula: cosh(self)

  - op: tanh(Tensor self) -> Tensor
    doc: The hyperbolic tangent.
    <<: *real_function
    formula: tanh(self)

  - op: asinh(Tensor self) -> Tensor
    doc: The inverse hyperbolic sine.
    <<: *real_function
    formula: asinh(self)

  - op: acosh(Tensor self) -> Tensor
    doc: The inverse hyperbolic cosine.
    <<: *real_function
    formula: acosh(self)

  - op: atanh(Tensor self) -> Tensor
    doc: The inverse hyperbolic tangent.
    <<: *real_function
    formula: atanh(self)

  - op: sigmoid(Tensor self) -> Tensor
    doc: 1 / (1 + exp(-self)).
    <<: *real_function
    formula: sigmoid(self)

  - op: erf(Tensor self) -> Tensor
    doc: The error function.
    <<: *real_function
    formula: erf(self)

  - op: erfc(Tensor self) -> Tensor
    doc: 1 - erf(self), accurate for large self.
    <<: *real_function
    formula: erfc(self)

  - op: erfinv(Tensor self) -> Tensor
    doc: The inverse of erf.
    <<: *real_function
    formula: erfinv(self)

  - op: lgamma(Tensor self) -> Tensor
    doc: The logarithm of the gamma function's magnitude.
    <<: *real_function
    formula: lgamma(self)

  - op: digamma(Tensor self) -> Tensor
    doc: The derivative of lgamma.
    <<: *real_function
    formula: digamma(self)

  - &atan2
    op: atan2(Tensor self, Tensor other) -> Tensor
    doc: The angle of the point (other, self).
    <<: *real_function
    formula: atan2(self, other)

  - <<: *atan2
    op: arctan2(Tensor self, Tensor other) -> Tensor
    doc: Another name for atan2.

  - op: pow(Operand self, Operand exponent) -> Tensor
    doc: self to the power of exponent.
    variants: [function, method, inplace, out]
    dtypes: numeric
    require:
      floating or not exponent < 0: integers cannot be raised to the negative power {exponent}
    # The first where() only gives the constant 1 the shape of self. The second keeps to results for
    # which no step overflowed or lost digits.
    formula: &power |
      quick = (self * sqrt(self) if exponent == 1.5 else
               1 / (self * sqrt(self)) if exponent == -1.5 else
               self * self * sqrt(self) if exponent == 2.5 else
               (self * self) ** 2 if exponent == 4 else
               1 / (self * self * self))
      guarded = where(1e-30 < abs(quick) < 1e30, quick, pow(self, exponent))
      (self * self if exponent == 2 else
       self * self * self if exponent == 3 else
       pow(self, exponent) if not floating else
       self if exponent == 1 else
       where(self == 0, 1, 1) if exponent == 0 else
       sqrt(self) if exponent == 0.5 else
       1 / sqrt(self) if exponent == -0.5 else
       1 / self if exponent == -1 else
       1 / (self * self) if exponent == -2 else
       guarded if exponent == 1.5 or exponent == -1.5 or exponent == 2.5 or exponent == 4 or exponent == -3 else
       pow(self, exponent))

  - op: float_power(Tensor self, Tensor exponent) -> Tensor
    <<: &float_power
      doc: pow in float64.
      variants: [function, method, out]
      composite: float_power

  - op: float_power(Tensor self, Scalar exponent) -> Tensor
    <<: *float_power

  - op: float_power(Scalar self, Tensor exponent) -> Tensor
    <<: *float_power
    variants: [function, out]

  - op: float_power_(Tensor! self, Tensor exponent) -> Tensor!
    <<: &float_power_in_place
      doc: pow in place on a float64 tensor.
      composite: float_power_

  - op: float_power_(Tensor! self, Scalar exponent) -> Tensor!
    <<: *float_power_in_place

  - op: pow_in(Operand self, Operand exponent, ScalarType? dtype) -> Tensor
    internal: true
    dtypes: floating
    formula: *power
