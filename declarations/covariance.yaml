namespace: tensel
doc: How variables vary together. Each row is a variable, and each column an observation.
operators:
  - op: cov(Tensor self, *, int correction=1, Tensor? fweights=None, Tensor? aweights=None) -> Tensor
    doc: The covariance matrix. fweights count each observation's repeats, and aweights weigh it.
    <<: &common
      variants: [function, method]
      dtypes: numeric
      require:
        rank(self) <= 2: self has at most two dimensions, but has size {shape(self)}
    composite: cov

  - op: corrcoef(Tensor self) -> Tensor
    doc: The matrix of Pearson correlation coefficients.
    <<: *common
    composite: corrcoef
