namespace: tensel
doc: Distinct elements and membership. NaN equals nothing, not even itself.
cpu_only: [_unique2, unique_dim, unique_consecutive, isin]
operators:
  - op: _unique2(Tensor self, bool sorted=True, bool return_inverse=False, bool return_counts=False) -> (Tensor output, Tensor inverse, Tensor counts)
    doc: >
      The distinct elements, always in order; each element's index among them; and how often each
      occurs. A result that is not asked for is empty.
    variants: [function]
    composite: unique

  - op: unique_dim(Tensor self, Dim dim, bool sorted=True, bool return_inverse=False, bool return_counts=False) -> (Tensor output, Tensor inverse, Tensor counts)
    doc: The distinct slices along a dimension in lexicographic order, always with inverse and counts.
    variants: [function]
    composite: unique_dim

  - op: unique_consecutive(Tensor self, bool return_inverse=False, bool return_counts=False, Dim? dim=None) -> (Tensor output, Tensor inverse, Tensor counts)
    doc: The first of each run of equal elements, or of equal slices along a dimension.
    variants: [function]
    composite: unique_consecutive

  - op: isin(Tensor elements, Tensor test_elements, *, bool assume_unique=False, bool invert=False) -> Tensor
    doc: Whether each element is among test_elements.
    composite: isin

  - op: isin(Tensor elements, Scalar test_element, *, bool assume_unique=False, bool invert=False) -> Tensor
    doc: Whether each element is test_element.
    composite: isin

  - op: isin(Scalar element, Tensor test_elements, *, bool assume_unique=False, bool invert=False) -> Tensor
    doc: Whether a number is among test_elements.
    composite: isin

  - op: mode(Tensor self, Dim dim=-1, bool keepdim=False) -> (Tensor values, Tensor indices)
    doc: The most frequent elements along a dimension, the smallest of ties, and their last indices.
    variants: [function, method, out]
    kernel: [cpu]
    scalar_check: scalar(self)

  # The indices that put the rows of a matrix in lexicographic order.
  - op: order_rows(Tensor self) -> Tensor
    internal: true
    contiguous: [self]
    kernel: [cpu]
