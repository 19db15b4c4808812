namespace: tensel
doc: Reading the elements that indices or masks pick.
operators:
  - op: index(Tensor self, OptionalTensorList indices) -> Tensor
    doc: >-
      NumPy's advanced indexing, with an index tensor, a mask or None for each leading dimension.
      Negative indices count from the end.
    variants: &forms [function, method, out]
    out: exact
    composite: index

  - op: index_select(Tensor self, Dim dim, IndexTensor index) -> Tensor
    doc: The slices along a dimension that a vector of indices picks.
    variants: *forms
    scalar_check: scalar(self)
    out: exact
    composite: index_select

  - op: embedding(Tensor weight, IndexTensor indices, int padding_idx=-1, bool scale_grad_by_freq=False, bool sparse=False) -> Tensor
    doc: The row of weight for each index. The other arguments concern gradients, and are ignored.
    require:
      rank(weight) == 2: weight must be a matrix, not size {shape(weight)}
    composite: embedding

  - op: take(Tensor self, IndexTensor index) -> Tensor
    doc: The elements at positions that count through self in row-major order.
    variants: *forms
    out: exact
    composite: take

  - op: gather(Tensor self, Dim dim, IndexTensor index, *, bool sparse_grad=False) -> Tensor
    doc: For each position of index, the element of self there, but at the index along dim.
    variants: *forms
    scalar_check: scalar(index)
    out: exact
    composite: gather

  - op: take_along_dim(Tensor self, IndexTensor indices, Dim? dim=None) -> Tensor
    doc: Gathers after broadcasting the other dimensions, or from the flattened self without dim.
    variants: *forms
    out: exact
    composite: take_along_dim

  - op: masked_select(Tensor self, MaskTensor mask) -> Tensor
    doc: A vector of the elements where mask is true, after broadcasting the two.
    variants: *forms
    out: exact
    composite: masked_select

  - op: nonzero(Tensor self) -> Tensor
    doc: The coordinates of each nonzero element, one row each, in row-major order.
    variants: *forms
    out: exact
    composite: nonzero

  - op: argwhere(Tensor self) -> Tensor
    doc: The same as nonzero.
    variants: [function, method]
    composite: nonzero

  - op: where(Tensor condition) -> Tensor[]
    doc: The coordinates of the nonzero elements, as one vector per dimension.
    variants: [function]
    composite: where

  - op: repeat_interleave(Tensor repeats, *, int? output_size=None) -> Tensor
    doc: Each position i, repeats[i] times over.
    variants: [function]
    composite: repeat_interleave

  - op: repeat_interleave(Tensor self, IndexTensor repeats, Dim? dim=None, *, int? output_size=None) -> Tensor
    doc: Repeats each slice along a dimension by its own count. Without dim, self is flattened.
    variants: [function, method]
    composite: repeat_interleave

  - op: repeat_interleave(Tensor self, int repeats, Dim? dim=None, *, int? output_size=None) -> Tensor
    doc: Repeats every slice along a dimension equally. Without dim, self is flattened.
    variants: [function, method]
    composite: repeat_interleave

  # Indexes the rising dims of self with int64 tensors, as IndexPlan describes. A subscript takes
  # negative indices, and its result follows the layout of the inputs.
  - op: gather_slices(Tensor self, IntList dims, TensorList indices, bool subscript) -> Tensor
    internal: true
    kernel: [cpu, cuda]

  # gather, with negative indices if it wraps.
  - op: gather_elements(Tensor self, int dim, IndexTensor index, bool wraps) -> Tensor
    internal: true
    kernel: [cpu, cuda]

  # The elements of self where a mask of the same size is true.
  - op: compress(Tensor self, MaskTensor mask) -> Tensor
    internal: true
    contiguous: [self, mask]
    shape: kernel
    kernel: [cpu, cuda]

  # The inverse: those elements of self, which is contiguous, become the first of source. Source has
  # its dtype, and neither it nor the mask shares its memory.
  - op: decompress_(Tensor! self, MaskTensor mask, Tensor source) -> Tensor!
    internal: true
    contiguous: [mask, source]
    shape: self
    kernel: [cpu]

  # The coordinates of the true elements: size [count, rank], with each column contiguous.
  - op: true_coordinates(MaskTensor mask) -> Tensor
    internal: true
    contiguous: [mask]
    shape: kernel
    kernel: [cpu, cuda]

  # Each position of a vector, as often as it says. Refuses negative counts and overflow.
  - op: repeated_positions(IndexTensor repeats) -> Tensor
    internal: true
    contiguous: [repeats]
    shape: kernel
    kernel: [cpu, cuda]
