// Copies on any device.
#pragma once

#include "tensel/core/tensor_base.h"

namespace tensel::dispatch {

/// Converts and broadcasts `source` into `target`, which is writable and which it fits. The two
/// may overlap.
void copy(const TensorBase& target, const TensorBase& source);
void fill(const TensorBase& target, const Scalar& value);
/// A copy in new storage.
TensorBase clone(const TensorBase& source, ScalarType dtype, Device device,
                 MemoryFormat format = MemoryFormat::Preserve);
inline TensorBase clone(const TensorBase& source) {
  return clone(source, source.dtype(), source.device());
}
/// An uninitialised tensor with the sizes of `source`.
TensorBase allocate_like(const TensorBase& source, ScalarType dtype, Device device,
                         MemoryFormat format = MemoryFormat::Preserve);

/// Gives `tensor` these sizes and strides, growing its storage if need be. It is unchanged if
/// that fails.
void resize(const TensorBase& tensor, IntList sizes, IntList strides);

}  // namespace tensel::dispatch
