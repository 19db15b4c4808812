namespace: tensel
doc: Copies with the elements reversed, shifted, cleared or padded.
operators:
  - op: flip(Tensor self, DimList dims) -> Tensor
    doc: A copy with the given dimensions reversed.
    variants: &forms [function, method]
    kernel: [cpu]

  - op: roll(Tensor self, IntList shifts, IntList dims=[]) -> Tensor
    doc: Shifts along each dimension, wrapping around. Without dims, in row-major order.
    variants: *forms
    composite: roll

  - op: tril(Tensor self, int diagonal=0) -> Tensor
    doc: Each matrix with zeros above a diagonal. Positive diagonals lie above the main one.
    variants: [function, method, out]
    require: &matrices
      rank(self) >= 2: expected a matrix or a batch of them, not size {shape(self)}
    composite: tril

  - op: tril_(Tensor! self, int diagonal=0) -> Tensor!
    doc: Clears each matrix above a diagonal.
    require: *matrices
    composite: tril_

  - op: triu(Tensor self, int diagonal=0) -> Tensor
    doc: Each matrix with zeros below a diagonal. Positive diagonals lie above the main one.
    variants: [function, method, out]
    require: *matrices
    composite: triu

  - op: triu_(Tensor! self, int diagonal=0) -> Tensor!
    doc: Clears each matrix below a diagonal.
    require: *matrices
    composite: triu_

  # Where lowest <= column - row <= highest, self takes source's element or, without a source,
  # keeps its own. The rest become zero. Both are contiguous; the bounds lie in [-rows, columns].
  - op: keep_band_(Tensor! self, Tensor? source, int lowest, int highest) -> Tensor!
    internal: true
    shape: self
    kernel: [cpu]
