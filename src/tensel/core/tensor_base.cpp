#include "tensel/core/tensor_base.h"

#include "tensel/core/idle_strides.h"

namespace tensel {

TensorBase without_storage(IntList sizes, IntList strides, ScalarType dtype, Device device) {
  TensorBase tensor(new TensorImpl(dtype, device));
  if (strides.empty()) {
    tensor.impl().set_contiguous(sizes);
  } else {
    TensorImpl& impl = tensor.impl();
    impl.set_dims(sizes, strides);
    impl.refresh();
    for (int64_t d = 0; d < impl.dim(); ++d) {
      if (strides[d] > kLargestIdleStride && sizes[d] == 1) impl.set_dim(d, 1, kLargestIdleStride);
    }
  }
  return tensor;
}

void TensorBase::refuse_undefined() { TENSEL_FAIL("a tensor is undefined"); }

TensorBase allocate(IntList sizes, ScalarType dtype, Device device) {
  auto* impl = new TensorImpl(dtype, device);
  TensorBase tensor(impl);
  impl->set_contiguous(sizes);
  impl->allocate_storage(impl->numel());
  return tensor;
}

TensorBase allocate(IntList sizes, IntList strides, ScalarType dtype, Device device) {
  TensorBase tensor = without_storage(sizes, strides, dtype, device);
  tensor.impl().allocate_storage(tensor.impl().extent());
  return tensor;
}

TensorBase view_of(StorageImpl& storage, ScalarType dtype, int64_t offset, IntList sizes,
                   IntList strides) {
  check_strides(sizes, strides);
  TENSEL_CHECK(offset >= 0, "storage offset ", offset, " is negative");
  TENSEL_CHECK(reinterpret_cast<uintptr_t>(storage.data()) % element_size(dtype) == 0,
               "the storage is not aligned for ", dtype);
  TensorBase tensor = without_storage(sizes, strides, dtype, storage.device());
  tensor.impl().set_offset(offset);
  tensor.impl().share_storage(storage);
  tensor.impl().check_bounds();
  return tensor;
}

void check_strides(IntList sizes, IntList strides) {
  TENSEL_CHECK(strides.empty() || strides.size() == sizes.size(), "stride ", strides,
               " does not match size ", sizes);
  for (const int64_t stride : strides) {
    TENSEL_CHECK(stride >= 0, "stride ", strides, " has a negative value");
  }
}

}  // namespace tensel
