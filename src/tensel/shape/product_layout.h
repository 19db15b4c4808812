// Any product of tensors as strided batches of matrix products, for every device's kernel.
#pragma once

#include "tensel/core/tensor_base.h"
#include "tensel/shape/batch_dims.h"

namespace tensel {

/// c = a @ b + addend, with matmul's rules for vectors and broadcasting. Strides count elements.
/// Those of dimensions that broadcast, have size 1 or are missing are zero.
struct ProductLayout {
  struct Strides {
    int64_t row;
    int64_t column;
    int64_t batch;
  };

  /// The sizes fit one another. `addend` may be undefined. linear's weight is a transposed `b`.
  TENSEL_ALWAYS_INLINE ProductLayout(const TensorBase& result, const TensorBase& left,
                                     const TensorBase& right, const TensorBase& term,
                                     bool transposes_right) {
    const Geometry& l = left.impl();
    const Geometry& r = right.impl();
    const Geometry& out = result.impl();
    const Geometry& extra = term.defined() ? term.impl() : out;
    const bool has_rows = l.dim() > 1;
    const bool has_columns = r.dim() > 1;
    const bool swaps = transposes_right || !has_columns;
    m = has_rows ? l.size(l.dim() - 2) : 1;
    n = has_columns ? out.size(out.dim() - 1) : 1;
    k = l.size(l.dim() - 1);
    a = {broadcast_stride(l, 1), broadcast_stride(l, 0), 0};
    b = {broadcast_stride(r, swaps ? 0 : 1), broadcast_stride(r, swaps ? 1 : 0), 0};
    const auto like_result = [&](const Geometry& geometry) {
      return Strides{has_rows ? broadcast_stride(geometry, has_columns ? 1 : 0) : 0,
                     has_columns ? broadcast_stride(geometry, 0) : 0, 0};
    };
    c = like_result(out);
    addend = term.defined() ? like_result(extra) : c;

    const int64_t matrix_rank = int64_t{has_rows} + int64_t{has_columns};
    if (out.dim() == matrix_rank) return;
    for (int64_t d = 0; d + matrix_rank < out.dim(); ++d) {
      const int64_t from_end = d + matrix_rank;
      outer.add_outer(out.size(out.dim() - 1 - from_end),
                      {broadcast_stride(l, d + 2), broadcast_stride(r, d + 2),
                       broadcast_stride(extra, from_end), broadcast_stride(out, from_end)});
    }
    const auto [size, strides] = outer.take_longest();
    batches = size;
    a.batch = strides[0];
    b.batch = strides[1];
    addend.batch = strides[2];
    c.batch = strides[3];
  }

  /// Each of the batches multiplies [m, k] by [k, n].
  int64_t batches = 1;
  int64_t m;
  int64_t n;
  int64_t k;
  Strides a;
  Strides b;
  Strides addend;
  Strides c;
  /// The batch dimensions that one stride cannot cover, with offsets for a, b, addend and c.
  BatchDims<4> outer;
};

}  // namespace tensel
