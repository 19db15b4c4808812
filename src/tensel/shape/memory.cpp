// The geometries that set_ gives a tensor.
#include "tensel/ops/kernels/memory.h"

namespace tensel::shape {
namespace {

void point_at(TensorImpl& view, StorageImpl& storage, int64_t offset, IntList size,
              IntList stride) {
  TENSEL_CHECK(storage.device() == view.device(), "the tensor is on ", view.device(),
               " but the storage is on ", storage.device());
  view.swap_contents(view_of(storage, view.dtype(), offset, size, stride).impl());
}

void check_same_dtype(const TensorImpl& view, ScalarType dtype) {
  TENSEL_CHECK(dtype == view.dtype(), "the tensor is ", view.dtype(), " but the source is ", dtype);
}

}  // namespace

void storage_geometry(TensorImpl& view, const Storage& source, int64_t storage_offset, IntList size,
                      IntList stride) {
  point_at(view, source.impl(), storage_offset, size, stride);
}

void storage_geometry(TensorImpl& view, const Storage& source) {
  point_at(view, source.impl(), 0, static_cast<int64_t>(source.nbytes()) / view.element_size(), {});
}

void storage_geometry(TensorImpl& view, const TensorBase& source, int64_t storage_offset,
                      IntList size, IntList stride) {
  check_same_dtype(view, source.dtype());
  const int64_t offset = checked_add(source.storage_offset(), storage_offset);
  point_at(view, source.impl().storage(), offset, size, stride);
}

void storage_geometry(TensorImpl& view, const TensorBase& source) {
  storage_geometry(view, source, 0, source.sizes(), source.strides());
}

void storage_geometry(TensorImpl& view) {
  storage_geometry(view, Storage(0, view.dtype(), view.device()));
}

}  // namespace tensel::shape
