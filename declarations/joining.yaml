namespace: tensel
doc: One tensor from several.
operators:
  - op: cat(TensorList tensors, int dim=0) -> Tensor
    doc: Joins tensors along a dimension, in their common dtype. Those of size [0] are skipped.
    composite: cat

  - op: concat(TensorList tensors, int dim=0) -> Tensor
    doc: The same as cat.
    composite: cat

  - op: concatenate(TensorList tensors, int dim=0) -> Tensor
    doc: The same as cat.
    composite: cat

  - op: stack(TensorList tensors, NewDim dim=0) -> Tensor
    doc: Joins tensors of one size along a new dimension.
    composite: stack

  # Self and each tensor are dense, of one dtype, and seen as `rows` rows of memory. Each row of
  # self becomes the tensors' rows, end to end.
  - op: join_rows_(Tensor! self, TensorList tensors, int rows) -> Tensor!
    internal: true
    shape: self
    kernel: [cpu]
