namespace: tensel
doc: Counts of the elements that fall in each bin.
cpu_only: [bincount, histc]
operators:
  - op: bincount(Tensor self, Tensor? weights=None, int minlength=0) -> Tensor
    doc: How often each of 0, 1, 2 and so on occurs in a vector, or the sum of its weights.
    variants: [function, method]
    dtypes: integer
    require:
      rank(self) == 1: self must be a vector, but has size {shape(self)}
      minlength >= 0: minlength must not be negative, but is {minlength}
    composite: bincount

  - op: histc(Tensor self, int bins=100, Scalar min=0, Scalar max=0) -> Tensor
    doc: The counts in equal bins from min to max, or if those are equal, over the elements' range.
    variants: [function, method, out]
    dtypes: floating
    require:
      bins > 0: bins must be positive, but is {bins}
    composite: histc

  # Refuses an element outside [0, bins).
  - op: count_indices(Tensor self, Tensor? weights, int bins) -> Tensor
    internal: true
    kernel: [cpu]

  # Skips an element outside [low, high].
  - op: count_in_bins(Tensor self, int bins, float low, float high) -> Tensor
    internal: true
    kernel: [cpu]
