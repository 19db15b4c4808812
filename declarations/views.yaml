namespace: tensel
doc: New sizes and strides over the same elements.
operators:
  - op: view(Tensor self, IntListSize size) -> Tensor
    doc: The elements in another shape, without copying. One size may be -1.
    variants: [method]
    infer_size: {size: self}
    view: view_geometry

  - op: view(Tensor self, ScalarType dtype) -> Tensor
    doc: The same bytes as another dtype. The last size changes with the element size.
    variants: [method]
    composite: view

  - op: view_as(Tensor self, Tensor other) -> Tensor
    doc: A view with the sizes of other.
    variants: [method]
    composite: view_as

  - op: reshape(Tensor self, IntListSize shape) -> Tensor
    doc: A view in another shape if the strides allow it, and otherwise a copy.
    variants: &forms [function, method]
    infer_size: {shape: self}
    composite: reshape

  - op: reshape_as(Tensor self, Tensor other) -> Tensor
    doc: Reshapes to the sizes of other.
    variants: [method]
    composite: reshape_as

  - op: flatten(Tensor self, Dim start_dim=0, Dim end_dim=-1) -> Tensor
    doc: Reshapes a range of dimensions into one.
    variants: *forms
    scalar_check: "False"
    composite: flatten

  - op: unflatten(Tensor self, Dim dim, IntListSize sizes) -> Tensor
    doc: Splits one dimension into several.
    variants: *forms
    infer_size: {sizes: "size(self, dim)"}
    require:
      not empty(sizes): sizes must not be empty
    view: unflatten_geometry

  - op: expand(Tensor self, IntList size, *, bool implicit=False) -> Tensor
    doc: Stretches dimensions of size 1, and prepends new ones, with stride 0. A -1 keeps a size.
    variants: [method]
    view: expand_geometry

  - op: expand_as(Tensor self, Tensor other) -> Tensor
    doc: Expands to the sizes of other.
    variants: [method]
    composite: expand_as

  - op: as_strided(Tensor self, IntListSize size, IntListStride stride, int? storage_offset=None) -> Tensor
    doc: Any geometry that lies inside the storage.
    variants: &with_in_place [function, method, inplace]
    view: strided_geometry

  - &transpose
    op: transpose(Tensor self, Dim dim0, Dim dim1) -> Tensor
    doc: Swaps two dimensions.
    variants: *with_in_place
    scalar_check: scalar(self)
    view: transpose_geometry

  - <<: *transpose
    op: swapdims(Tensor self, Dim dim0, Dim dim1) -> Tensor
    doc: Another name for transpose.

  - <<: *transpose
    op: swapaxes(Tensor self, Dim axis0, Dim axis1) -> Tensor
    doc: Another name for transpose.

  - op: t(Tensor self) -> Tensor
    doc: Transposes a matrix; a vector or scalar is unchanged.
    variants: *with_in_place
    require:
      rank(self) <= 2: expected at most 2 dimensions, not size {shape(self)}
    view: matrix_transpose_geometry

  - op: mT(Tensor self) -> Tensor
    doc: Swaps the last two dimensions.
    variants: [method]
    require:
      rank(self) != 1: expected a matrix or a batch of them, not size {shape(self)}
    view: matrix_transpose_geometry

  - op: permute(Tensor self, IntList dims) -> Tensor
    doc: Reorders the dimensions.
    variants: *forms
    require:
      length(dims) == rank(self): "{dims} does not list each of {rank(self)} dimensions"
    view: permute_geometry

  - op: squeeze(Tensor self) -> Tensor
    doc: Drops every dimension of size 1.
    variants: *with_in_place
    view: squeeze_geometry

  - op: squeeze(Tensor self, DimList dim) -> Tensor
    doc: Drops those of the given dimensions that have size 1.
    variants: *with_in_place
    view: squeeze_geometry

  - op: unsqueeze(Tensor self, NewDim dim) -> Tensor
    doc: Inserts a dimension of size 1.
    variants: *with_in_place
    view: unsqueeze_geometry

  - op: select(Tensor self, Dim dim, int index) -> Tensor
    doc: One position along a dimension, which is dropped.
    variants: *forms
    view: select_geometry

  - op: slice(Tensor self, Dim dim=0, int? start=None, int? end=None, int step=1) -> Tensor
    doc: Python's start:end:step along a dimension. The bounds are clamped.
    variants: *forms
    view: slice_geometry

  - op: narrow(Tensor self, Dim dim, int start, int length) -> Tensor
    doc: length positions from start along a dimension.
    variants: *forms
    view: narrow_geometry

  - op: narrow(Tensor self, Dim dim, Tensor start, int length) -> Tensor
    doc: Narrows from a start held in a 0-dim integer tensor.
    variants: *forms
    require:
      scalar(start) and not is_float(start) and not is_bool(start): start must be a 0-dim integer tensor
    composite: narrow

  - op: unfold(Tensor self, Dim dimension, int size, int step) -> Tensor
    doc: Windows of size elements, step apart, as a new last dimension.
    variants: [method]
    view: unfold_geometry

  - op: diagonal(Tensor self, int offset=0, Dim dim1=0, Dim dim2=1) -> Tensor
    doc: Replaces two dimensions with their diagonal, which goes last.
    variants: *forms
    require:
      dim1 != dim2: dim1 and dim2 must differ, but both are {dim1}
    view: diagonal_geometry

  - op: split(Tensor self, int split_size, Dim dim=0) -> Tensor[]
    doc: Pieces of split_size along a dimension; the last may be shorter.
    variants: *forms
    require: &splittable
      not scalar(self): a 0-dim tensor cannot be split
    composite: split

  - op: split(Tensor self, IntList split_size, Dim dim=0) -> Tensor[]
    doc: Pieces of the given sizes along a dimension.
    variants: *forms
    require: *splittable
    composite: split_with_sizes

  - op: split_with_sizes(Tensor self, IntList split_sizes, Dim dim=0) -> Tensor[]
    doc: Pieces of the given sizes along a dimension.
    variants: *forms
    require: *splittable
    composite: split_with_sizes

  - op: chunk(Tensor self, int chunks, Dim dim=0) -> Tensor[]
    doc: At most chunks equal pieces along a dimension; the last may be shorter.
    variants: *forms
    require:
      <<: *splittable
      chunks > 0: chunks must be positive, not {chunks}
    composite: chunk

  - op: unbind(Tensor self, Dim dim=0) -> Tensor[]
    doc: Every selection along a dimension.
    variants: *forms
    composite: unbind
