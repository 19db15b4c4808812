namespace: tensel
doc: >-
  Writing to the elements that indices or masks pick. Repeated indices are applied in row-major
  order, on any number of threads.
operators:
  - op: index_put_(Tensor! self, OptionalTensorList indices, Tensor values, bool accumulate=False) -> Tensor!
    doc: Writes or adds values, broadcast, to the elements that index would read.
    variants: &forms [function, method]
    composite: index_put_

  - op: scatter(Tensor self, Dim dim, IndexTensor index, Tensor src) -> Tensor
    doc: >-
      Writes each element of src that index covers to the same position of self,
      but at the index along dim.
    variants: &with_out [function, method, out]
    out: exact
    composite: scatter

  - op: scatter_(Tensor! self, Dim dim, IndexTensor index, Tensor src) -> Tensor!
    doc: The same in place.
    composite: scatter_

  - op: scatter(Tensor self, Dim dim, IndexTensor index, Scalar value) -> Tensor
    doc: Scatters one value.
    variants: *with_out
    out: exact
    composite: scatter

  - op: scatter_(Tensor! self, Dim dim, IndexTensor index, Scalar value) -> Tensor!
    doc: The same in place.
    composite: scatter_

  - op: scatter(Tensor self, Dim dim, IndexTensor index, Tensor src, *, str reduce) -> Tensor
    doc: Scatters with the reduction "add" or "multiply".
    variants: *with_out
    out: exact
    composite: scatter

  - op: scatter_(Tensor! self, Dim dim, IndexTensor index, Tensor src, *, str reduce) -> Tensor!
    doc: The same in place.
    composite: scatter_

  - op: scatter(Tensor self, Dim dim, IndexTensor index, Scalar value, *, str reduce) -> Tensor
    doc: Scatters one value with the reduction "add" or "multiply".
    variants: *with_out
    out: exact
    composite: scatter

  - op: scatter_(Tensor! self, Dim dim, IndexTensor index, Scalar value, *, str reduce) -> Tensor!
    doc: The same in place.
    composite: scatter_

  - op: scatter_add(Tensor self, Dim dim, IndexTensor index, Tensor src) -> Tensor
    doc: Scatters by adding.
    variants: *with_out
    out: exact
    composite: scatter_add

  - op: scatter_add_(Tensor! self, Dim dim, IndexTensor index, Tensor src) -> Tensor!
    doc: The same in place.
    composite: scatter_add_

  - op: scatter_reduce(Tensor self, Dim dim, IndexTensor index, Tensor src, str reduce, *, bool include_self=True) -> Tensor
    doc: Scatters with the reduction "sum", "prod", "mean", "amax" or "amin".
    variants: *with_out
    out: exact
    composite: scatter_reduce

  - op: scatter_reduce_(Tensor! self, Dim dim, IndexTensor index, Tensor src, str reduce, *, bool include_self=True) -> Tensor!
    doc: The same in place.
    composite: scatter_reduce_

  - op: index_add(Tensor self, Dim dim, IndexTensor index, Tensor source, *, Scalar alpha=1) -> Tensor
    doc: Adds alpha times slice i of source along a dimension to slice index[i] of self.
    variants: *with_out
    out: exact
    composite: index_add

  - op: index_add_(Tensor! self, Dim dim, IndexTensor index, Tensor source, *, Scalar alpha=1) -> Tensor!
    doc: The same in place.
    composite: index_add_

  - op: index_copy(Tensor self, Dim dim, IndexTensor index, Tensor source) -> Tensor
    doc: Copies slice i of source along a dimension to slice index[i] of self.
    variants: *with_out
    out: exact
    composite: index_copy

  - op: index_copy_(Tensor! self, Dim dim, IndexTensor index, Tensor source) -> Tensor!
    doc: The same in place.
    composite: index_copy_

  - op: masked_scatter(Tensor self, MaskTensor mask, Tensor source) -> Tensor
    doc: Writes the first elements of source, in row-major order, where mask is true.
    variants: *forms
    composite: masked_scatter

  - op: masked_scatter_(Tensor! self, MaskTensor mask, Tensor source) -> Tensor!
    doc: The same in place.
    composite: masked_scatter_

  - op: index_fill_(Tensor! self, Dim dim, IndexTensor index, Scalar value) -> Tensor!
    doc: Fills the slices along a dimension that a vector of indices picks.
    variants: *forms
    composite: index_fill_

  - op: index_fill_(Tensor! self, Dim dim, IndexTensor index, Tensor value) -> Tensor!
    doc: Fills the picked slices from a 0-dim tensor.
    variants: *forms
    require:
      scalar(value): value must be a 0-dim tensor, not size {shape(value)}
    composite: index_fill_

  - op: put_(Tensor! self, IndexTensor index, Tensor source, bool accumulate=False) -> Tensor!
    doc: Writes or adds source to the elements that take would read.
    variants: *forms
    composite: put_

  - op: one_hot(Tensor self, int num_classes=-1) -> Tensor
    doc: Adds a last dimension that is 1 at each int64 class and 0 elsewhere. By default it just fits.
    variants: [function]
    composite: one_hot

  # The reverse of gather_slices. values broadcasts, and combine is a Combine.
  - op: scatter_slices_(Tensor! self, IntList dims, TensorList indices, Tensor values, int combine, bool wraps) -> Tensor!
    internal: true
    kernel: [cpu, cuda]

  # The reverse of gather. src is 0-dim or at least as large as index. A bad index may leave
  # self partly written if it is_new, as it is then dropped.
  - op: scatter_elements_(Tensor! self, int dim, IndexTensor index, Tensor src, int combine, bool is_new) -> Tensor!
    internal: true
    kernel: [cpu, cuda]
