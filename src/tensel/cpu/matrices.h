// A tensor as a numbered batch of matrices.
#pragma once

#include <utility>

#include "tensel/core/visit_dtype.h"
#include "tensel/shape/matrices.h"

namespace tensel::cpu {

/// Strides count elements.
class Matrices {
 public:
  /// The tensor's leading dimensions broadcast to `batch`. With an `inner_rank` of 1, its last
  /// dimension is one column.
  Matrices(const TensorBase& tensor, IntList batch, int64_t inner_rank = 2)
      : dtype(tensor.dtype()), count(product(batch)), data_(tensor.impl().data()) {
    const TensorImpl& impl = tensor.impl();
    const int64_t first = impl.dim() - inner_rank;
    rows = impl.size(first);
    row_stride = impl.stride(first);
    columns = inner_rank == 2 ? impl.size(first + 1) : 1;
    column_stride = inner_rank == 2 ? impl.stride(first + 1) : rows;
    for (int64_t d = batch.ssize() - 1, own = first - 1; d >= 0; --d, --own) {
      if (batch[d] == 1) continue;
      const int64_t stride = own >= 0 && impl.size(own) != 1 ? impl.stride(own) : 0;
      if (!sizes_.empty() && stride == strides_.back() * sizes_.back()) {
        sizes_.back() *= batch[d];
      } else {
        sizes_.push_back(batch[d]);
        strides_.push_back(stride);
      }
    }
  }
  explicit Matrices(const TensorBase& tensor, int inner_rank = 2)
      : Matrices(tensor, batch_sizes(tensor, inner_rank), inner_rank) {}

  void transpose() {
    std::swap(rows, columns);
    std::swap(row_stride, column_stride);
  }

  /// The first element of one matrix.
  template <class T>
  T* at(int64_t index) const {
    T* first = static_cast<T*>(data_);
    if (sizes_.empty()) return first;
    for (int64_t d = 0; d + 1 < sizes_.ssize(); index /= sizes_[d++]) {
      first += index % sizes_[d] * strides_[d];
    }
    return first + index * strides_.back();
  }

  /// From any multiple of run_length(), that many matrices lie run_stride() apart.
  int64_t run_length() const { return sizes_.empty() ? 1 : sizes_[0]; }
  int64_t run_stride() const { return sizes_.empty() ? 0 : strides_[0]; }

  ScalarType dtype;
  int64_t count, rows, columns, row_stride, column_stride;

 private:
  void* data_;
  DimVector sizes_, strides_;  // Of the merged batch dimensions, innermost first.
};

template <class Body>
void visit_float_or_double(ScalarType dtype, const Body& body) {
  visit_dtype<DtypeSet::of(kFloat, kDouble)>(dtype, body);
}

}  // namespace tensel::cpu
