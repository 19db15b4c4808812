namespace: tensel
doc: Where the largest and smallest elements are. Of equals the first wins, and NaN beats any number.
operators:
  - op: argmax(Tensor self, Dim? dim=None, bool keepdim=False) -> Tensor
    doc: The indices of the largest elements along a dimension, or in the flattened tensor.
    variants: &forms [function, method, out]
    dtypes: numeric
    composite: argmax

  - op: argmin(Tensor self, Dim? dim=None, bool keepdim=False) -> Tensor
    doc: The indices of the smallest elements along a dimension, or in the flattened tensor.
    variants: *forms
    dtypes: numeric
    composite: argmin

  - op: max(Tensor self, Dim dim, bool keepdim=False) -> (Tensor values, Tensor indices)
    doc: The largest elements along a dimension, and their indices.
    variants: *forms
    composite: max

  - op: min(Tensor self, Dim dim, bool keepdim=False) -> (Tensor values, Tensor indices)
    doc: The smallest elements along a dimension, and their indices.
    variants: *forms
    composite: min

  - op: extreme(Tensor self, Dim dim, bool keepdim, bool largest) -> (Tensor values, Tensor indices)
    internal: true
    kernel: [cpu, cuda]
    scalar_check: scalar(self)

  - op: extreme_index(Tensor self, Dim dim, bool keepdim, bool largest) -> Tensor
    internal: true
    kernel: [cpu, cuda]
    scalar_check: scalar(self)
