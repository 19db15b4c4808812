namespace: tensel
doc: >-
  Writing to the elements that indices or masks pick. Repeated indices are applied in row-major
  order, on any number of threads.
operators:
  - op: index_put_(Tensor! self, OptionalTensorList indices, Tensor values, bool accumulate=False) -> Tensor!
    doc: Writes or adds values, broadcast, to the elements that index would read.
    variants: &forms [function, method]
    composite: index_put_

  # The reverse of gather_slices. values broadcasts, and combine is a Combine.
  - op: scatter_slices_(Tensor! self, IntList dims, TensorList indices, Tensor values, int combine, bool wraps) -> Tensor!
    internal: true
    kernel: [cpu]

  # The reverse of gather. src is 0-dim or at least as large as index.
  - op: scatter_elements_(Tensor! self, int dim, IndexTensor index, Tensor src, int combine) -> Tensor!
    internal: true
    kernel: [cpu]
