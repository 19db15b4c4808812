// How a loop over several tensors walks their memory. Every device's drivers start from this.
#pragma once

#include "tensel/core/tensor_impl.h"

namespace tensel {

/// The most results, tensors and numbers that one formula takes.
inline constexpr int kMaxOperands = 32;

/// One shape, and each operand's byte strides along it. Build it in this order: set the operands,
/// ask for memory_order(), set any results that were laid out by it, then arrange().
struct IterationPlan {
  IterationPlan(IntList shape, int operand_count);

  /// Broadcasts `tensor` to the shape.
  void set_tensor(int operand, const TensorImpl& tensor);
  /// The result of a reduction, whose strides along `reduced` become zero.
  void set_reduced(int operand, const TensorImpl& tensor, DimSet reduced);
  /// One value in host memory, for every position.
  void set_constant(int operand, const void* value, ScalarType dtype);

  /// The dimensions from innermost to outermost. Earlier operands have the first say.
  DimVector memory_order() const;
  /// Puts dimension `order[0]` first, drops those of size 1 and merges those that every operand
  /// crosses in one stride. At least two dimensions remain.
  void arrange(IntList order);

  int64_t numel() const { return product(IntList(sizes, static_cast<size_t>(rank))); }
  bool is_constant(int operand) const { return ((constants >> operand) & 1U) != 0; }

  int operand_count;
  uint32_t constants = 0;
  int64_t rank;
  char* data[kMaxOperands];
  ScalarType dtypes[kMaxOperands];
  int64_t sizes[kMaxRank];
  int64_t strides[kMaxOperands][kMaxRank + 1];  // The padding spreads the rows over cache sets.
};

}  // namespace tensel
