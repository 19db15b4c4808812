namespace: tensel
doc: NumPy's ways to broadcast, move and split dimensions. All give views.
operators:
  - op: detach(Tensor self) -> Tensor
    doc: A new handle on the same elements. There are no gradients to detach from.
    variants: [function, method, inplace]
    view: same_geometry

  - op: ravel(Tensor self) -> Tensor
    doc: The elements as a contiguous vector, copied if need be.
    variants: &forms [function, method]
    composite: ravel

  - op: broadcast_to(Tensor self, IntList size) -> Tensor
    doc: Another name for expand.
    variants: *forms
    composite: broadcast_to

  - op: broadcast_tensors(TensorList tensors) -> Tensor[]
    doc: Expands each tensor to the shape that all broadcast to.
    composite: broadcast_tensors

  - op: meshgrid(TensorList tensors, *, str indexing="ij") -> Tensor[]
    doc: Expands each vector along the dimensions of the others. "xy" swaps the first two.
    require:
      not empty(tensors): expected at least one tensor
      indexing in ("ij", "xy"): indexing must be ij or xy, not {indexing}
    composite: meshgrid

  - op: movedim(Tensor self, IntList source, IntList destination) -> Tensor
    doc: Moves dimensions to new positions. The others keep their order.
    <<: &movedim
      variants: *forms
      require:
        length(source) == length(destination): >
          source {source} and destination {destination} must have one length
      view: moved_geometry

  - op: moveaxis(Tensor self, IntList source, IntList destination) -> Tensor
    doc: Another name for movedim.
    <<: *movedim

  - op: atleast_1d(Tensor self) -> Tensor
    doc: Views a scalar as size [1].
    variants: [function]
    composite: atleast_1d

  - op: atleast_2d(Tensor self) -> Tensor
    doc: Views a scalar as size [1, 1] and a vector as a row.
    variants: [function]
    composite: atleast_2d

  - op: atleast_3d(Tensor self) -> Tensor
    doc: Views a scalar as size [1, 1, 1], a vector as [1, n, 1] and a matrix as [m, n, 1].
    variants: [function]
    composite: atleast_3d

  - op: atleast_1d(TensorList tensors) -> Tensor[]
    doc: atleast_1d of each.
    composite: atleast_1d

  - op: atleast_2d(TensorList tensors) -> Tensor[]
    doc: atleast_2d of each.
    composite: atleast_2d

  - op: atleast_3d(TensorList tensors) -> Tensor[]
    doc: atleast_3d of each.
    composite: atleast_3d

  - op: tensor_split(Tensor self, int sections, Dim dim=0) -> Tensor[]
    doc: Exactly sections pieces along a dimension; the first may be longer by one.
    <<: &tensor_split
      variants: *forms
      require:
        not scalar(self): a 0-dim tensor cannot be split
      composite: tensor_split

  - op: tensor_split(Tensor self, IntList indices, Dim dim=0) -> Tensor[]
    doc: The slices between neighbouring indices along a dimension.
    <<: *tensor_split

  - op: tensor_split(Tensor self, Tensor tensor_indices_or_sections, Dim dim=0) -> Tensor[]
    doc: Splits by the count in a 0-dim int64 tensor, or at the indices in a vector.
    <<: *tensor_split

  - op: hsplit(Tensor self, int sections) -> Tensor[]
    doc: Equal pieces along the columns, or along a vector.
    <<: &hsplit
      variants: *forms
      require:
        not scalar(self): a 0-dim tensor cannot be split
      composite: hsplit

  - op: hsplit(Tensor self, IntList indices) -> Tensor[]
    doc: tensor_split along the columns, or along a vector.
    <<: *hsplit

  - op: vsplit(Tensor self, int sections) -> Tensor[]
    doc: Equal pieces along the rows.
    <<: &vsplit
      variants: *forms
      require:
        rank(self) >= 2: expected at least 2 dimensions, not size {shape(self)}
      composite: vsplit

  - op: vsplit(Tensor self, IntList indices) -> Tensor[]
    doc: tensor_split along the rows.
    <<: *vsplit
