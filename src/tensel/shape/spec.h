#pragma once

#include "tensel/core/tensor_base.h"

namespace tensel {

/// What a shape function says about a result before it is allocated.
struct Spec {  // NOLINT(bugprone-exception-escape): moving a DimVector cannot fail.
  Spec(IntList sizes, ScalarType dtype, IntList strides = {})
      : sizes(sizes), strides(strides), dtype(dtype) {}

  DimVector sizes;
  DimVector strides;  ///< Packed in some order; none means contiguous.
  ScalarType dtype;
};

/// The strides of a new tensor that is like `source` in `format`. Preserve keeps the order of the
/// dimensions in memory.
DimVector strides_like(const Geometry& source, MemoryFormat format = MemoryFormat::Preserve);

/// `sizes` without the reduced dimensions, or with each as 1.
inline DimVector reduced_sizes(IntList sizes, DimSet dims, bool keepdim) {
  DimVector result;
  for (int64_t d = 0; d < sizes.ssize(); ++d) {
    if (keepdim || !dims.contains(d)) result.push_back(dims.contains(d) ? 1 : sizes[d]);
  }
  return result;
}

}  // namespace tensel
