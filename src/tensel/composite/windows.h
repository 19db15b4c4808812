// Views that composites move over a tensor, to copy or fill it block by block.
#pragma once

#include "tensel/ops/tensor.h"

namespace tensel::composite {

/// `length` positions from `start` along `dim`, unchecked.
inline Tensor window(const Tensor& tensor, int64_t dim, int64_t start, int64_t length) {
  Tensor result = alias_of(tensor);
  TensorImpl& view = result.impl();
  if (length > 0 && view.numel() > 0) view.set_offset(view.offset() + start * view.stride(dim));
  view.set_dim(dim, length, view.stride(dim));
  view.refresh();
  return result;
}

/// The format of PyTorch's results that follow their input: channels-last if the strides rise from
/// the channels through the last dimension to the first.
inline MemoryFormat suggested_format(const TensorBase& tensor) {
  const TensorImpl& impl = tensor.impl();
  const int64_t rank = impl.dim();
  if ((rank != 4 && rank != 5) || impl.numel() == 0) return MemoryFormat::Contiguous;
  if (impl.stride(1) == 0) return MemoryFormat::Contiguous;
  int64_t least = impl.stride(1);
  for (int64_t step = 0; step < rank; ++step) {
    const int64_t d = step == 0 ? 1 : step == rank - 1 ? 0 : rank - step;
    const bool is_ambiguous = d == 0 && least == impl.stride(1);
    if (impl.stride(d) < least || is_ambiguous) return MemoryFormat::Contiguous;
    least = impl.stride(d) * impl.size(d);
  }
  return rank == 4 ? MemoryFormat::ChannelsLast : MemoryFormat::ChannelsLast3d;
}

inline Tensor allocate_in(MemoryFormat format, IntList sizes, ScalarType dtype, Device device) {
  if (format == MemoryFormat::Contiguous) return allocate(sizes, dtype, device);
  return allocate(sizes, packed_strides(sizes, format), dtype, device);
}

}  // namespace tensel::composite
