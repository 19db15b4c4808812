#include "tensel/runtime/index_plan.h"

#include "tensel/shape/repeats.h"

namespace tensel {
namespace {

int operands_for(int64_t index_count) {
  TENSEL_CHECK_INDEX(index_count <= IndexPlan::kMaxIndices, "at most ", IndexPlan::kMaxIndices,
                     " dimensions can be indexed by tensors, not ", index_count);
  return IndexPlan::kFirstIndex + static_cast<int>(index_count);
}

}  // namespace

template <class Stride>
void IndexPlan::set_operand(int operand, const TensorImpl& tensor, const Stride& stride_along) {
  data[operand] = tensor.data();
  dtypes[operand] = tensor.dtype();
  for (int64_t d = 0; d < rank; ++d) {
    if (sizes[d] > 1) strides[operand][d] = stride_along(d) * tensor.element_size();
  }
}

void IndexPlan::set_dense(const TensorImpl& dense) {
  set_operand(kDense, dense, [&](int64_t d) {
    const int64_t own = d - (rank - dense.dim());
    return own >= 0 && dense.size(own) > 1 ? dense.stride(own) : 0;
  });
}

IndexPlan::IndexPlan(const TensorImpl& dense, const TensorImpl& indexed, IntList dims,
                     ArrayRef<TensorBase> indices, const IndexedShape& shape, bool wraps)
    : IterationPlan(shape.sizes, operands_for(dims.ssize())) {
  check_readable(numel());
  set_dense(dense);
  set_operand(kIndexed, indexed, [&](int64_t d) { return shape.source_stride(indexed, dims, d); });
  for (int k = 0; k < index_count(); ++k) {
    const TensorImpl& index = indices[k].impl();
    set_operand(kFirstIndex + k, index, [&](int64_t d) { return shape.index_stride(index, d); });
    along[k] = IndexedDim(indexed, dims[k], wraps);
  }
}

IndexPlan::IndexPlan(const TensorImpl& dense, const TensorImpl& indexed, int64_t dim,
                     const TensorImpl& index, bool wraps)
    : IterationPlan(index.sizes(), operands_for(1)) {
  check_readable(numel());
  set_dense(dense);
  set_operand(kIndexed, indexed, [&](int64_t d) { return d == dim ? 0 : indexed.stride(d); });
  set_tensor(kFirstIndex, index);
  along[0] = IndexedDim(indexed, dim, wraps);
}

void IndexPlan::arrange_for_scatter() {
  // The dimensions that only the indices move along tie, which keeps them in order.
  DimVector steps(IntList(strides[kIndexed], static_cast<size_t>(rank)));
  for (int64_t& step : steps) {
    if (step == 0) step = along[index_count() - 1].stride;
  }
  arrange(dims_by_stride(steps));
}

bool IndexPlan::indices_are_constant(int64_t dim) const {
  for (int k = kFirstIndex; k < operand_count; ++k) {
    if (strides[k][dim] != 0) return false;
  }
  return true;
}

}  // namespace tensel
