namespace: tensel
doc: Sampling from given weights.
operators:
  - op: multinomial(Tensor self, int num_samples, bool replacement=False, *, Generator? generator=None) -> Tensor
    doc: For each row of weights, positions drawn with probabilities in proportion to them.
    variants: [function, method, out]
    dtypes: floating
    require:
      rank(self) in (1, 2): the weights must have 1 or 2 dimensions, not size {shape(self)}
      num_samples > 0: num_samples must be positive, not {num_samples}
      size(self, -1) > 0: there is nothing to draw from size {shape(self)}
      replacement or num_samples <= size(self, -1): >-
        cannot draw {num_samples} from size {shape(self)} without replacement
    composite: multinomial
