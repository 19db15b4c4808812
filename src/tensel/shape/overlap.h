// Whether tensors share memory, with each other or with themselves.
#pragma once

#include "tensel/core/tensor_impl.h"

namespace tensel {

/// Whether the address ranges of the two meet. Interleaved tensors count as overlapping.
inline bool may_overlap(const TensorImpl& a, const TensorImpl& b) {
  if (a.numel() == 0 || b.numel() == 0) return false;
  const auto a_begin = reinterpret_cast<uintptr_t>(a.data());
  const auto b_begin = reinterpret_cast<uintptr_t>(b.data());
  const TensorImpl& lower = a_begin <= b_begin ? a : b;
  const uintptr_t gap = a_begin <= b_begin ? b_begin - a_begin : a_begin - b_begin;
  const int64_t extent = lower.is_contiguous() ? lower.numel() : lower.extent();
  return gap < static_cast<uintptr_t>(extent * lower.element_size());
}

/// The exact answer, which is no for two columns of a matrix. It may visit every element.
bool share_a_byte(const TensorImpl& a, const TensorImpl& b);

/// Whether each element of one lies exactly on the same element of the other.
inline bool coincide(const TensorImpl& a, const TensorImpl& b) {
  return &a == &b || (a.data() == b.data() && a.element_size() == b.element_size() &&
                      a.sizes() == b.sizes() && a.strides() == b.strides());
}

namespace detail {
bool strided_overlaps_itself(const Geometry& geometry);
}

/// Whether two positions share an element. Exact.
inline bool overlaps_itself(const Geometry& geometry) {
  return !geometry.is_contiguous() && detail::strided_overlaps_itself(geometry);
}

}  // namespace tensel
