#include "tensel/ops/kernels/attention.h"

namespace tensel::shape {

Spec tiled_attention_shape(const TensorBase& query, const TensorBase& /*key*/,
                           const TensorBase& /*value*/, const TensorBase& /*mask*/,
                           bool /*is_causal*/, double /*scale*/, IntList size) {
  // Heads that were split off by a transpose then join again without a copy.
  const bool like_query =
      !query.is_contiguous() && size.size() == 4 && query.sizes() == size && query.stride(3) == 1;
  if (like_query) return {size, query.dtype(), strides_like(query.impl())};
  return {size, query.dtype()};
}

}  // namespace tensel::shape
