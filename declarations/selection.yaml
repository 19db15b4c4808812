namespace: tensel
doc: Elements chosen by rank, without sorting. The index is the one that a stable sort would give.
cpu_only: [median, nanmedian]
operators:
  - op: kthvalue(Tensor self, int k, Dim dim=-1, bool keepdim=False) -> (Tensor values, Tensor indices)
    doc: The k-th smallest elements along a dimension, counting from 1, and their indices.
    variants: &forms [function, method, out]
    dtypes: numeric
    kernel: [cpu]
    scalar_check: scalar(self)

  - op: median(Tensor self) -> Tensor
    doc: The median of all elements, or the lower of two. NaN if any is, or if there are none.
    <<: &median {variants: *forms, dtypes: numeric, composite: median}

  - op: median(Tensor self, Dim dim, bool keepdim=False) -> (Tensor values, Tensor indices)
    doc: The medians along a dimension, and their indices.
    <<: *median

  - op: nanmedian(Tensor self) -> Tensor
    doc: The median of the elements that are not NaN.
    <<: &nanmedian {variants: *forms, dtypes: numeric, composite: nanmedian}

  - op: nanmedian(Tensor self, Dim dim, bool keepdim=False) -> (Tensor values, Tensor indices)
    doc: The medians of the elements that are not NaN along a dimension, and their indices.
    <<: *nanmedian

  - op: middle(Tensor self, Dim dim, bool keepdim, bool skip_nan) -> (Tensor values, Tensor indices)
    internal: true
    kernel: [cpu]
    scalar_check: scalar(self)
