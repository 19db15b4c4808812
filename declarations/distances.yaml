namespace: tensel
doc: Distances between vectors.
cpu_only: [cdist]
operators:
  - op: cdist(Tensor x1, Tensor x2, float p=2, int? compute_mode=None) -> Tensor
    doc: >-
      The p-norm of each row of x1 minus each row of x2; batches broadcast. It is accurate for near
      points in every compute_mode.
    variants: [function]
    dtypes: floating
    promote: same
    require:
      p >= 0: p must not be negative or NaN, but is {p}
    composite: cdist

  - op: row_distances(Tensor x1, Tensor x2, float p) -> Tensor
    internal: true
    dtypes: wide_floating
    kernel: [cpu]

  - op: pairwise_distance(Tensor x1, Tensor x2, float p=2, float eps=1e-06, bool keepdim=False) -> Tensor
    doc: The p-norm of x1 - x2 + eps over the last dimension.
    variants: [function]
    composite: pairwise_distance

  - op: euclidean_distance(Tensor x1, Tensor x2, float eps, DimList dim, bool keepdim) -> Tensor
    <<: &fused {internal: true, dtypes: floating, promote: int_to_float}
    formula: (x1 - x2 + eps) ** 2
    reduce: {identity: 0, combine: a + b, finish: sqrt(a)}

  - op: cosine_similarity(Tensor x1, Tensor x2, int dim=1, float eps=1e-08) -> Tensor
    doc: The dot products along a dimension, divided by both norms. A norm counts as at least eps.
    variants: [function]
    require:
      eps >= 0: eps must not be negative or NaN, but is {eps}
    composite: cosine_similarity

  - op: sum_of_products(Tensor x1, Tensor x2, DimList dim, bool keepdim, ScalarType? dtype) -> Tensor
    <<: *fused
    formula: x1 * x2
    reduce: {identity: 0, combine: a + b}

  - op: divide_by_norms(Tensor dots, Tensor squares1, Tensor squares2, float eps) -> Tensor
    <<: *fused
    formula: dots / maximum(sqrt(squares1), eps) / maximum(sqrt(squares2), eps)
