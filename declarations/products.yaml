namespace: tensel
doc: Products of vectors and matrices.
operators:
  - op: matmul(Tensor self, Tensor other) -> Tensor
    doc: >-
      The matrix product over the last two dimensions; the others broadcast. A vector counts as a
      row on the left and as a column on the right, and that dimension is not in the result.
    <<: &product
      variants: [function, method, out]
      dtypes: numeric
      promote: same
      kernel: [cpu, cuda]
      kernel_name: matmul

  - op: dot(Tensor self, Tensor tensor) -> Tensor
    doc: The sum of the products of two vectors' elements.
    <<: *product

  - op: mv(Tensor self, Tensor vec) -> Tensor
    doc: A matrix times a vector.
    <<: *product

  - op: mm(Tensor self, Tensor mat2) -> Tensor
    doc: The product of two matrices.
    <<: *product

  - op: bmm(Tensor self, Tensor mat2) -> Tensor
    doc: The products of two equally long batches of matrices.
    <<: *product

  - op: addmv(Tensor self, Tensor mat, Tensor vec, *, Scalar beta=1, Scalar alpha=1) -> Tensor
    doc: beta * self + alpha * mv(mat, vec). If beta is 0, self is not read.
    <<: &add_product
      <<: *product
      variants: [function, method, inplace, out]
      kernel_name: add_product
      accumulates: true

  - op: addmm(Tensor self, Tensor mat1, Tensor mat2, *, Scalar beta=1, Scalar alpha=1) -> Tensor
    doc: beta * self + alpha * mm(mat1, mat2). If beta is 0, self is not read.
    <<: *add_product

  - op: baddbmm(Tensor self, Tensor batch1, Tensor batch2, *, Scalar beta=1, Scalar alpha=1) -> Tensor
    doc: beta * self + alpha * bmm(batch1, batch2). If beta is 0, self is not read.
    <<: *add_product

  - op: linear(Tensor input, Tensor weight, Tensor? bias=None) -> Tensor
    doc: input times the transpose of weight, plus bias.
    dtypes: numeric
    promote: same
    kernel: [cpu, cuda]
