namespace: tensel
doc: Copies, conversions and changes of storage.
operators:
  - op: copy_(Tensor! self, Tensor src, bool non_blocking=False) -> Tensor!
    doc: Converts and broadcasts src into self, from any device.
    require:
      broadcasts_to(src, self): cannot copy size {shape(src)} into size {shape(self)}
    composite: copy_

  - op: fill_(Tensor! self, Scalar value) -> Tensor!
    doc: Sets every element.
    variants: [function]
    composite: fill_

  - op: fill_(Tensor! self, Tensor value) -> Tensor!
    doc: Sets every element from a 0-dim tensor.
    variants: [function]
    require:
      scalar(value): value must be a 0-dim tensor, not size {shape(value)}
    composite: fill_

  - op: zero_(Tensor! self) -> Tensor!
    doc: Sets every element to zero.
    composite: zero_

  - op: clone(Tensor self, *, MemoryFormat? memory_format=None) -> Tensor
    doc: A copy in new storage, by default with the dimensions in the same order in memory.
    variants: &forms [function, method]
    composite: clone

  - op: contiguous(Tensor self, *, MemoryFormat memory_format=contiguous_format) -> Tensor
    doc: self if it is laid out in the format, and otherwise such a copy.
    variants: [method]
    composite: contiguous

  - op: to(Tensor self, ScalarType dtype, bool non_blocking=False, bool copy=False, MemoryFormat? memory_format=None) -> Tensor
    doc: self in another dtype. It is self itself if nothing changes and copy is false.
    <<: &to {variants: [method], composite: to}

  - op: to(Tensor self, TensorOptions options=None, bool non_blocking=False, bool copy=False, MemoryFormat? memory_format=None) -> Tensor
    doc: self on another device, in another dtype, or both.
    <<: *to

  - op: to(Tensor self, Device device, ScalarType dtype, bool non_blocking=False, bool copy=False, MemoryFormat? memory_format=None) -> Tensor
    doc: self on a device and in a dtype.
    <<: *to

  - op: to(Tensor self, Tensor other, bool non_blocking=False, bool copy=False, MemoryFormat? memory_format=None) -> Tensor
    doc: self with the dtype and device of other.
    <<: *to

  - op: type_as(Tensor self, Tensor other) -> Tensor
    doc: self with the dtype and device of other.
    variants: [method]
    composite: type_as

  - op: toType(Tensor self, ScalarType dtype) -> Tensor
    doc: self in another dtype.
    variants: [method]
    composite: to_type

  - op: cpu(Tensor self) -> Tensor
    doc: self in host memory.
    variants: [method]
    composite: to_cpu

  - op: cuda(Tensor self) -> Tensor
    doc: self on a GPU, which is the first unless it is on one already.
    variants: [method]
    composite: to_cuda

  - op: item(Tensor self) -> Scalar
    doc: The value of a tensor with one element.
    variants: [method]
    composite: item

  - op: set_(Tensor! self, Storage source, int storage_offset, IntListSize size, IntListStride stride=[]) -> Tensor!
    doc: Points self at a geometry inside a storage.
    view: storage_geometry

  - op: set_(Tensor! self, Storage source) -> Tensor!
    doc: Points self at a whole storage, as a vector.
    view: storage_geometry

  - op: set_(Tensor! self, Tensor source, int storage_offset, IntListSize size, IntListStride stride=[]) -> Tensor!
    doc: Points self at a geometry that starts storage_offset elements into source.
    view: storage_geometry

  - op: set_(Tensor! self, Tensor source) -> Tensor!
    doc: Gives self the storage and geometry of source.
    view: storage_geometry

  - op: set_(Tensor! self) -> Tensor!
    doc: Makes self empty, with a storage of its own.
    view: storage_geometry

  - op: is_set_to(Tensor self, Tensor tensor) -> bool
    doc: Whether both have the same storage, offset, sizes and strides.
    variants: [method]
    composite: is_set_to

  - op: resize_(Tensor! self, IntListSize size, *, MemoryFormat? memory_format=None) -> Tensor!
    doc: Gives self a new size over its storage, which grows if need be. New elements are not set.
    composite: resize_

  - op: resize_as_(Tensor! self, Tensor the_template, *, MemoryFormat? memory_format=None) -> Tensor!
    doc: Resizes to the sizes of the_template.
    composite: resize_as_
