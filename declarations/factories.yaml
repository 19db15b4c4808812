namespace: tensel
doc: New tensors of one value.
operators:
  - op: empty(IntListSize size, *, TensorOptions options=None, MemoryFormat? memory_format=None) -> Tensor
    doc: A tensor whose elements are not set.
    composite: empty

  - op: empty_strided(IntListSize size, IntListStride stride, *, TensorOptions options=None) -> Tensor
    doc: A tensor with the given strides whose elements are not set.
    variants: [function]
    composite: empty_strided

  - op: zeros(IntListSize size, *, TensorOptions options=None) -> Tensor
    doc: A tensor of zeros.
    composite: zeros

  - op: ones(IntListSize size, *, TensorOptions options=None) -> Tensor
    doc: A tensor of ones.
    composite: ones

  - op: full(IntListSize size, Scalar fill_value, *, TensorOptions options=None) -> Tensor
    doc: A tensor of one value, whose kind gives the default dtype.
    composite: full

  - op: scalar_tensor(Scalar s, *, TensorOptions options=None) -> Tensor
    doc: A 0-dim tensor, float32 by default.
    variants: [function]
    composite: scalar_tensor

  - op: eye(int n, *, TensorOptions options=None) -> Tensor
    doc: The identity matrix.
    composite: eye

  - op: eye(int n, int m, *, TensorOptions options=None) -> Tensor
    doc: An n by m matrix with ones on its diagonal.
    composite: eye

  - op: tensor(Storage storage, int storage_offset, IntListSize size, IntListStride stride=[], ScalarType? dtype=None) -> Tensor
    doc: A tensor over a storage, by default of the storage's dtype. The offset counts elements.
    variants: [function]
    composite: tensor

  - op: empty_like(Tensor self, *, TensorOptions options=None, MemoryFormat? memory_format=None) -> Tensor
    doc: An unset tensor with the sizes, layout and options of self.
    variants: [function]
    composite: empty_like

  - op: zeros_like(Tensor self, *, TensorOptions options=None, MemoryFormat? memory_format=None) -> Tensor
    doc: Zeros with the sizes, layout and options of self.
    variants: [function]
    composite: zeros_like

  - op: ones_like(Tensor self, *, TensorOptions options=None, MemoryFormat? memory_format=None) -> Tensor
    doc: Ones with the sizes, layout and options of self.
    variants: [function]
    composite: ones_like

  - op: full_like(Tensor self, Scalar fill_value, *, TensorOptions options=None, MemoryFormat? memory_format=None) -> Tensor
    doc: One value with the sizes, layout and options of self.
    variants: [function]
    composite: full_like

  - op: new_empty(Tensor self, IntListSize size, *, TensorOptions options=None) -> Tensor
    doc: An unset tensor with the options of self.
    variants: [method]
    composite: new_empty

  - op: new_zeros(Tensor self, IntListSize size, *, TensorOptions options=None) -> Tensor
    doc: Zeros with the options of self.
    variants: [method]
    composite: new_zeros

  - op: new_ones(Tensor self, IntListSize size, *, TensorOptions options=None) -> Tensor
    doc: Ones with the options of self.
    variants: [method]
    composite: new_ones

  - op: new_full(Tensor self, IntListSize size, Scalar fill_value, *, TensorOptions options=None) -> Tensor
    doc: One value with the options of self.
    variants: [method]
    composite: new_full
