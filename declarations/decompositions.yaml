namespace: tensel
doc: Orthogonal decompositions and their uses. A program that calls one of these loads LAPACK.
cpu_only: [svd, linalg_svdvals, linalg_eigvalsh, linalg_lstsq, linalg_pinv, pinverse,
           linalg_matrix_rank]
operators:
  - op: linalg_qr(Tensor A, str mode="reduced") -> (Tensor Q, Tensor R)
    doc: >-
      Orthonormal columns Q and an upper triangular R with Q R = A. Q is square if mode is
      "complete", and empty if it is "r".
    require:
      mode in ("reduced", "complete", "r"): mode must be reduced, complete or r, not {mode}
    <<: &kernel {dtypes: wide_floating, promote: same, kernel: [cpu]}

  - op: linalg_svd(Tensor A, bool full_matrices=True, *, str? driver=None) -> (Tensor U, Tensor S, Tensor Vh)
    doc: Orthonormal U and Vh and falling singular values S with U diag(S) Vh = A, which must be finite.
    require: &no_driver
      driver is None: there is no choice of driver
    <<: *kernel

  - op: svd(Tensor self, bool some=True, bool compute_uv=True) -> (Tensor U, Tensor S, Tensor V)
    doc: The older linalg_svd, with V for Vh and some for not full. Without compute_uv, U and V are zeros.
    variants: [function, method, out]
    composite: svd

  - op: linalg_svdvals(Tensor A, *, str? driver=None) -> Tensor
    doc: The singular values, falling.
    require: *no_driver
    composite: linalg_svdvals

  - op: linalg_eigh(Tensor self, str UPLO="L") -> (Tensor eigenvalues, Tensor eigenvectors)
    doc: >-
      The rising eigenvalues of a finite symmetric matrix, and its eigenvectors as columns. Only the
      lower ("L") or upper ("U") triangle is read.
    require: &triangle
      UPLO in ("L", "U", "l", "u"): UPLO must be L or U, not {UPLO}
    <<: *kernel

  - op: linalg_eigvalsh(Tensor self, str UPLO="L") -> Tensor
    doc: The eigenvalues that linalg_eigh gives.
    require: *triangle
    composite: linalg_eigvalsh

  - op: linalg_lstsq(Tensor self, Tensor b, float? rcond=None, *, str? driver=None) -> (Tensor solution, Tensor residuals, Tensor rank, Tensor singular_values)
    doc: >-
      The shortest X that minimises the norm of self X - b. The driver "gelsy", the default, also
      gives the rank; "gels" needs full rank and gives the residuals; "gelsd" and "gelss" give both
      and the singular values. Results that are not given are empty.
    composite: linalg_lstsq

  - op: linalg_pinv(Tensor self, *, Tensor? atol=None, Tensor? rtol=None, bool hermitian=False) -> Tensor
    doc: >-
      The pseudo-inverse. Singular values count as zero up to atol, or rtol times the largest. By
      default rtol is the dtype's epsilon times the longer side, or 0 if atol is positive.
    composite: linalg_pinv

  - op: linalg_pinv(Tensor self, *, float? atol, float? rtol, bool hermitian=False) -> Tensor
    doc: The same, with numbers for tolerances.
    composite: linalg_pinv

  - op: linalg_pinv(Tensor self, float rcond, bool hermitian=False) -> Tensor
    doc: The same, with rcond for rtol.
    composite: linalg_pinv

  - op: linalg_pinv(Tensor self, Tensor rcond, bool hermitian=False) -> Tensor
    doc: The same, with an rcond for each matrix.
    composite: linalg_pinv

  - op: pinverse(Tensor self, float rcond=1e-15) -> Tensor
    doc: The older linalg_pinv.
    variants: [function, method]
    composite: pinverse

  - op: linalg_matrix_rank(Tensor input, *, Tensor? atol=None, Tensor? rtol=None, bool hermitian=False) -> Tensor
    doc: The number of singular values that linalg_pinv does not count as zero.
    composite: linalg_matrix_rank

  - op: linalg_matrix_rank(Tensor input, *, float? atol, float? rtol, bool hermitian=False) -> Tensor
    doc: The same, with numbers for tolerances.
    composite: linalg_matrix_rank

  - op: linalg_matrix_rank(Tensor input, float tol, bool hermitian=False) -> Tensor
    doc: The number of singular values above tol.
    composite: linalg_matrix_rank

  - op: linalg_matrix_rank(Tensor input, Tensor tol, bool hermitian=False) -> Tensor
    doc: The same, with a tol for each matrix.
    composite: linalg_matrix_rank

  - op: linalg_matrix_norm(Tensor self, Scalar ord, IntList dim=[-2, -1], bool keepdim=False, *, ScalarType? dtype=None) -> Tensor
    doc: >-
      The largest column sum of magnitudes for ord 1, singular value for 2, or row sum for infinity.
      A negative ord gives the smallest.
    composite: linalg_matrix_norm

  - op: linalg_matrix_norm(Tensor self, str ord="fro", IntList dim=[-2, -1], bool keepdim=False, *, ScalarType? dtype=None) -> Tensor
    doc: The Frobenius norm for "fro", or the sum of the singular values for "nuc".
    composite: linalg_matrix_norm

  - op: linalg_norm(Tensor self, Scalar? ord=None, IntList? dim=None, bool keepdim=False, *, ScalarType? dtype=None) -> Tensor
    doc: >-
      linalg_vector_norm over one dimension, or linalg_matrix_norm over two. With no ord it is the
      2-norm of the elements.
    composite: linalg_norm

  - op: linalg_norm(Tensor self, str ord, IntList? dim=None, bool keepdim=False, *, ScalarType? dtype=None) -> Tensor
    doc: The matrix norm "fro" or "nuc".
    composite: linalg_norm

  # These can fail halfway, so they are internal: no out tensor reaches them.
  - op: singular_values(Tensor A) -> Tensor
    <<: &fallible {<<: *kernel, internal: true, variants: [function]}

  - op: symmetric_eigenvalues(Tensor A, str UPLO) -> Tensor
    <<: *fallible

  # B holds matrices. The last result is empty unless the driver uses the SVD.
  - op: least_squares(Tensor A, Tensor B, float rcond, str driver) -> (Tensor solution, Tensor rank, Tensor singular_values)
    <<: *fallible
