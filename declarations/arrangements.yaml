namespace: tensel
doc: New tensors made by copying elements through views.
operators:
  - op: repeat(Tensor self, IntListSize repeats) -> Tensor
    doc: Copies of self side by side, repeats[d] of them along dimension d.
    variants: [method]
    require:
      length(repeats) >= rank(self): repeats {repeats} has fewer entries than size {shape(self)}
    composite: repeat

  - op: tile(Tensor self, IntListSize dims) -> Tensor
    doc: repeat, with 1 for the leading dimensions that dims leaves out.
    variants: &forms [function, method]
    composite: tile

  - op: diag(Tensor self, int diagonal=0) -> Tensor
    doc: A matrix with a vector on its diagonal, or a copy of a matrix's diagonal.
    variants: [function, method, out]
    require:
      rank(self) in (1, 2): expected a vector or a matrix, not size {shape(self)}
    composite: diag

  - op: diag_embed(Tensor self, int offset=0, int dim1=-2, int dim2=-1) -> Tensor
    doc: Matrices in dim1 and dim2 of the result, with the last dimension on their diagonals.
    variants: *forms
    composite: diag_embed

  - op: diagflat(Tensor self, int offset=0) -> Tensor
    doc: A matrix with all the elements on its diagonal.
    variants: *forms
    composite: diagflat

  - op: fill_diagonal_(Tensor! self, Scalar fill_value, bool wrap=False) -> Tensor!
    doc: Sets the main diagonal. With wrap, that of a tall matrix starts again after a blank row.
    require:
      rank(self) >= 2: expected at least 2 dimensions, not size {shape(self)}
    composite: fill_diagonal_

  - op: pixel_shuffle(Tensor self, int upscale_factor) -> Tensor
    doc: Turns size [..., c * r * r, h, w] into [..., c, h * r, w * r].
    variants: [function]
    require:
      rank(self) >= 3: &needs_image expected channels, height and width, not size {shape(self)}
      upscale_factor > 0: upscale_factor must be positive, not {upscale_factor}
    composite: pixel_shuffle

  - op: pixel_unshuffle(Tensor self, int downscale_factor) -> Tensor
    doc: The inverse of pixel_shuffle.
    variants: [function]
    require:
      rank(self) >= 3: *needs_image
      downscale_factor > 0: downscale_factor must be positive, not {downscale_factor}
    composite: pixel_unshuffle

  - op: slice_scatter(Tensor self, Tensor src, Dim dim=0, int? start=None, int? end=None, int step=1) -> Tensor
    doc: A copy of self with src in place of a slice.
    variants: [function, method, out]
    composite: slice_scatter

  - op: select_scatter(Tensor self, Tensor src, Dim dim, int index) -> Tensor
    doc: A copy of self with src in place of one position along a dimension.
    variants: *forms
    composite: select_scatter

  - op: sum_to_size(Tensor self, IntListSize size) -> Tensor
    doc: Sums over the dimensions along which size would broadcast to self.
    variants: [method]
    composite: sum_to_size
