namespace: tensel
doc: Quantiles. A vector of q gives the result a first dimension.
operators:
  - op: quantile(Tensor self, Tensor q, Dim? dim=None, bool keepdim=False, *, str interpolation="linear") -> Tensor
    doc: >
      The values below which the fractions q of the elements lie; NaN if any element is. Between two
      elements, interpolation is "linear", "lower", "higher", "midpoint" or "nearest".
    <<: &quantile {variants: &forms [function, method, out], dtypes: wide_floating, composite: quantile}

  - op: quantile(Tensor self, float q, Dim? dim=None, bool keepdim=False, *, str interpolation="linear") -> Tensor
    doc: The same for one fraction.
    <<: *quantile

  - op: nanquantile(Tensor self, Tensor q, Dim? dim=None, bool keepdim=False, *, str interpolation="linear") -> Tensor
    doc: The quantiles of the elements that are not NaN.
    <<: &nanquantile {variants: *forms, dtypes: wide_floating, composite: nanquantile}

  - op: nanquantile(Tensor self, float q, Dim? dim=None, bool keepdim=False, *, str interpolation="linear") -> Tensor
    doc: The same for one fraction.
    <<: *nanquantile
