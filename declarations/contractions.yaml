namespace: tensel
doc: Products other than the matrix product.
cpu_only: [cross]
operators:
  - op: outer(Tensor self, Tensor vec2) -> Tensor
    doc: The matrix of the products of each element of self with each of vec2.
    variants: &forms [function, method, out]
    require:
      rank(self) == 1 and rank(vec2) == 1: expected two vectors, not sizes {shape(self)} and {shape(vec2)}
    composite: outer

  - op: addr(Tensor self, Tensor vec1, Tensor vec2, *, Scalar beta=1, Scalar alpha=1) -> Tensor
    doc: beta * self + alpha * outer(vec1, vec2). If beta is 0, self is not read.
    variants: [function, method, inplace, out]
    require:
      rank(vec1) == 1 and rank(vec2) == 1: expected two vectors, not sizes {shape(vec1)} and {shape(vec2)}
    composite: addr

  - op: add_scaled_product(Tensor self, Tensor a, Tensor b, Scalar beta, Scalar alpha) -> Tensor
    internal: true
    dtype_from: [self, a, b]
    require:
      floating or not (is_float(alpha) or is_float(beta)): alpha and beta must be integers for {dtype(self)} tensors
      boolean or not (is_bool(alpha) or is_bool(beta)): a bool alpha or beta needs bool tensors
    formula: >-
      self + a * b if alpha == 1 and beta == 1
      else alpha * a * b if beta == 0 else beta * self + alpha * a * b

  - op: inner(Tensor self, Tensor other) -> Tensor
    doc: The sums of products over the last dimension of each, or the product if one is 0-dim.
    variants: *forms
    composite: inner

  - op: tensordot(Tensor self, Tensor other, IntList dims_self, IntList dims_other) -> Tensor
    doc: >-
      The sums of products over pairs of dimensions. The result has the other dimensions of self,
      then those of other.
    promote: same
    require:
      length(dims_self) == length(dims_other): the lists {dims_self} and {dims_other} differ in length
    composite: tensordot

  - op: einsum(str equation, TensorList tensors, *, IntList? path=None) -> Tensor
    doc: >-
      Sums of products in Einstein's notation, such as "bij,bjk->bik". path lists the pairs of
      operands to contract, each result joining the end of the list; by default the pair that
      shrinks most goes first.
    variants: [function]
    composite: einsum

  - op: kron(Tensor self, Tensor other) -> Tensor
    doc: "The Kronecker product: a copy of other scaled by each element of self."
    variants: *forms
    composite: kron

  - op: linalg_cross(Tensor self, Tensor other, *, Dim dim=-1) -> Tensor
    doc: The cross products along a dimension of size 3. The others broadcast.
    dtypes: numeric
    promote: same
    kernel: [cpu]

  - op: cross(Tensor self, Tensor other, int? dim=None) -> Tensor
    doc: linalg_cross, by default along the first dimension of size 3.
    variants: *forms
    composite: cross

  - op: linalg_matrix_exp(Tensor self) -> Tensor
    doc: The exponential of each square matrix.
    variants: [function]
    dtypes: floating
    composite: linalg_matrix_exp

  - op: matrix_exp(Tensor self) -> Tensor
    doc: Another name for linalg_matrix_exp.
    variants: [function, method]
    dtypes: floating
    composite: linalg_matrix_exp
