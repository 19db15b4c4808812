namespace: tensel
doc: The signs, exponents, neighbours and special values of floating-point numbers.
operators:
  - op: copysign(Tensor self, Operand other) -> Tensor
    doc: The magnitude of self with the sign of other.
    variants: &all_forms [function, method, inplace, out]
    promote: int_to_float
    wraps_numbers: true
    formula: copysign(self, other)

  - op: ldexp(Tensor self, Tensor other) -> Tensor
    doc: self times 2 to the power of other.
    variants: *all_forms
    promote: int_to_float
    formula: self * exp2(other) if is_float(other) else ldexp(self, other)

  - op: frexp(Tensor self) -> (Tensor mantissa, Tensor exponent)
    doc: A mantissa of magnitude in [0.5, 1) and an int32 exponent, from which ldexp gives self.
    variants: [function, method, out]
    composite: frexp

  - op: exponents(Tensor self) -> Tensor
    internal: true
    dtypes: floating
    formula: frexp_exponent(self)

  - op: mantissas(Tensor self) -> Tensor
    internal: true
    variants: [function, out]
    dtypes: floating
    formula: frexp_mantissa(self)

  - op: nextafter(Tensor self, Tensor other) -> Tensor
    doc: The neighbour of self in the direction of other.
    variants: *all_forms
    promote: common
    dtypes: floating
    composite: nextafter

  - op: next_wide_float(Tensor self, Tensor other) -> Tensor
    internal: true
    dtypes: wide_floating
    formula: nextafter(self, other)

  # A formula would take a float32 step and round it away, so this one steps the bits, as int16.
  - op: next_float16_bits(Tensor self, Tensor other, int infinity) -> Tensor
    internal: true
    dtypes: integer
    formula: |
      magnitude = self & 32767
      other_magnitude = other & 32767
      inward = (self ^ other) < 0 or other_magnitude < magnitude
      stepped = where(magnitude == 0, other - other_magnitude + 1, self + where(inward, -1, 1))
      arrived = self == other or (magnitude | other_magnitude) == 0
      where(maximum(magnitude, other_magnitude) > infinity, 32767, where(arrived, other, stepped))

  - op: nan_to_num(Tensor self, float? nan=None, float? posinf=None, float? neginf=None) -> Tensor
    doc: Replaces NaN, by default with 0, and infinities, by default with the dtype's extremes.
    variants: [function, method, out]
    composite: nan_to_num

  - op: nan_to_num_(Tensor! self, float? nan=None, float? posinf=None, float? neginf=None) -> Tensor!
    doc: nan_to_num in place, with no temporary.
    composite: nan_to_num_

  - op: replace_nonfinite(Tensor self, float undefined, float posinf, float neginf) -> Tensor
    internal: true
    variants: [function, inplace]
    dtypes: floating
    dtype_from: [self]
    wraps_numbers: true
    formula: |
      bounded = where(self == inf, posinf, where(self == -inf, neginf, self))
      where(self != self, undefined, bounded)
