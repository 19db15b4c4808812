#include "tensel/shape/spec.h"

#include "tensel/shape/dim_order.h"

namespace tensel {

DimVector strides_like(const Geometry& source, MemoryFormat format) {
  if (format != MemoryFormat::Preserve) return packed_strides(source.sizes(), format);
  if (source.is_dense()) return source.strides();
  return packed_strides(source.sizes(), dim_order(source.dim(), [&](int64_t a, int64_t b) {
                          return compare_dims(source.size(a), source.stride(a), source.size(b),
                                              source.stride(b));
                        }));
}

}  // namespace tensel
