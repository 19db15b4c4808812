// Copies that involve a GPU. This header needs no CUDA toolkit.
#pragma once

#include "tensel/core/tensor_base.h"

namespace tensel::cuda {

/// As cpu::copy, where either tensor or both are on a GPU.
void copy(const TensorBase& target, const TensorBase& source);
void fill(const TensorBase& target, const Scalar& value);

}  // namespace tensel::cuda
