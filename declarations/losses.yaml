namespace: tensel
doc: Losses. reduction is Reduction::None (0), Reduction::Mean (1) or Reduction::Sum (2).
operators:
  - op: mse_loss(Tensor self, Tensor target, int reduction=1) -> Tensor
    doc: The squared differences, or their mean or sum.
    composite: mse_loss

  - op: l1_loss(Tensor self, Tensor target, int reduction=1) -> Tensor
    doc: The absolute differences, or their mean or sum.
    variants: [function]
    composite: l1_loss

  - op: cross_entropy_loss(Tensor self, Tensor target, Tensor? weight=None, int reduction=1, int ignore_index=-100, float label_smoothing=0.0) -> Tensor
    doc: >-
      The negative log-likelihood of target under the softmax of [N, C, ...] or [C] logits. target
      holds class indices, or else probabilities with the size of self. weight has one value per class.
    variants: [function]
    dtypes: floating
    composite: cross_entropy_loss

  # Each sample's loss under [N, C, ...] or [C] log-probabilities, and the total weight of those that
  # count. Sizes and dtypes are checked, but not the classes.
  - op: class_losses(Tensor scores, Tensor classes, Tensor? weight, int ignore_index) -> (Tensor each, Tensor total_weight)
    internal: true
    contiguous: [scores, classes]
    shape: kernel
    kernel: [cpu]

  - op: squared_errors(Tensor self, Tensor target) -> Tensor
    <<: &squared {internal: true, dtypes: floating, formula: (self - target) ** 2}

  - op: squared_error_sum(Tensor self, Tensor target) -> Tensor
    <<: *squared
    reduce: &sum {identity: 0, combine: a + b}

  - op: squared_error_mean(Tensor self, Tensor target) -> Tensor
    <<: *squared
    reduce: &mean {<<: *sum, finish: a / count}

  - op: absolute_errors(Tensor self, Tensor target) -> Tensor
    <<: &absolute {internal: true, dtypes: floating, formula: abs(self - target)}

  - op: absolute_error_sum(Tensor self, Tensor target) -> Tensor
    <<: *absolute
    reduce: *sum

  - op: absolute_error_mean(Tensor self, Tensor target) -> Tensor
    <<: *absolute
    reduce: *mean
