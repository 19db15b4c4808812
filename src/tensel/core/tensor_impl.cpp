#include "tensel/core/tensor_impl.h"

#include <utility>

namespace tensel {

void TensorImpl::release() noexcept {
  if (references_.release()) delete this;
}

void TensorImpl::swap_contents(TensorImpl& other) noexcept {
  swap(other);
  std::swap(storage_, other.storage_);
}

size_t TensorImpl::needed_bytes() const {
  if (numel() == 0) return 0;
  return static_cast<size_t>(checked_mul(checked_add(offset(), extent()), element_size()));
}

void TensorImpl::check_bounds() const {
  TENSEL_CHECK(needed_bytes() <= storage_->nbytes(), "size ", sizes(), ", stride ", strides(),
               " and offset ", offset(), " need ", needed_bytes(), " bytes, but the storage has ",
               storage_->nbytes());
}

}  // namespace tensel
