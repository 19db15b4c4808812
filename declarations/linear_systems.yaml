namespace: tensel
doc: Solving with square matrices. A program that calls one of these loads LAPACK.
cpu_only: [linalg_solve, linalg_inv, inverse, linalg_cholesky, det, slogdet, logdet]
operators:
  - op: linalg_solve(Tensor A, Tensor B, *, bool left=True) -> Tensor
    doc: >-
      X with A X = B, or X A = B if not left. B is a vector, one vector for each matrix, or
      matrices. Throws LinAlgError if A is singular.
    composite: linalg_solve

  - op: linalg_inv(Tensor A) -> Tensor
    doc: The inverse of each matrix. Throws LinAlgError if one is singular.
    composite: linalg_inv

  - op: inverse(Tensor self) -> Tensor
    doc: Another name for linalg_inv.
    variants: [function, method, out]
    composite: linalg_inv

  - op: linalg_cholesky(Tensor self, *, bool upper=False) -> Tensor
    doc: >-
      The lower triangular L with L L^T = self, or its transpose if upper. Only that triangle of
      self is read. Throws LinAlgError unless self is positive definite.
    composite: linalg_cholesky

  - op: linalg_solve_triangular(Tensor self, Tensor B, *, bool upper, bool left=True, bool unitriangular=False) -> Tensor
    doc: X with self X = B, or X self = B if not left. Only one triangle of self is read.
    <<: &kernel {dtypes: wide_floating, promote: same, kernel: [cpu]}

  - op: cholesky_solve(Tensor self, Tensor input2, bool upper=False) -> Tensor
    doc: X with A X = self, given the Cholesky factor of A in input2.
    variants: [function, method, out]
    <<: *kernel

  - op: linalg_lu_factor(Tensor A, *, bool pivot=True) -> (Tensor LU, Tensor pivots)
    doc: >-
      Both triangular factors in one matrix, and the row, counted from 1, that each row was swapped
      with. Throws LinAlgError if U has a zero on its diagonal.
    require:
      pivot: pivot=false is not available
    <<: *kernel

  - op: linalg_det(Tensor A) -> Tensor
    doc: The determinant of each matrix.
    <<: *kernel

  - op: det(Tensor self) -> Tensor
    doc: Another name for linalg_det.
    variants: [function, method]
    composite: det

  - op: linalg_slogdet(Tensor A) -> (Tensor sign, Tensor logabsdet)
    doc: Each determinant's sign, and the logarithm of its magnitude.
    <<: *kernel

  - op: slogdet(Tensor self) -> (Tensor sign, Tensor logabsdet)
    doc: Another name for linalg_slogdet.
    variants: [function, method, out]
    composite: slogdet

  - op: logdet(Tensor self) -> Tensor
    doc: The logarithm of each determinant, which is NaN for a negative one.
    variants: [function, method]
    composite: logdet

  - op: matrix_power(Tensor self, int n) -> Tensor
    doc: Another name for linalg_matrix_power.
    variants: [function, method, out]
    dtypes: numeric
    composite: linalg_matrix_power

  - op: linalg_matrix_power(Tensor self, int n) -> Tensor
    doc: The product of n copies of each matrix, or of its inverse if n is negative.
    dtypes: numeric
    composite: linalg_matrix_power

  # These can fail halfway, so they are internal: no out tensor reaches them.
  - op: solution(Tensor A, Tensor B, bool left) -> Tensor
    <<: &fallible {<<: *kernel, internal: true, variants: [function]}

  - op: inversion(Tensor A) -> Tensor
    <<: *fallible

  - op: cholesky_factor(Tensor A, bool upper) -> Tensor
    <<: *fallible
