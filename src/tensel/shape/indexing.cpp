#include "tensel/shape/indexing.h"

#include <algorithm>

#include "tensel/ops/kernels/indexing.h"
#include "tensel/shape/broadcast.h"
#include "tensel/shape/dim_order.h"

namespace tensel {
namespace {

DimVector broadcast_index_sizes(ArrayRef<TensorBase> indices) try {
  DimVector sizes;
  for (const TensorBase& index : indices) broadcast_with(sizes, index.sizes());
  return sizes;
} catch (const Error& error) {
  TENSEL_FAIL_AS(IndexError, "the indices' ", error.msg());
}

}  // namespace

IndexedShape::IndexedShape(IntList source_sizes, IntList dims, ArrayRef<TensorBase> indices) {
  const bool adjacent = dims[dims.size() - 1] - dims[0] < dims.ssize();
  first = adjacent ? dims[0] : 0;
  sizes.append(IntList(source_sizes.data(), static_cast<size_t>(first)));
  dims.size() == 1 ? sizes.append(indices[0].sizes())
                   : sizes.append(broadcast_index_sizes(indices));
  count = sizes.ssize() - first;
  const int64_t* next = dims.begin();
  for (int64_t d = first; d < source_sizes.ssize(); ++d) {
    if (next != dims.end() && *next == d) {
      ++next;
    } else {
      sizes.push_back(source_sizes[d]);
    }
  }
}

int64_t IndexedShape::source_stride(const Geometry& source, IntList dims, int64_t dim) const {
  if (first <= dim && dim < first + count) return 0;
  int64_t source_dim = dim < first ? dim : dim - count;
  for (const int64_t indexed : dims) source_dim += static_cast<int64_t>(indexed <= source_dim);
  return source.stride(source_dim);
}

int64_t IndexedShape::index_stride(const Geometry& index, int64_t dim) const {
  const int64_t own = dim - (first + count - index.dim());
  return 0 <= own && own < index.dim() && index.size(own) == sizes[dim] ? index.stride(own) : 0;
}

void check_index_fits(IntList index_sizes, const char* name, IntList sizes, int64_t dim) {
  TENSEL_CHECK(index_sizes.size() == sizes.size(), "index of size ", index_sizes,
               " must have as many dimensions as ", name, " of size ", sizes);
  for (int64_t d = 0; d < sizes.ssize(); ++d) {
    TENSEL_CHECK(d == dim || index_sizes[d] <= sizes[d], "index of size ", index_sizes,
                 " is larger than ", name, " of size ", sizes, " at dimension ", d);
  }
}

Spec shape::gather_elements_shape(const TensorBase& self, int64_t dim, const TensorBase& index,
                                  bool /*wraps*/) {
  if (index.numel() > 0) check_index_fits(index.sizes(), "self", self.sizes(), dim);
  return {index.sizes(), self.dtype()};
}

Spec shape::gather_slices_shape(const TensorBase& self, IntList dims, ArrayRef<TensorBase> indices,
                                bool subscript) {
  const IndexedShape shape(self.sizes(), dims, indices);
  const auto is_contiguous = [](const TensorBase& tensor) { return tensor.is_contiguous(); };
  if (!subscript || (is_contiguous(self) && std::ranges::all_of(indices, is_contiguous))) {
    return {shape.sizes, self.dtype()};
  }
  const DimVector order = dim_order(shape.sizes.ssize(), [&](int64_t a, int64_t b) {
    int verdict = compare_dims(shape.sizes[a], shape.source_stride(self.impl(), dims, a),
                               shape.sizes[b], shape.source_stride(self.impl(), dims, b));
    for (size_t k = 0; verdict == 0 && k < indices.size(); ++k) {
      verdict = compare_dims(shape.sizes[a], shape.index_stride(indices[k].impl(), a),
                             shape.sizes[b], shape.index_stride(indices[k].impl(), b));
    }
    return verdict;
  });
  return {shape.sizes, self.dtype(), packed_strides(shape.sizes, order)};
}

}  // namespace tensel
