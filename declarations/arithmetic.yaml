namespace: tensel
doc: Element-wise arithmetic, rounding and clamping.
operators:
  - op: add(Operand self, Operand other, *, Scalar alpha=1) -> Tensor
    doc: self + alpha * other.
    variants: &all_forms [function, method, inplace, out]
    dtype_from: [self, other]
    wraps_numbers: true
    require: &alpha_fits
      floating or not is_float(alpha): alpha must be an integer for {dtype(self)} tensors, not {alpha}
      boolean or not is_bool(alpha): a bool alpha needs bool tensors
    formula: self + other if alpha == 1 else fma(alpha, other, self)

  - &sub
    op: sub(Operand self, Operand other, *, Scalar alpha=1) -> Tensor
    doc: self - alpha * other.
    variants: *all_forms
    <<: &subtraction
      dtypes: numeric
      dtype_from: [self, other]
      wraps_numbers: true
      require:
        <<: *alpha_fits
        not is_bool(self) and not is_bool(other): bools cannot be subtracted; use ^ or logical_xor
    formula: self - other if alpha == 1 else fma(-alpha, other, self)

  - <<: *sub
    op: subtract(Operand self, Operand other, *, Scalar alpha=1) -> Tensor
    doc: Another name for sub.

  - op: rsub(Tensor self, Operand other, *, Scalar alpha=1) -> Tensor
    doc: other - alpha * self.
    <<: *subtraction
    formula: sub(other, self, alpha=alpha)

  - &mul
    op: mul(Operand self, Operand other) -> Tensor
    doc: self * other.
    variants: *all_forms
    wraps_numbers: true
    formula: self * other

  - <<: *mul
    op: multiply(Operand self, Operand other) -> Tensor
    doc: Another name for mul.

  - &div
    op: div(Operand self, Operand other) -> Tensor
    doc: True division.
    <<: &true_division
      variants: *all_forms
      promote: int_to_float
      wraps_numbers: true
      formula: self / other

  - <<: *div
    op: divide(Operand self, Operand other) -> Tensor
    doc: Another name for div.

  - op: true_divide(Operand self, Operand other) -> Tensor
    doc: Another name for div.
    <<: *true_division

  - &rounded_div
    op: div(Tensor self, Tensor other, *, str? rounding_mode) -> Tensor
    doc: Division rounded by "floor" or "trunc", or true division for None.
    variants: *all_forms
    composite: div

  - <<: *rounded_div
    op: divide(Tensor self, Tensor other, *, str? rounding_mode) -> Tensor
    doc: Another name for div.

  - &rounded_div_by_number
    op: div(Tensor self, Scalar other, *, str? rounding_mode) -> Tensor
    doc: Division by a number, rounded by "floor" or "trunc".
    variants: *all_forms
    composite: div

  - <<: *rounded_div_by_number
    op: divide(Tensor self, Scalar other, *, str? rounding_mode) -> Tensor
    doc: Another name for div.

  - op: div(Scalar self, Tensor other, *, str? rounding_mode) -> Tensor
    doc: Division of a number, rounded by "floor" or "trunc".
    composite: div

  - op: floor_divide(Operand self, Operand other) -> Tensor
    doc: The quotient rounded down.
    variants: *all_forms
    <<: &integer_division
      dtypes: numeric
      wraps_numbers: true
      require:
        floating or numel(self) == 0 or nonzero(other): "ZeroDivisionError: integer division by zero"
    formula: self // other

  - op: trunc_divide(Operand self, Operand other) -> Tensor
    internal: true
    <<: *integer_division
    formula: trunc_div(self, other)

  - op: remainder(Operand self, Operand other) -> Tensor
    doc: The remainder with the sign of other, as Python's %.
    variants: *all_forms
    <<: *integer_division
    formula: self % other

  - op: fmod(Tensor self, Operand other) -> Tensor
    doc: The remainder with the sign of self, as C's fmod.
    variants: *all_forms
    <<: *integer_division
    formula: fmod(self, other)

  - &neg
    op: neg(Tensor self) -> Tensor
    doc: -self.
    variants: *all_forms
    dtypes: numeric
    formula: -self

  - <<: *neg
    op: negative(Tensor self) -> Tensor
    doc: Another name for neg.

  - &abs
    op: abs(Tensor self) -> Tensor
    doc: The magnitude.
    variants: *all_forms
    dtypes: numeric
    formula: abs(self)

  - <<: *abs
    op: absolute(Tensor self) -> Tensor
    doc: Another name for abs.

  - op: sign(Tensor self) -> Tensor
    doc: -1, 0 or 1; 0 for NaN.
    variants: *all_forms
    formula: (self > 0) - (self < 0)

  - op: reciprocal(Tensor self) -> Tensor
    doc: 1 / self.
    variants: *all_forms
    promote: int_to_float
    formula: 1 / self

  - op: square(Tensor self) -> Tensor
    doc: self * self. Bools give int64.
    variants: *all_forms
    promote: bool_to_long
    dtypes: numeric
    formula: self * self

  - op: floor(Tensor self) -> Tensor
    doc: Rounds down.
    variants: *all_forms
    dtypes: numeric
    formula: floor(self) if floating else self

  - op: ceil(Tensor self) -> Tensor
    doc: Rounds up.
    variants: *all_forms
    dtypes: numeric
    formula: ceil(self) if floating else self

  - op: trunc(Tensor self) -> Tensor
    doc: Rounds toward zero.
    variants: *all_forms
    dtypes: numeric
    formula: trunc(self) if floating else self

  - op: round(Tensor self) -> Tensor
    doc: Rounds to the nearest integer, and ties to the even one.
    variants: *all_forms
    dtypes: numeric
    formula: round(self) if floating else self

  - op: round(Tensor self, *, int decimals) -> Tensor
    doc: Rounds to a number of decimal places, which may be negative.
    variants: *all_forms
    composite: round

  - op: round_scaled(Tensor self, float scale, bool fractional) -> Tensor
    internal: true
    dtypes: floating
    dtype_from: [self]
    wraps_numbers: true
    formula: |
      scaled = self * scale
      places = where(abs(scaled) < inf, round(scaled) / scale, self)
      places if fractional else where(scale < inf, round(self / scale) * scale, self * 0)

  - op: frac(Tensor self) -> Tensor
    doc: The fractional part, with the sign of self.
    variants: *all_forms
    dtypes: floating
    formula: self - trunc(self)

  - op: maximum(Tensor self, Tensor other) -> Tensor
    doc: The larger of each pair; NaN if either is.
    <<: &maximum
      variants: &pure_forms [function, method, out]
      wraps_numbers: true  # So that clamp_min shares the loop.
      formula: maximum(self, other)

  - op: max(Tensor self, Tensor other) -> Tensor
    doc: Another name for maximum.
    <<: *maximum

  - op: minimum(Tensor self, Tensor other) -> Tensor
    doc: The smaller of each pair; NaN if either is.
    <<: &minimum
      variants: *pure_forms
      wraps_numbers: true
      formula: minimum(self, other)

  - op: min(Tensor self, Tensor other) -> Tensor
    doc: Another name for minimum.
    <<: *minimum

  - op: fmax(Tensor self, Tensor other) -> Tensor
    doc: The larger of each pair, ignoring NaN.
    variants: *pure_forms
    formula: where(self >= other or other != other, self, other) if floating else maximum(self, other)

  - op: fmin(Tensor self, Tensor other) -> Tensor
    doc: The smaller of each pair, ignoring NaN.
    variants: *pure_forms
    formula: where(self <= other or other != other, self, other) if floating else minimum(self, other)

  - op: clamp(Tensor self, Operand? min=None, Operand? max=None) -> Tensor
    doc: Limits to [min, max]; max wins if they cross. NaN stays NaN. An integer's bounds may lie beyond its range.
    <<: &clamp
      variants: *all_forms
      wraps_numbers: true
      require:
        min is not None or max is not None: at least one of min and max must be given
        not boolean or min is None or max is None: a bool tensor cannot be clamped on both sides
        fits(min) or (integer and min < 0): min {min} is outside the result's dtype
        fits(max) or (integer and max > 0): max {max} is outside the result's dtype
      formula: |
        raised = self if min is None else maximum(self, min)
        raised if max is None else minimum(raised, max)

  - op: clip(Tensor self, Operand? min=None, Operand? max=None) -> Tensor
    doc: Another name for clamp.
    <<: *clamp

  - op: clamp_min(Tensor self, Operand min) -> Tensor
    doc: Raises to at least min.
    variants: *all_forms
    wraps_numbers: true
    require:
      fits(min) or (integer and min < 0): min {min} is outside the result's dtype
    formula: maximum(self, min)

  - op: clamp_max(Tensor self, Operand max) -> Tensor
    doc: Lowers to at most max.
    variants: *all_forms
    wraps_numbers: true
    require:
      fits(max) or (integer and max > 0): max {max} is outside the result's dtype
    formula: minimum(self, max)

  - op: lerp(Tensor self, Tensor end, Operand weight) -> Tensor
    doc: self + weight * (end - self), exact at both ends.
    variants: *all_forms
    dtypes: floating
    require:
      dtype(self) == dtype(end) and is_float(self): >
        self and end must have one floating dtype, but are {dtype(self)} and {dtype(end)}
    formula: |
      near_start = abs(weight) < 0.5
      fma(where(near_start, weight, weight - 1), end - self, where(near_start, self, end))

  - op: addcmul(Tensor self, Tensor tensor1, Tensor tensor2, *, Scalar value=1) -> Tensor
    doc: self + value * tensor1 * tensor2.
    variants: *all_forms
    dtypes: numeric
    dtype_from: [self, tensor1, tensor2]
    formula: self + value * tensor1 * tensor2

  - op: addcdiv(Tensor self, Tensor tensor1, Tensor tensor2, *, Scalar value=1) -> Tensor
    doc: self + value * tensor1 / tensor2.
    variants: *all_forms
    dtypes: floating
    dtype_from: [self, tensor1, tensor2]
    require:
      is_float(tensor1) or is_float(tensor2): tensor1 or tensor2 must be floating
    formula: self + value * tensor1 / tensor2
