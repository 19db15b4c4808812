// The layout that layers give their results.
#pragma once

#include "tensel/shape/spec.h"

namespace tensel {

/// Whether an [N, C, H, W] or [N, C, D, H, W] tensor's strides rise in the order C, W, H, (D,) N.
/// As in PyTorch, strides that fit either order count as row-major.
inline bool prefers_channels_last(const Geometry& tensor) {
  const int64_t rank = tensor.dim();
  if ((rank != 4 && rank != 5) || tensor.numel() == 0 || tensor.stride(1) == 0) return false;
  int64_t covered = tensor.stride(1) * tensor.size(1);
  for (int64_t d = rank - 1; d >= 2; --d) {
    if (tensor.stride(d) < covered) return false;
    if (__builtin_mul_overflow(tensor.stride(d), tensor.size(d), &covered)) return false;
  }
  return tensor.stride(0) >= covered && covered != tensor.stride(1);
}

/// A result of these sizes, with the channels innermost or else row-major.
inline Spec layer_spec(IntList sizes, ScalarType dtype, bool channels_last) {
  if (!channels_last) return {sizes, dtype};
  const auto format = sizes.size() == 4 ? MemoryFormat::ChannelsLast : MemoryFormat::ChannelsLast3d;
  return {sizes, dtype, packed_strides(sizes, format)};
}

}  // namespace tensel
