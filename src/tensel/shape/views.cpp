// View geometry. Each function edits a copy of the input's geometry; the wrapper refreshes it.
#include "tensel/ops/kernels/views.h"

#include <algorithm>

#include "tensel/core/idle_strides.h"
#include "tensel/shape/reshape.h"

namespace tensel::shape {
namespace {

void check_has_dims(const Geometry& view) {
  TENSEL_CHECK_INDEX(view.dim() > 0, "a 0-dim tensor has no dimension to index");
}

void advance(Geometry& view, int64_t dim, int64_t steps) {
  view.set_offset(checked_add(view.offset(), checked_mul(steps, view.stride(dim))));
}

/// A stride for a dimension of size 1 that stands just outside `dim`.
int64_t stride_outside(const Geometry& view, int64_t dim) {
  return dim < view.dim() ? checked_mul(view.size(dim), view.stride(dim)) : 1;
}

/// The stride of every `step`-th position. One that overflows is never used to step, since it
/// leaves a single position.
int64_t stepped(int64_t stride, int64_t step) {
  int64_t result = 0;
  return __builtin_mul_overflow(stride, step, &result) || result > kLargestIdleStride ? stride
                                                                                      : result;
}

}  // namespace

void view_geometry(TensorImpl& view, IntList size) {
  TENSEL_CHECK(try_reshape(view, size), "size ", view.sizes(), " with stride ", view.strides(),
               " cannot be viewed as ", size, "; use reshape, which copies when it must");
}

void unflatten_geometry(TensorImpl& view, int64_t dim, IntList sizes) {
  DimVector shape(view.sizes().slice(0, dim));
  shape.append(sizes);
  shape.append(view.sizes().slice(dim + 1));
  view_geometry(view, shape);
}

void expand_geometry(TensorImpl& view, IntList size, bool /*implicit*/) {
  const Geometry source(view);
  const int64_t extra = size.ssize() - source.dim();
  TENSEL_CHECK(extra >= 0, "cannot expand size ", source.sizes(), " to fewer dimensions, ", size);
  view.set_rank(size.ssize());
  for (int64_t d = size.ssize() - 1; d >= 0; --d) {
    const bool is_new = d < extra;
    const int64_t old_size = is_new ? 1 : source.size(d - extra);
    const int64_t new_size = size[d] == -1 && !is_new ? old_size : size[d];
    TENSEL_CHECK(new_size == old_size || (old_size == 1 && new_size >= 0), "cannot expand size ",
                 source.sizes(), " to ", size, " at dimension ", d);
    int64_t stride = 0;
    if (new_size == old_size && source.dim() > 0) {
      stride = is_new ? stride_outside(view, d + 1) : source.stride(d - extra);
    }
    view.set_dim(d, new_size, stride);
  }
}

void strided_geometry(TensorImpl& view, IntList size, IntList stride,
                      std::optional<int64_t> storage_offset) {
  const int64_t offset = storage_offset.value_or(view.offset());
  view.swap_contents(view_of(view.storage(), view.dtype(), offset, size, stride).impl());
}

void transpose_geometry(TensorImpl& view, int64_t dim0, int64_t dim1) {
  const int64_t size = view.size(dim0);
  const int64_t stride = view.stride(dim0);
  view.set_dim(dim0, view.size(dim1), view.stride(dim1));
  view.set_dim(dim1, size, stride);
}

void matrix_transpose_geometry(TensorImpl& view) {
  if (view.dim() >= 2) transpose_geometry(view, view.dim() - 2, view.dim() - 1);
}

void permute_geometry(TensorImpl& view, IntList dims) {
  const Geometry source(view);
  wrap_dims(dims, source.dim());
  for (int64_t d = 0; d < source.dim(); ++d) {
    const int64_t from = wrap_dim(dims[d], source.dim());
    view.set_dim(d, source.size(from), source.stride(from));
  }
}

void squeeze_geometry(TensorImpl& view) { squeeze_geometry(view, DimSet::all(view.dim())); }

void squeeze_geometry(TensorImpl& view, DimSet dim) {
  for (int64_t d = view.dim() - 1; d >= 0; --d) {
    if (dim.contains(d) && view.size(d) == 1) view.erase_dim(d);
  }
}

void unsqueeze_geometry(TensorImpl& view, int64_t dim) {
  view.insert_dim(dim, 1, stride_outside(view, dim));
}

void select_geometry(TensorImpl& view, int64_t dim, int64_t index) {
  check_has_dims(view);
  const int64_t size = view.size(dim);
  TENSEL_CHECK_INDEX(-size <= index && index < size, "index ", index,
                     " is out of range for dimension ", dim, " of size ", view.sizes());
  advance(view, dim, index < 0 ? index + size : index);
  view.erase_dim(dim);
}

void slice_geometry(TensorImpl& view, int64_t dim, std::optional<int64_t> start,
                    std::optional<int64_t> end, int64_t step) {
  check_has_dims(view);
  TENSEL_CHECK_VALUE(step > 0, "step must be positive, not ", step, "; flip reverses a dimension");
  const int64_t size = view.size(dim);
  const auto bounded = [size](int64_t bound, int64_t least) {
    return std::clamp(bound < 0 ? bound + size : bound, least, size);
  };
  const int64_t first = bounded(start.value_or(0), 0);
  const int64_t span = bounded(end.value_or(size), first) - first;
  advance(view, dim, first);
  view.set_dim(dim, step == 1 ? span : ceil_div(span, step), stepped(view.stride(dim), step));
}

void narrow_geometry(TensorImpl& view, int64_t dim, int64_t start, int64_t length) {
  TENSEL_CHECK(view.dim() > 0, "a 0-dim tensor cannot be narrowed");
  const int64_t size = view.size(dim);
  TENSEL_CHECK_INDEX(-size <= start && start <= size, "start ", start,
                     " is out of range for dimension ", dim, " of size ", view.sizes());
  const int64_t first = start < 0 ? start + size : start;
  TENSEL_CHECK(0 <= length && length <= size - first, "length ", length, " from ", start,
               " does not fit dimension ", dim, " of size ", view.sizes());
  advance(view, dim, first);
  view.set_dim(dim, length, view.stride(dim));
}

void unfold_geometry(TensorImpl& view, int64_t dimension, int64_t size, int64_t step) {
  const bool is_scalar = view.dim() == 0;
  const int64_t length = is_scalar ? 1 : view.size(dimension);
  const int64_t stride = is_scalar ? 1 : view.stride(dimension);
  TENSEL_CHECK(0 <= size && size <= length, "a window of ", size, " does not fit dimension ",
               dimension, " of size ", view.sizes());
  TENSEL_CHECK(step > 0, "step must be positive, not ", step);
  if (!is_scalar) {
    view.set_dim(dimension, checked_add((length - size) / step, 1), stepped(stride, step));
  }
  view.insert_dim(view.dim(), size, stride);
}

void diagonal_geometry(TensorImpl& view, int64_t offset, int64_t dim1, int64_t dim2) {
  const int64_t length = offset >= 0 ? std::min(view.size(dim1), view.size(dim2) - offset)
                                     : std::min(view.size(dim1) + offset, view.size(dim2));
  if (length > 0) advance(view, offset >= 0 ? dim2 : dim1, offset >= 0 ? offset : -offset);
  const int64_t stride = diagonal_stride(view.stride(dim1), view.stride(dim2));
  view.erase_dim(std::max(dim1, dim2));
  view.erase_dim(std::min(dim1, dim2));
  view.insert_dim(view.dim(), std::max<int64_t>(length, 0), stride);
}

}  // namespace tensel::shape
