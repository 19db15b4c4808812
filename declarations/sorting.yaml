namespace: tensel
doc: Sorting. Equal elements keep their order, and NaN is larger than any number.
operators:
  - op: sort(Tensor self, Dim dim=-1, bool descending=False) -> (Tensor values, Tensor indices)
    doc: The elements in order along a dimension, and the indices that they came from.
    variants: &forms [function, method, out]
    kernel: [cpu, cuda]
    scalar_check: scalar(self)

  - op: sort(Tensor self, *, bool? stable, Dim dim=-1, bool descending=False) -> (Tensor values, Tensor indices)
    doc: The same, as every sort is stable.
    variants: *forms
    composite: sort

  - op: argsort(Tensor self, Dim dim=-1, bool descending=False) -> Tensor
    doc: The indices that sort a dimension.
    variants: *forms
    composite: argsort

  - op: argsort(Tensor self, *, StrictBool stable, Dim dim=-1, bool descending=False) -> Tensor
    doc: The same, as every sort is stable.
    variants: *forms
    composite: argsort

  - op: topk(Tensor self, int k, Dim dim=-1, bool largest=True, bool sorted=True) -> (Tensor values, Tensor indices)
    doc: The k largest or smallest elements along a dimension, always in order, and their indices.
    variants: *forms
    dtypes: numeric
    kernel: [cpu, cuda]
    scalar_check: scalar(self) and k == 1

  # The values that sort gives for a vector, which are quicker to find alone.
  - op: sorted_elements(Tensor self) -> Tensor
    internal: true
    contiguous: [self]
    shape: kernel
    kernel: [cpu]
