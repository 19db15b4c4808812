// Shapes of batches of matrices, which are a tensor's last two dimensions.
#pragma once

#include <algorithm>

#include "tensel/shape/broadcast.h"
#include "tensel/shape/spec.h"

namespace tensel {

inline void check_matrices(const char* name, const TensorBase& tensor) {
  TENSEL_CHECK(tensor.dim() >= 2, name, " must have at least 2 dimensions, not size ",
               tensor.sizes());
}

inline void check_square(const char* name, const TensorBase& tensor) {
  check_matrices(name, tensor);
  TENSEL_CHECK(tensor.size(-1) == tensor.size(-2), name, " must hold square matrices, not size ",
               tensor.sizes());
}

/// The sizes before the last `inner_rank`.
inline IntList batch_sizes(const TensorBase& tensor, int64_t inner_rank = 2) {
  return IntList(tensor.sizes().data(), static_cast<size_t>(tensor.dim() - inner_rank));
}

/// Whether the right-hand side `b` holds one vector, or one for each matrix of `a`.
inline bool holds_vectors(const TensorBase& b, const TensorBase& a) {
  return b.dim() == 1 || b.sizes() == batch_sizes(a, 1);
}

inline Spec vectors_spec(IntList batch, int64_t length, ScalarType dtype) {
  Spec spec(batch, dtype);
  spec.sizes.push_back(length);
  return spec;
}

/// Matrices that lie column by column, as LAPACK and so PyTorch leave them.
inline Spec column_major_spec(IntList batch, int64_t rows, int64_t columns, ScalarType dtype) {
  Spec spec(batch, dtype);
  spec.sizes.append({rows, columns});
  checked_numel(spec.sizes);
  const int64_t rank = batch.ssize();
  spec.strides.resize(rank);
  spec.strides.append({1, std::max<int64_t>(rows, 1)});
  int64_t stride = spec.strides.back() * std::max<int64_t>(columns, 1);
  for (int64_t d = rank - 1; d >= 0; --d) {
    spec.strides[d] = stride;
    stride *= std::max<int64_t>(batch[d], 1);
  }
  return spec;
}

}  // namespace tensel
