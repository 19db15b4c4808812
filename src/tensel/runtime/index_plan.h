// How a gather or a scatter walks memory, on any device.
#pragma once

#include "tensel/runtime/iteration_plan.h"
#include "tensel/shape/indexing.h"

namespace tensel {

/// A dimension that indices pick positions of.
struct IndexedDim {
  IndexedDim() = default;
  IndexedDim(const TensorImpl& tensor, int64_t dim, bool wraps)
      : dim(dim),
        size(tensor.size(dim)),
        stride(size > 1 && tensor.numel() > 0 ? tensor.stride(dim) * tensor.element_size() : 0),
        lowest(wraps ? -size : 0) {}

  /// The position in [0, size) that `index` stands for. Throws if there is none.
  TENSEL_ALWAYS_INLINE int64_t position(int64_t index) const {
    if (static_cast<uint64_t>(index) < static_cast<uint64_t>(size)) [[likely]]
      return index;
    TENSEL_CHECK_INDEX(lowest <= index && index < 0, "index ", index,
                       " is out of range for dimension ", dim, " of size ", size);
    return index + size;
  }

  int64_t dim;
  int64_t size;
  int64_t stride;  ///< In bytes.
  int64_t lowest;  ///< The lowest index: -size if indices may count from the end, or else 0.
};

/// Pairs each element of a dense operand (a gather's result, a scatter's values) with one of an
/// indexed operand. That one lies at the indexed operand's own offset plus, for each index operand
/// k, `along[k].position(index) * along[k].stride`. The shape is not empty.
struct IndexPlan : IterationPlan {
  static constexpr int kDense = 0, kIndexed = 1, kFirstIndex = 2;
  static constexpr int kMaxIndices = kMaxOperands - kFirstIndex;

  /// One int64 index for each of `dims`, over `shape`.
  IndexPlan(const TensorImpl& dense, const TensorImpl& indexed, IntList dims,
            ArrayRef<TensorBase> indices, const IndexedShape& shape, bool wraps);
  /// Over the sizes of `index`, which replaces each element's coordinate along `dim`.
  IndexPlan(const TensorImpl& dense, const TensorImpl& indexed, int64_t dim,
            const TensorImpl& index, bool wraps);

  /// Follows the result's memory.
  void arrange_for_gather() { arrange(memory_order()); }
  /// Follows the target's memory, but meets repeated indices in row-major order.
  void arrange_for_scatter();

  int index_count() const { return operand_count - kFirstIndex; }
  /// Whether every index stays the same along a dimension.
  bool indices_are_constant(int64_t dim) const;

  IndexedDim along[kMaxIndices];

 private:
  template <class Stride>
  void set_operand(int operand, const TensorImpl& tensor, const Stride& stride_along);
  void set_dense(const TensorImpl& dense);
};

}  // namespace tensel
