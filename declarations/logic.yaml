namespace: tensel
doc: Comparisons, selection, and logical and bitwise operators.
operators:
  - op: eq(Tensor self, Operand other) -> Tensor
    doc: Whether self == other.
    variants: &all_forms [function, method, inplace, out]
    formula: self == other

  - &ne
    op: ne(Tensor self, Operand other) -> Tensor
    doc: Whether self != other.
    variants: *all_forms
    formula: self != other

  - <<: *ne
    op: not_equal(Tensor self, Operand other) -> Tensor
    doc: Another name for ne.

  - &lt
    op: lt(Tensor self, Operand other) -> Tensor
    doc: Whether self < other.
    variants: *all_forms
    formula: self < other

  - <<: *lt
    op: less(Tensor self, Operand other) -> Tensor
    doc: Another name for lt.

  - &le
    op: le(Tensor self, Operand other) -> Tensor
    doc: Whether self <= other.
    variants: *all_forms
    formula: self <= other

  - <<: *le
    op: less_equal(Tensor self, Operand other) -> Tensor
    doc: Another name for le.

  - &gt
    op: gt(Tensor self, Operand other) -> Tensor
    doc: Whether self > other.
    variants: *all_forms
    formula: self > other

  - <<: *gt
    op: greater(Tensor self, Operand other) -> Tensor
    doc: Another name for gt.

  - &ge
    op: ge(Tensor self, Operand other) -> Tensor
    doc: Whether self >= other.
    variants: *all_forms
    formula: self >= other

  - <<: *ge
    op: greater_equal(Tensor self, Operand other) -> Tensor
    doc: Another name for ge.

  - op: logical_and(Tensor self, Tensor other) -> Tensor
    doc: Whether both are nonzero.
    variants: *all_forms
    formula: self and other

  - op: logical_or(Tensor self, Tensor other) -> Tensor
    doc: Whether either is nonzero.
    variants: *all_forms
    formula: self or other

  - op: logical_xor(Tensor self, Tensor other) -> Tensor
    doc: Whether exactly one is nonzero.
    variants: *all_forms
    formula: (self != 0) ^ (other != 0)

  - op: logical_not(Tensor self) -> Tensor
    doc: Whether self is zero.
    variants: *all_forms
    formula: self == 0

  - op: bitwise_and(Operand self, Operand other) -> Tensor
    doc: self & other.
    variants: *all_forms
    dtypes: integral
    wraps_numbers: true
    formula: self & other

  - op: bitwise_or(Operand self, Operand other) -> Tensor
    doc: self | other.
    variants: *all_forms
    dtypes: integral
    wraps_numbers: true
    formula: self | other

  - op: bitwise_xor(Operand self, Operand other) -> Tensor
    doc: self ^ other.
    variants: *all_forms
    dtypes: integral
    wraps_numbers: true
    formula: self ^ other

  - op: bitwise_not(Tensor self) -> Tensor
    doc: Inverts every bit, or negates a bool.
    variants: *all_forms
    dtypes: integral
    formula: self == 0 if boolean else ~self

  - op: bitwise_left_shift(Operand self, Operand other) -> Tensor
    doc: self << other; zero if other is negative or too large.
    variants: *all_forms
    dtypes: integer
    wraps_numbers: true
    formula: self << other

  - op: bitwise_right_shift(Operand self, Operand other) -> Tensor
    doc: self >> other, keeping the sign.
    variants: *all_forms
    dtypes: integer
    wraps_numbers: true
    formula: self >> other

  - op: isnan(Tensor self) -> Tensor
    doc: Whether self is NaN.
    variants: &tests [function, method]
    formula: self != self if floating else self != self  # Integers are answered unread.

  - op: isinf(Tensor self) -> Tensor
    doc: Whether self is infinite.
    variants: *tests
    formula: abs(self) == inf if floating else self != self

  - op: isfinite(Tensor self) -> Tensor
    doc: Whether self is neither infinite nor NaN.
    variants: *tests
    formula: abs(self) < inf if floating else self == self

  - op: isposinf(Tensor self) -> Tensor
    doc: Whether self is positive infinity.
    variants: &pure_forms [function, method, out]
    formula: self == inf if floating else self != self

  - op: isneginf(Tensor self) -> Tensor
    doc: Whether self is negative infinity.
    variants: *pure_forms
    formula: self == -inf if floating else self != self

  - op: signbit(Tensor self) -> Tensor
    doc: Whether the sign bit is set.
    variants: *pure_forms
    formula: signbit(self) if floating else self < 0

  - op: isclose(Tensor self, Tensor other, float rtol=1e-05, float atol=1e-08, bool equal_nan=False) -> Tensor
    doc: Whether |self - other| <= atol + rtol * |other|.
    variants: *tests
    promote: int_to_float
    dtype_from: [self, other]
    require:
      dtype(self) == dtype(other): the dtypes must match, but are {dtype(self)} and {dtype(other)}
      rtol >= 0 and atol >= 0: rtol and atol must not be negative, but are {rtol} and {atol}
    formula: |
      gap = abs(self - other)
      close = self == other or (gap < inf and gap <= atol + rtol * abs(other))
      close or (self != self and other != other) if equal_nan else close

  - op: where(MaskTensor condition, Operand self, Operand other) -> Tensor
    doc: self where the condition holds, and other elsewhere.
    variants: *pure_forms
    formula: where(condition, self, other)

  - op: masked_fill(Tensor self, MaskTensor mask, Operand value) -> Tensor
    doc: value where the mask holds, and self elsewhere.
    variants: *all_forms
    dtype_from: [self]
    contiguous_result: true
    require:
      scalar(value): value must be a number or a 0-dim tensor, not size {shape(value)}
    formula: where(mask, value, self)
