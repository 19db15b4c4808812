namespace: tensel
doc: Sums, extremes, norms and tests over dimensions.
operators:
  - op: sum(Tensor self, *, ScalarType? dtype=None) -> Tensor
    doc: The sum of all elements, added pairwise. Integers give int64.
    <<: &sum
      variants: &forms [function, method, out]
      promote: int_to_long
      reduce: {identity: 0, combine: a + b}

  - op: sum(Tensor self, DimList? dim, bool keepdim=False, *, ScalarType? dtype=None) -> Tensor
    doc: The sums over dimensions.
    <<: *sum

  - op: prod(Tensor self, *, ScalarType? dtype=None) -> Tensor
    doc: The product of all elements. Integers give int64.
    <<: &prod
      variants: *forms
      promote: int_to_long
      reduce: {identity: 1, combine: a * b}

  - op: prod(Tensor self, Dim dim, bool keepdim=False, *, ScalarType? dtype=None) -> Tensor
    doc: The products along a dimension.
    <<: *prod

  - op: mean(Tensor self, *, ScalarType? dtype=None) -> Tensor
    doc: The mean of all elements; NaN if there are none.
    <<: &mean
      variants: *forms
      dtypes: floating
      reduce: {identity: 0, combine: a + b, finish: a / count}

  - op: mean(Tensor self, DimList? dim, bool keepdim=False, *, ScalarType? dtype=None) -> Tensor
    doc: The means over dimensions.
    <<: *mean

  - op: amax(Tensor self, DimList? dim=None, bool keepdim=False) -> Tensor
    doc: The largest values over dimensions; NaN if any is.
    variants: *forms
    reduce: &largest {identity: lowest, combine: "maximum(a, b)", needs_elements: true}

  - op: amin(Tensor self, DimList? dim=None, bool keepdim=False) -> Tensor
    doc: The smallest values over dimensions; NaN if any is.
    variants: *forms
    reduce: &smallest {identity: highest, combine: "minimum(a, b)", needs_elements: true}

  - op: max(Tensor self) -> Tensor
    doc: The largest element.
    variants: *forms
    reduce: *largest

  - op: min(Tensor self) -> Tensor
    doc: The smallest element.
    variants: *forms
    reduce: *smallest

  - op: all(Tensor self) -> Tensor
    doc: Whether every element is nonzero. The result is bool, or uint8 for uint8.
    variants: *forms
    composite: all

  - op: all(Tensor self, DimList dim, bool keepdim=False) -> Tensor
    doc: Whether every element over the dimensions is nonzero.
    variants: *forms
    composite: all

  - op: any(Tensor self) -> Tensor
    doc: Whether some element is nonzero. The result is bool, or uint8 for uint8.
    variants: *forms
    composite: any

  - op: any(Tensor self, DimList dim, bool keepdim=False) -> Tensor
    doc: Whether some element over the dimensions is nonzero.
    variants: *forms
    composite: any

  # Converting to bool is what tests for zero.
  - op: all_nonzero(Tensor self, DimList dim, bool keepdim, ScalarType? dtype) -> Tensor
    internal: true
    reduce: {identity: 1, combine: "minimum(a, b)", dtype: bool}

  - op: any_nonzero(Tensor self, DimList dim, bool keepdim, ScalarType? dtype) -> Tensor
    internal: true
    reduce: {identity: 0, combine: "maximum(a, b)", dtype: bool}

  - op: all_equal(Tensor self, Tensor other) -> Tensor
    internal: true
    formula: self == other
    reduce: {identity: 1, combine: "minimum(a, b)", dtype: bool}

  - op: all_close(Tensor self, Tensor other, float rtol, float atol, bool equal_nan) -> Tensor
    internal: true
    promote: int_to_float
    dtype_from: [self, other]
    formula: isclose(self, other, rtol, atol) or (equal_nan and self != self and other != other)
    reduce: {identity: 1, combine: "minimum(a, b)", dtype: bool}

  - op: equal(Tensor self, Tensor other) -> bool
    doc: Whether the sizes and all elements are equal.
    variants: [function, method]
    composite: equal

  - op: allclose(Tensor self, Tensor other, float rtol=1e-05, float atol=1e-08, bool equal_nan=False) -> bool
    doc: Whether isclose holds everywhere.
    variants: [function, method]
    require:
      dtype(self) == dtype(other): the dtypes must match, but are {dtype(self)} and {dtype(other)}
      rtol >= 0 and atol >= 0: rtol and atol must not be negative, but are {rtol} and {atol}
    composite: allclose
