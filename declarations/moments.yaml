namespace: tensel
doc: Variances and norms.
operators:
  - op: var(Tensor self, StrictBool unbiased) -> Tensor
    doc: The variance of all elements.
    <<: &var
      variants: &forms [function, method, out]
      dtypes: floating
      composite: var

  - op: var(Tensor self, DimList? dim, bool unbiased, bool keepdim=False) -> Tensor
    doc: The variances over dimensions.
    <<: *var

  - op: var(Tensor self, DimList? dim=None, *, Scalar? correction=None, bool keepdim=False) -> Tensor
    doc: The squared deviations summed and divided by count - correction, which is 1 by default.
    <<: *var

  - op: std(Tensor self, StrictBool unbiased) -> Tensor
    doc: The standard deviation of all elements.
    <<: &std
      variants: *forms
      dtypes: floating
      composite: standard_deviation

  - op: std(Tensor self, DimList? dim, bool unbiased, bool keepdim=False) -> Tensor
    doc: The standard deviations over dimensions.
    <<: *std

  - op: std(Tensor self, DimList? dim=None, *, Scalar? correction=None, bool keepdim=False) -> Tensor
    doc: The square root of var.
    <<: *std

  - op: var_mean(Tensor self, StrictBool unbiased) -> (Tensor var, Tensor mean)
    doc: The variance and the mean of all elements.
    <<: &var_mean {variants: [function], dtypes: floating, composite: var_mean}

  - op: var_mean(Tensor self, DimList? dim, bool unbiased, bool keepdim=False) -> (Tensor var, Tensor mean)
    doc: The variances and the means over dimensions.
    <<: *var_mean

  - op: var_mean(Tensor self, DimList? dim=None, *, Scalar? correction=None, bool keepdim=False) -> (Tensor var, Tensor mean)
    doc: What var and mean give.
    <<: *var_mean

  - op: std_mean(Tensor self, StrictBool unbiased) -> (Tensor std, Tensor mean)
    doc: The standard deviation and the mean of all elements.
    <<: &std_mean {variants: [function], dtypes: floating, composite: std_mean}

  - op: std_mean(Tensor self, DimList? dim, bool unbiased, bool keepdim=False) -> (Tensor std, Tensor mean)
    doc: The standard deviations and the means over dimensions.
    <<: *std_mean

  - op: std_mean(Tensor self, DimList? dim=None, *, Scalar? correction=None, bool keepdim=False) -> (Tensor std, Tensor mean)
    doc: What std and mean give.
    <<: *std_mean

  - op: variance_about(Tensor self, Tensor mean, DimList dim, bool keepdim, float correction) -> Tensor
    internal: true
    dtypes: floating
    formula: (self - mean) ** 2
    reduce: {identity: 0, combine: a + b, finish: "a / maximum(count - correction, 0)"}

  # The sums of d and of d * d in double, where d is an element less the first that is reduced with
  # it. Size [2, parts, ...]: the parts are yet to be added up. self has elements. On the CPU it
  # is contiguous float32, and the dimensions are adjacent.
  - op: shifted_sums(Tensor self, DimList dim, bool keepdim) -> Tensor
    internal: true
    shape: kernel
    kernel: [cpu, cuda]

  - op: variance_from_sums(Tensor sum, Tensor squares, float count, float divisor) -> Tensor
    internal: true
    dtypes: floating
    formula: maximum(squares - sum * sum / count, 0) / divisor

  - op: norm(Tensor self, Scalar p=2) -> Tensor
    doc: The p-norm of all elements.
    variants: *forms
    composite: norm

  - op: norm(Tensor self, Scalar? p, *, ScalarType dtype) -> Tensor
    doc: The p-norm of all elements, computed in dtype.
    variants: *forms
    composite: norm

  - op: norm(Tensor self, Scalar? p, DimList? dim, bool keepdim=False, *, ScalarType? dtype=None) -> Tensor
    doc: The p-norms over dimensions. p is 2 by default; 0 counts nonzero elements.
    variants: *forms
    composite: norm

  - op: norm_0(Tensor self, DimList dim, bool keepdim, ScalarType? dtype) -> Tensor
    <<: &norm {internal: true, dtypes: floating}
    formula: where(self != 0, 1, 0)
    reduce: &sum {identity: 0, combine: a + b}

  - op: norm_1(Tensor self, DimList dim, bool keepdim, ScalarType? dtype) -> Tensor
    <<: *norm
    formula: abs(self)
    reduce: *sum

  - op: norm_2(Tensor self, DimList dim, bool keepdim, ScalarType? dtype) -> Tensor
    <<: *norm
    formula: self * self
    reduce: {<<: *sum, finish: sqrt(a)}

  - op: norm_max(Tensor self, DimList dim, bool keepdim, ScalarType? dtype) -> Tensor
    <<: *norm
    formula: abs(self)
    reduce: {identity: 0, combine: "maximum(a, b)", needs_elements: true}

  - op: norm_min(Tensor self, DimList dim, bool keepdim, ScalarType? dtype) -> Tensor
    <<: *norm
    formula: abs(self)
    reduce: {identity: highest, combine: "minimum(a, b)", needs_elements: true}

  - op: norm_p(Tensor self, float p, DimList dim, bool keepdim, ScalarType? dtype) -> Tensor
    <<: *norm
    formula: abs(self) ** p
    reduce: {<<: *sum, finish: a ** (1 / p)}
