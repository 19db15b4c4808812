namespace: tensel
doc: One tensor from several.
operators:
  - op: cat(TensorList tensors, int dim=0) -> Tensor
    doc: Joins tensors along a dimension, in their common dtype. Those of size [0] are skipped.
    out: hint
    composite: cat

  - op: concat(TensorList tensors, int dim=0) -> Tensor
    doc: The same as cat.
    out: hint
    composite: cat

  - op: concatenate(TensorList tensors, int dim=0) -> Tensor
    doc: The same as cat.
    out: hint
    composite: cat

  - op: stack(TensorList tensors, NewDim dim=0) -> Tensor
    doc: Joins tensors of one size along a new dimension.
    out: hint
    composite: stack

  - op: hstack(TensorList tensors) -> Tensor
    doc: Joins along the second dimension, or vectors end to end.
    require: &not_empty
      not empty(tensors): expected at least one tensor
    composite: hstack

  - op: vstack(TensorList tensors) -> Tensor
    doc: Joins along the first dimension, with vectors as rows.
    require: *not_empty
    composite: vstack

  - op: dstack(TensorList tensors) -> Tensor
    doc: Joins along the third dimension, which each tensor is given if it lacks one.
    require: *not_empty
    composite: dstack

  - op: column_stack(TensorList tensors) -> Tensor
    doc: Joins along the second dimension, with vectors as columns.
    require: *not_empty
    composite: column_stack

  - op: cartesian_prod(TensorList tensors) -> Tensor
    doc: A row for each way to pick one element from every vector. One vector is returned as it is.
    variants: [function]
    require: *not_empty
    composite: cartesian_prod

  - op: block_diag(TensorList tensors) -> Tensor
    doc: A matrix with the tensors along its diagonal and zeros elsewhere. Vectors count as rows.
    variants: [function]
    composite: block_diag

  # Self and each tensor have one dtype, and are seen as `rows` packed rows of memory. Each row of
  # self becomes the tensors' rows, end to end. A tensor's rows start row_strides[k] elements apart,
  # or follow each other, as those of self do, if that list is empty.
  - op: join_rows_(Tensor! self, TensorList tensors, int rows, IntList row_strides=[]) -> Tensor!
    internal: true
    shape: self
    kernel: [cpu, cuda]
