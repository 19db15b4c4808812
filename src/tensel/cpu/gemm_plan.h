// How a product is computed: by which kernel, in which blocks, and what is copied on the way.
#pragma once

#include <cstdint>

#include "tensel/cpu/gemm_kernels.h"

namespace tensel::cpu {

/// A product, with what its matrices hold.
struct GemmProblem {
  Product product;
  ScalarType input_dtype;     ///< Of a and b.
  ScalarType output_dtype;    ///< Of c and the addend.
  const PanelPacker* packer;  ///< Stands in for b unless null.
};

enum class GemmMethod : uint8_t { Outer, Dot, SingleDot };

/// Follows from the whole problem and never from a thread's share, as the order of sums does.
struct GemmPlan {
  GemmMethod method;
  bool pack_a;    ///< Into contiguous rows.
  bool pack_b;    ///< Into panels for Outer, and contiguous columns otherwise.
  bool buffer_c;  ///< Sums gather in a buffer, and are converted or scattered at the end.
  // A region of c is finished before the next begins. Within it, each block of b meets every row.
  int64_t region_rows;
  int64_t region_columns;
  int64_t block_depth;
  int64_t block_columns;
};

/// Transposes the problem's product if that is faster.
GemmPlan plan_gemm(GemmProblem& problem, const GemmKernels& kernels);

/// Rounds up to a multiple of a power of two.
constexpr int64_t pad_to(int64_t count, int64_t unit) { return (count + unit - 1) & -unit; }

}  // namespace tensel::cpu
