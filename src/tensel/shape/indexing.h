// What reading and writing through indices have in common.
#pragma once

#include "tensel/core/tensor_base.h"

namespace tensel {

/// How a scatter joins a value with the element that it lands on.
enum Combine : uint8_t { kAssign, kAdd, kMultiply, kMaximum, kMinimum };

/// The sizes of a tensor whose rising `dims` are indexed. The indices' broadcast shape replaces
/// those dimensions if they are adjacent, and otherwise goes first.
struct IndexedShape {
  IndexedShape(IntList source_sizes, IntList dims, ArrayRef<TensorBase> indices);

  /// The strides along one of `sizes`: zero where the tensor does not vary.
  int64_t source_stride(const Geometry& source, IntList dims, int64_t dim) const;
  int64_t index_stride(const Geometry& index, int64_t dim) const;

  DimVector sizes;
  int64_t first;  ///< Where the indices' shape starts in `sizes`.
  int64_t count;  ///< Its rank.
};

/// Refuses an index that, outside `dim`, reaches beyond a tensor of `sizes`.
void check_index_fits(IntList index_sizes, const char* name, IntList sizes, int64_t dim);

inline void check_enough_source(int64_t picked, const TensorBase& source) {
  TENSEL_CHECK(picked <= source.numel(), "mask picks ", picked, " elements, but source has only ",
               source.numel());
}

}  // namespace tensel
