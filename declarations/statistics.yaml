namespace: tensel
doc: Summaries of the elements over dimensions.
operators:
  - op: aminmax(Tensor self, *, Dim? dim=None, bool keepdim=False) -> (Tensor min, Tensor max)
    doc: The smallest and the largest values along a dimension, or of all elements.
    variants: &forms [function, method, out]
    require:
      dim is not None or numel(self) > 0: self has no elements, as its size is {shape(self)}
    composite: aminmax

  # Reads memory once. self is dense and not empty, and its dtype has 32 or 64 bits.
  - op: dense_range(Tensor self) -> (Tensor min, Tensor max)
    internal: true
    kernel: [cpu]

  - op: logsumexp(Tensor self, DimList? dim, bool keepdim=False) -> Tensor
    doc: The logarithms of the sums of exp(self) over dimensions, without overflow.
    variants: *forms
    composite: logsumexp

  - op: log_of_shifted_sum(Tensor self, Tensor shift, DimList dim, bool keepdim) -> Tensor
    internal: true
    dtypes: floating
    formula: exp(self - shift)
    reduce: {identity: 0, combine: a + b, finish: log(a)}

  - op: count_nonzero(Tensor self, DimList? dim=None) -> Tensor
    doc: How many elements over the dimensions are not zero.
    variants: *forms
    formula: self != 0
    reduce: &sum {identity: 0, combine: a + b}

  - op: nansum(Tensor self, DimList? dim=None, bool keepdim=False, *, ScalarType? dtype=None) -> Tensor
    doc: The sums of the elements that are not NaN.
    variants: *forms
    composite: nansum

  - op: nanmean(Tensor self, DimList? dim=None, bool keepdim=False, *, ScalarType? dtype=None) -> Tensor
    doc: The means of the elements that are not NaN.
    variants: *forms
    dtypes: floating
    composite: nanmean

  - op: sum_of_numbers(Tensor self, DimList dim, bool keepdim, ScalarType? dtype) -> Tensor
    <<: &floating {internal: true, dtypes: floating}
    formula: where(self == self, self, 0)
    reduce: *sum

  - op: count_numbers(Tensor self, DimList dim, bool keepdim) -> Tensor
    <<: *floating
    formula: self == self
    reduce: *sum

  - op: trace(Tensor self) -> Tensor
    doc: The sum of a matrix's diagonal.
    variants: *forms
    dtypes: numeric
    require:
      rank(self) == 2: self must be a matrix, but has size {shape(self)}
    composite: trace

  - op: dist(Tensor self, Tensor other, Scalar p=2) -> Tensor
    doc: The p-norm of self - other.
    variants: *forms
    composite: dist

  - op: euclidean_distance(Tensor self, Tensor other) -> Tensor
    <<: *floating
    formula: (self - other) ** 2
    reduce: {<<: *sum, finish: sqrt(a)}

  - op: linalg_vector_norm(Tensor self, Scalar ord=2, DimList? dim=None, bool keepdim=False, *, ScalarType? dtype=None) -> Tensor
    doc: The norms of order ord over dimensions. Order 0 counts nonzero elements.
    dtypes: floating
    composite: linalg_vector_norm
