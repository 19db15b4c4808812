// The tensor handle without its operators. Kernels use this; users get the generated Tensor.
#pragma once

#include <utility>

#include "tensel/core/accessor.h"
#include "tensel/core/options.h"
#include "tensel/core/scalar.h"
#include "tensel/core/tensor_impl.h"

namespace tensel {

/// A shared handle: copies refer to the same tensor, and `const` does not protect the elements.
class TensorBase {
 public:
  /// An undefined tensor, which every operator refuses.
  constexpr TensorBase() = default;
  /// Takes over one reference.
  explicit TensorBase(TensorImpl* impl) : impl_(impl) {}
  TensorBase(const TensorBase& other) : impl_(other.impl_) {
    if (impl_ != nullptr) impl_->retain();
  }
  TensorBase(TensorBase&& other) noexcept : impl_(std::exchange(other.impl_, nullptr)) {}
  TensorBase& operator=(TensorBase other) & noexcept {
    std::swap(impl_, other.impl_);
    return *this;
  }
  ~TensorBase() {
    if (impl_ != nullptr) impl_->release();
  }

  bool defined() const { return impl_ != nullptr; }
  void reset() { *this = TensorBase(); }
  TensorImpl& impl() const {
    if (impl_ == nullptr) refuse_undefined();
    return *impl_;
  }

  int64_t dim() const { return impl().dim(); }
  int64_t ndimension() const { return dim(); }
  int64_t numel() const { return defined() ? impl_->numel() : 0; }
  IntList sizes() const { return impl().sizes(); }
  IntList strides() const { return impl().strides(); }
  int64_t size(int64_t dim) const { return impl().size(existing_dim(dim)); }
  int64_t stride(int64_t dim) const { return impl().stride(existing_dim(dim)); }
  int64_t storage_offset() const { return impl().offset(); }
  bool is_contiguous() const { return impl().is_contiguous(); }
  bool is_contiguous(MemoryFormat format) const { return impl().is_contiguous(format); }
  bool is_non_overlapping_and_dense() const { return impl().is_dense(); }

  ScalarType scalar_type() const { return impl().dtype(); }
  ScalarType dtype() const { return impl().dtype(); }
  int64_t element_size() const { return impl().element_size(); }
  size_t itemsize() const { return static_cast<size_t>(element_size()); }
  size_t nbytes() const { return static_cast<size_t>(checked_mul(numel(), element_size())); }
  bool is_floating_point() const { return is_floating(dtype()); }
  bool is_signed() const { return dtype() != kBool && dtype() != kByte; }
  Device device() const { return impl().device(); }
  bool is_cpu() const { return device().is_cpu(); }
  bool is_cuda() const { return device().is_cuda(); }
  TensorOptions options() const { return TensorOptions(dtype()).device(device()); }

  Storage storage() const { return {impl().storage(), dtype()}; }
  bool is_same(const TensorBase& other) const { return impl_ == other.impl_; }
  bool is_alias_of(const TensorBase& other) const {
    return &impl().storage() == &other.impl().storage();
  }
  size_t use_count() const { return defined() ? impl_->use_count() : 0; }

  void* data_ptr() const { return impl().data(); }
  const void* const_data_ptr() const { return data_ptr(); }
  /// Like data_ptr(), but refuses read-only memory.
  void* mutable_data_ptr() const {
    check_writable();
    return data_ptr();
  }
  /// The first element. Throws unless T is the dtype's type.
  template <class T>
  T* data_ptr() const {
    TENSEL_CHECK(dtype() == dtype_of<T>, "expected a tensor of ", dtype_of<T>, ", not ", dtype());
    return static_cast<T*>(data_ptr());
  }
  template <class T>
  const T* const_data_ptr() const {
    return data_ptr<const T>();
  }
  template <class T>
  T* mutable_data_ptr() const {
    check_writable();
    return data_ptr<T>();
  }

  template <class T, size_t N>
  TensorAccessor<T, N> accessor() const& {
    static_assert(N > 0, "use item() or data_ptr() for a scalar");
    TENSEL_CHECK(dim() == int64_t{N}, "accessor: expected ", N, " dimensions, not ", dim());
    TENSEL_CHECK(is_cpu(), "accessor: the tensor is on ", device());
    return {data_ptr<T>(), sizes().data(), strides().data()};
  }
  template <class T, size_t N>
  TensorAccessor<T, N> accessor() && = delete;

  void check_writable() const {
    TENSEL_CHECK(!impl().storage().is_read_only(), "the tensor's memory is read-only");
  }

 private:
  [[noreturn]] static void refuse_undefined();

  int64_t existing_dim(int64_t dim) const {
    TENSEL_CHECK_INDEX(this->dim() > 0, "a 0-dim tensor has no dimension ", dim);
    return wrap_dim(dim, this->dim());
  }

  TensorImpl* impl_ = nullptr;
};

/// A tensor that the caller must give a storage before anyone sees it.
TensorBase without_storage(IntList sizes, IntList strides, ScalarType dtype, Device device);

/// A new contiguous tensor with uninitialised elements.
TensorBase allocate(IntList sizes, ScalarType dtype, Device device = kCPU);
/// The same with the given strides, which are as many as the sizes and not negative.
TensorBase allocate(IntList sizes, IntList strides, ScalarType dtype, Device device = kCPU);

/// The same with a dense tensor's sizes and strides.
TENSEL_ALWAYS_INLINE TensorBase allocate_with(const Geometry& dense, ScalarType dtype,
                                              Device device) {
  auto* impl = new TensorImpl(dense, dtype, device);
  TensorBase tensor(impl);
  impl->set_offset(0);
  impl->allocate_storage(impl->numel());
  return tensor;
}

/// A new handle on the same elements, whose geometry the caller may then edit.
TENSEL_ALWAYS_INLINE TensorBase alias_of(const TensorBase& tensor) {
  const TensorImpl& source = tensor.impl();
  auto* impl = new TensorImpl(source, source.dtype(), source.device());
  impl->share_storage(source.storage());
  return TensorBase(impl);
}

/// A tensor over `storage`. Checks everything; no strides means contiguous.
TensorBase view_of(StorageImpl& storage, ScalarType dtype, int64_t offset, IntList sizes,
                   IntList strides);

/// Refuses strides that are negative or not one per size. None at all means contiguous.
void check_strides(IntList sizes, IntList strides);

}  // namespace tensel
