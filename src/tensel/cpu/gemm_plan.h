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

enum class GemmMethod : uint8_t { Outer, RowSum, Dot, SingleDot };

/// Follows from the whole problem and never from a thread's share, as the order of sums does.
struct GemmPlan {
  bool kernel_widens_a() const { return kernel_widens_b && method == GemmMethod::SingleDot; }

  GemmMethod method;
  bool pack_a;  ///< Into contiguous rows.
  bool pack_b;  ///< Into panels for Outer, rows for RowSum, and columns otherwise.
  bool kernel_widens_b;
  bool has_short_rows;
  bool buffer_c;      ///< Sums gather in a buffer, and are converted or scattered at the end.
  bool copy_addend;   ///< Into that buffer.
  bool is_one_block;  ///< One call of the kernel does a batch, with nothing copied.
  // A region of c is finished before the next begins. Within it, each block of b meets every row.
  int64_t region_rows;
  int64_t region_columns;
  int64_t block_depth;
  int64_t block_columns;
};

/// Transposes the problem's product if that is faster.
GemmPlan plan_gemm(GemmProblem& problem, const GemmKernels& kernels);

/// Computes a block whose `b` is not in panels.
inline void run_kernel(const Product& block, const GemmPlan& plan, const GemmKernels& kernels) {
  const FewRowKernels& few_rows = plan.kernel_widens_b ? kernels.widening : kernels.plain;
  switch (plan.method) {
    case GemmMethod::Outer: return kernels.outer(block, kernels.panel_columns);
    case GemmMethod::RowSum: return few_rows.row_sum(block, plan.has_short_rows);
    case GemmMethod::Dot: return few_rows.dot(block);
    case GemmMethod::SingleDot: return few_rows.single_dot(block.view());
  }
}

/// Rounds up to a multiple of a power of two.
constexpr int64_t pad_to(int64_t count, int64_t unit) { return (count + unit - 1) & -unit; }

}  // namespace tensel::cpu
