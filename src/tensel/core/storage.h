// The memory behind tensors: reference-counted, and owned or borrowed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "tensel/core/allocator.h"
#include "tensel/core/device.h"
#include "tensel/core/dtype.h"
#include "tensel/core/ref_count.h"

namespace tensel {

/// Gives borrowed memory back to its owner.
struct Deleter {
  void (*function)(void* context) = nullptr;
  void* context = nullptr;
};

/// A storage's header. Small owned data follows it in the same block. A storage never shrinks, so
/// a view that was in bounds stays in bounds.
class alignas(kAlignment) StorageImpl {
 public:
  TENSEL_ALWAYS_INLINE static StorageImpl* allocate(size_t nbytes, Device device) {
    if (!device.is_cpu() || nbytes > kLargestInlineData) return allocate_apart(nbytes, device);
    const size_t block_bytes = sizeof(StorageImpl) + nbytes;
    auto* block = static_cast<char*>(allocate_block(block_bytes));
    return new (block) StorageImpl(block + sizeof(StorageImpl), nbytes, device, block_bytes);
  }
  /// If this throws, the deleter has not run.
  static StorageImpl* borrow(void* data, size_t nbytes, Device device, Deleter deleter);

  void retain() { references_.retain(); }
  TENSEL_ALWAYS_INLINE void release() noexcept {
    if (!references_.release()) return;
    if (ownership_ != Ownership::Inline) free_data();
    free_block(this, block_bytes_);
  }
  uint32_t use_count() const { return references_.count(); }

  char* data() const { return data_; }
  size_t nbytes() const { return nbytes_; }
  Device device() const { return device_; }

  bool is_read_only() const { return read_only_; }
  /// From now on every operator refuses to write here.
  void mark_read_only() { read_only_ = true; }

  bool resizable() const {
    return ownership_ != Ownership::Borrowed && __atomic_load_n(&pins_, __ATOMIC_ACQUIRE) == 0;
  }
  /// While pinned, as when another library holds its address, the data does not move.
  void pin() { __atomic_fetch_add(&pins_, 1, __ATOMIC_ACQ_REL); }
  void unpin() { __atomic_fetch_sub(&pins_, 1, __ATOMIC_ACQ_REL); }
  /// Makes room for `nbytes`, keeping the contents.
  void grow(size_t nbytes);

 private:
  enum class Ownership : uint8_t { Inline, Apart, Borrowed };
  static constexpr size_t kLargestInlineData = detail::kLargestSmallBlock - kAlignment;

  StorageImpl(char* data, size_t nbytes, Device device, size_t block_bytes)
      : device_(device), data_(data), nbytes_(nbytes), block_bytes_(block_bytes) {}

  static StorageImpl* allocate_apart(size_t nbytes, Device device);
  void free_data() noexcept;

  RefCount references_;
  Device device_;
  Ownership ownership_ = Ownership::Inline;
  bool read_only_ = false;
  uint32_t pins_ = 0;
  char* data_;
  size_t nbytes_;
  size_t block_bytes_;
  Deleter deleter_;
};
static_assert(sizeof(StorageImpl) == kAlignment);

/// A shared handle to memory, seen as elements of one dtype.
class Storage {
 public:
  /// Allocates `size` uninitialised elements.
  explicit Storage(int64_t size = 0, ScalarType dtype = kDefaultFloat, Device device = kCPU);
  /// Borrows `size` elements. The deleter runs when the last tensor and handle are gone.
  Storage(void* data, int64_t size, ScalarType dtype, Device device = kCPU, Deleter deleter = {});
  /// Shares `impl`.
  Storage(StorageImpl& impl, ScalarType dtype) : impl_(&impl), dtype_(dtype) { impl.retain(); }

  Storage(const Storage& other) : Storage(*other.impl_, other.dtype_) {}
  Storage& operator=(Storage other) noexcept {
    std::swap(impl_, other.impl_);
    dtype_ = other.dtype_;
    return *this;
  }
  ~Storage();

  ScalarType dtype() const { return dtype_; }
  Device device() const { return impl_->device(); }
  int64_t element_size() const { return tensel::element_size(dtype_); }
  /// The number of elements.
  int64_t size() const { return static_cast<int64_t>(nbytes()) / element_size(); }
  size_t nbytes() const { return impl_->nbytes(); }
  /// The header plus element size times count.
  size_t footprint() const { return sizeof(StorageImpl) + nbytes(); }
  void* data() const { return impl_->data(); }
  bool resizable() const { return impl_->resizable(); }
  size_t use_count() const { return impl_->use_count(); }
  bool is_alias_of(const Storage& other) const { return impl_ == other.impl_; }
  StorageImpl& impl() const { return *impl_; }

 private:
  StorageImpl* impl_;
  ScalarType dtype_;
};

}  // namespace tensel
