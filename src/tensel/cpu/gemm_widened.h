// Products of small matrices of integers or 16-bit floats, for which packing would cost more than
// multiplying. Several matrices at a time are widened whole, to int64 or float.
#pragma once

#include "tensel/cpu/gemm_kernels.h"

namespace tensel::cpu {

bool suits_widening(ScalarType dtype, const GemmShape& shape);

void multiply_widened(ScalarType dtype, const ProductView& product);

}  // namespace tensel::cpu
