namespace: tensel
doc: Binary search.
operators:
  - op: searchsorted(Tensor sorted_sequence, Tensor self, *, bool out_int32=False, bool right=False, str? side=None, Tensor? sorter=None) -> Tensor
    doc: >
      Where each element of self would go in the matching row of sorted_sequence: before its equals,
      or after them for right. sorter holds the indices that sort the rows, if they are not sorted.
    composite: searchsorted

  - op: searchsorted(Tensor sorted_sequence, Scalar self, *, bool out_int32=False, bool right=False, str? side=None, Tensor? sorter=None) -> Tensor
    doc: Where a number would go in a sorted vector.
    composite: searchsorted

  - op: bucketize(Tensor self, Tensor boundaries, *, bool out_int32=False, bool right=False) -> Tensor
    doc: For each element, how many of the rising boundaries are below it, or for right not above it.
    composite: bucketize

  - op: bucketize(Scalar self, Tensor boundaries, *, bool out_int32=False, bool right=False) -> Tensor
    doc: The same for a number.
    composite: bucketize

  # Both have one dtype of 32 or 64 bits. NaN goes at the end.
  - op: insertion_points(Tensor sequence, Tensor self, bool right, ScalarType index_type) -> Tensor
    internal: true
    contiguous: [sequence, self]
    kernel: [cpu, cuda]
