#include "tensel/runtime/iteration_plan.h"

#include "tensel/shape/dim_order.h"

namespace tensel {

IterationPlan::IterationPlan(IntList shape, int operand_count)
    : operand_count(operand_count), rank(shape.ssize()) {
  for (int64_t d = 0; d < rank; ++d) {
    sizes[d] = shape[d];
    for (int k = 0; k < operand_count; ++k) strides[k][d] = 0;
  }
}

void IterationPlan::set_tensor(int operand, const TensorImpl& tensor) {
  data[operand] = tensor.data();
  dtypes[operand] = tensor.dtype();
  const int64_t extra = rank - tensor.dim();
  const auto width = static_cast<uint64_t>(tensor.element_size());
  for (int64_t d = 0; d < tensor.dim(); ++d) {
    // Unsigned, because a dimension that is never stepped along may have any stride.
    const auto bytes = static_cast<int64_t>(static_cast<uint64_t>(tensor.stride(d)) * width);
    strides[operand][d + extra] = tensor.size(d) == sizes[d + extra] ? bytes : 0;
  }
}

void IterationPlan::set_reduced(int operand, const TensorImpl& tensor, DimSet reduced) {
  data[operand] = tensor.data();
  dtypes[operand] = tensor.dtype();
  const bool keepdim = tensor.dim() == rank;
  int64_t kept = 0;
  for (int64_t d = 0; d < rank; ++d) {
    if (reduced.contains(d)) continue;
    strides[operand][d] = tensor.stride(keepdim ? d : kept++) * tensor.element_size();
  }
}

void IterationPlan::set_constant(int operand, const void* value, ScalarType dtype) {
  data[operand] = static_cast<char*>(const_cast<void*>(value));
  dtypes[operand] = dtype;
  constants |= 1U << operand;
}

DimVector IterationPlan::memory_order() const {
  return dim_order(rank, [&](int64_t a, int64_t b) {
    int verdict = 0;
    for (int k = 0; verdict == 0 && k < operand_count; ++k) {
      verdict = compare_dims(sizes[a], strides[k][a], sizes[b], strides[k][b]);
    }
    return verdict;
  });
}

void IterationPlan::arrange(IntList order) {
  int64_t merged_sizes[kMaxRank];
  int64_t innermost[kMaxRank];  // The original dimension that each merged one starts with.
  int64_t count = 0;
  for (const int64_t d : order) {
    if (sizes[d] == 1) continue;
    bool merges = count > 0;
    for (int k = 0; merges && k < operand_count; ++k) {
      merges = strides[k][d] == strides[k][innermost[count - 1]] * merged_sizes[count - 1];
    }
    if (merges) {
      merged_sizes[count - 1] *= sizes[d];
    } else {
      merged_sizes[count] = sizes[d];
      innermost[count++] = d;
    }
  }

  rank = count > 2 ? count : 2;
  for (int64_t d = 0; d < rank; ++d) sizes[d] = d < count ? merged_sizes[d] : 1;
  for (int k = 0; k < operand_count; ++k) {
    int64_t moved[kMaxRank];
    for (int64_t d = 0; d < rank; ++d) moved[d] = d < count ? strides[k][innermost[d]] : 0;
    strides[k][0] = moved[0];
    strides[k][1] = moved[1];
    for (int64_t d = 2; d < rank; ++d) strides[k][d] = moved[d];
  }
}

}  // namespace tensel
