// What a tensor handle points to.
#pragma once

#include <new>

#include "tensel/core/geometry.h"
#include "tensel/core/storage.h"

namespace tensel {

/// A geometry over a storage. Deriving from Geometry lets the small fields share its padding.
class TensorImpl : public Geometry {
 public:
  /// A scalar's geometry and no storage yet.
  TensorImpl(ScalarType dtype, Device device) : dtype_(dtype), device_(device) {}
  /// The same geometry and no storage yet.
  TensorImpl(const Geometry& geometry, ScalarType dtype, Device device)
      : Geometry(geometry), dtype_(dtype), device_(device) {}
  TensorImpl(const TensorImpl&) = delete;
  TensorImpl& operator=(const TensorImpl&) = delete;

  TENSEL_ALWAYS_INLINE static void* operator new(size_t bytes) { return allocate_block(bytes); }
  TENSEL_ALWAYS_INLINE static void operator delete(void* block) {
    free_block(block, sizeof(TensorImpl));
  }

  void retain() { references_.retain(); }
  void release() noexcept;
  uint32_t use_count() const { return references_.count(); }

  ScalarType dtype() const { return dtype_; }
  Device device() const { return device_; }
  int64_t element_size() const { return tensel::element_size(dtype_); }
  StorageImpl& storage() const { return *storage_; }
  /// The first element. An empty tensor's offset may lie anywhere, so it is not applied.
  char* data() const { return storage_->data() + (numel() == 0 ? 0 : offset()) * element_size(); }

  /// Gives a new tensor uninitialised storage for `count` elements.
  TENSEL_ALWAYS_INLINE void allocate_storage(int64_t count) {
    storage_ =
        StorageImpl::allocate(static_cast<size_t>(checked_mul(count, element_size())), device_);
  }
  /// Gives a new tensor a share of `storage`.
  void share_storage(StorageImpl& storage) {
    storage.retain();
    storage_ = &storage;
  }
  /// Exchanges geometry and storage, which is how operators change a tensor's layout in place.
  void swap_contents(TensorImpl& other) noexcept;

  /// The bytes of storage that the geometry needs. Throws on overflow.
  size_t needed_bytes() const;
  /// Throws unless every element lies inside the storage.
  void check_bounds() const;

 private:
  TENSEL_ALWAYS_INLINE ~TensorImpl() {
    if (storage_ != nullptr) storage_->release();
  }

  ScalarType dtype_;
  Device device_;
  RefCount references_;
  StorageImpl* storage_ = nullptr;
};
static_assert(sizeof(TensorImpl) <= 96);

}  // namespace tensel
