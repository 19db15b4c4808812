// Copies between CPU tensors, for hand-written kernels to build on.
#pragma once

#include "tensel/core/tensor_base.h"

namespace tensel::cpu {

/// Converts and broadcasts `source` into `target`. The shapes fit and the two do not overlap.
void copy(const TensorBase& target, const TensorBase& source);
/// Sets every element, converting as a cast does.
void fill(const TensorBase& target, const Scalar& value);
/// `tensor` itself if it is contiguous and of `dtype`; otherwise such a copy.
TensorBase packed(const TensorBase& tensor, ScalarType dtype);

}  // namespace tensel::cpu
