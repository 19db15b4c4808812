namespace: tensel
doc: Copies with the elements reversed, shifted, cleared or padded.
cpu_only: [tril_indices, triu_indices]
operators:
  - op: flip(Tensor self, DimList dims) -> Tensor
    doc: A copy with the given dimensions reversed.
    variants: &forms [function, method]
    kernel: [cpu, cuda]

  - op: fliplr(Tensor self) -> Tensor
    doc: Reverses the second dimension.
    variants: *forms
    require:
      rank(self) >= 2: expected at least 2 dimensions, not size {shape(self)}
    composite: fliplr

  - op: flipud(Tensor self) -> Tensor
    doc: Reverses the first dimension.
    variants: *forms
    require:
      rank(self) >= 1: expected at least 1 dimension, not size {shape(self)}
    composite: flipud

  - op: rot90(Tensor self, int k=1, IntList dims=[0, 1]) -> Tensor
    doc: Turns by k right angles, from the first of two dimensions towards the second.
    variants: *forms
    require:
      length(dims) == 2: dims must list 2 dimensions, not {dims}
      rank(self) >= 2: expected at least 2 dimensions, not size {shape(self)}
    composite: rot90

  - op: roll(Tensor self, IntList shifts, IntList dims=[]) -> Tensor
    doc: Shifts along each dimension, wrapping around. Without dims, in row-major order.
    variants: *forms
    composite: roll

  - op: tril(Tensor self, int diagonal=0) -> Tensor
    doc: Each matrix with zeros above a diagonal. Positive diagonals lie above the main one.
    variants: [function, method, out]
    require: &matrices
      rank(self) >= 2: expected a matrix or a batch of them, not size {shape(self)}
    out: exact
    composite: tril

  - op: tril_(Tensor! self, int diagonal=0) -> Tensor!
    doc: Clears each matrix above a diagonal.
    require: *matrices
    composite: tril_

  - op: triu(Tensor self, int diagonal=0) -> Tensor
    doc: Each matrix with zeros below a diagonal. Positive diagonals lie above the main one.
    variants: [function, method, out]
    require: *matrices
    out: exact
    composite: triu

  - op: triu_(Tensor! self, int diagonal=0) -> Tensor!
    doc: Clears each matrix below a diagonal.
    require: *matrices
    composite: triu_

  - op: tril_indices(int row, int col, int offset=0, *, TensorOptions options=None) -> Tensor
    doc: The rows, and below them the columns, of what tril keeps of a matrix. int64 by default.
    variants: [function]
    composite: tril_indices

  - op: triu_indices(int row, int col, int offset=0, *, TensorOptions options=None) -> Tensor
    doc: The rows, and below them the columns, of what triu keeps of a matrix. int64 by default.
    variants: [function]
    composite: triu_indices

  - op: constant_pad_nd(Tensor self, IntList pad, Scalar value=0) -> Tensor
    doc: >-
      Surrounds self with a value. pad gives the lengths before and after each dimension, from the
      last backwards; a negative one crops.
    variants: [function]
    composite: constant_pad_nd

  - op: pad(Tensor self, IntList pad, str mode="constant", float? value=None) -> Tensor
    doc: Pads like constant_pad_nd, in the mode "constant", "reflect", "replicate" or "circular".
    variants: [function]
    composite: pad

  # Size [2, count]: the coordinates in a matrix where lowest <= column - row <= highest. The bounds
  # lie in [-rows, columns]. Always computed on the host.
  - op: band_coordinates(int rows, int columns, int lowest, int highest, TensorOptions options) -> Tensor
    internal: true
    kernel: [cpu]

  # Sets self[i] to source[position_inside(i - before, border)] in every dimension, or to value where
  # that is -1. self is dense, and border is a Border.
  - op: shift_into_(Tensor! self, Tensor source, IntList before, int border, Scalar value) -> Tensor!
    internal: true
    shape: self
    kernel: [cpu, cuda]

  # Where lowest <= column - row <= highest, self takes source's element or, without a source,
  # keeps its own. The rest become zero. Both are contiguous; the bounds lie in [-rows, columns].
  - op: keep_band_(Tensor! self, Tensor? source, int lowest, int highest) -> Tensor!
    internal: true
    shape: self
    kernel: [cpu, cuda]
