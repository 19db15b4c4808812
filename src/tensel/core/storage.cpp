#include "tensel/core/storage.h"

#include <cstring>
#include <memory>
#include <new>

#include "tensel/core/device_memory.h"
#include "tensel/core/dims.h"
#include "tensel/core/enum_checks.h"

namespace tensel {
namespace {

size_t byte_count(int64_t size, ScalarType dtype) {
  check_enum(dtype);
  TENSEL_CHECK(size >= 0, "a storage cannot have ", size, " elements");
  return static_cast<size_t>(checked_mul(size, element_size(dtype)));
}

char* allocate_data(size_t nbytes, Device device) {
  return static_cast<char*>(device.is_cpu() ? allocate_block(nbytes)
                                            : cuda::allocate(nbytes, device));
}

/// Runs a deleter. Memory may be borrowed from a tensor that borrows it in turn, to any depth, so
/// deleters that are nested deeply wait for the outermost rather than overflow the stack.
void give_back(Deleter deleter) {
  constexpr int kDeepest = 16;
  struct Waiting {
    Deleter deleter;
    Waiting* next;
  };
  constinit thread_local int depth = 0;
  constinit thread_local Waiting* waiting = nullptr;
  if (Waiting* later = depth >= kDeepest ? new (std::nothrow) Waiting{deleter, waiting} : nullptr) {
    waiting = later;
    return;
  }
  ++depth;
  deleter.function(deleter.context);
  while (depth == 1 && waiting != nullptr) {
    const std::unique_ptr<Waiting> first(std::exchange(waiting, waiting->next));
    first->deleter.function(first->deleter.context);
  }
  --depth;
}

}  // namespace

StorageImpl* StorageImpl::allocate_apart(size_t nbytes, Device device) {
  StorageImpl* storage = borrow(nullptr, nbytes, device, {});
  try {
    storage->data_ = allocate_data(nbytes, device);
  } catch (...) {
    storage->release();
    throw;
  }
  storage->ownership_ = Ownership::Apart;
  return storage;
}

StorageImpl* StorageImpl::borrow(void* data, size_t nbytes, Device device, Deleter deleter) {
  auto* storage = new (allocate_block(sizeof(StorageImpl)))
      StorageImpl(static_cast<char*>(data), nbytes, device, sizeof(StorageImpl));
  storage->ownership_ = Ownership::Borrowed;
  storage->deleter_ = deleter;
  // Kernels may add strides to an empty tensor's address, which must then not be null.
  if (data == nullptr && device.is_cpu()) storage->data_ = reinterpret_cast<char*>(storage + 1);
  return storage;
}

void StorageImpl::free_data() noexcept {
  if (ownership_ == Ownership::Borrowed) {
    if (deleter_.function != nullptr) give_back(deleter_);
  } else if (device_.is_cpu()) {
    free_block(data_, nbytes_);
  } else {
    cuda::deallocate(data_, nbytes_, device_);
  }
}

void StorageImpl::grow(size_t nbytes) {
  if (nbytes <= nbytes_) return;
  TENSEL_CHECK(resizable(), "cannot grow a storage from ", nbytes_, " to ", nbytes,
               " bytes: its memory is borrowed or shared with another library");
  char* data = allocate_data(nbytes, device_);
  if (device_.is_cpu()) {
    std::memcpy(data, data_, nbytes_);
  } else {
    cuda::copy_bytes(data, data_, nbytes_, device_);
  }
  if (ownership_ == Ownership::Apart) free_data();
  ownership_ = Ownership::Apart;
  data_ = data;
  nbytes_ = nbytes;
}

Storage::Storage(int64_t size, ScalarType dtype, Device device) try
    : impl_(StorageImpl::allocate(byte_count(size, dtype), device)), dtype_(dtype) {
} catch (...) {
  detail::rethrow_from("Storage");
}

Storage::Storage(void* data, int64_t size, ScalarType dtype, Device device, Deleter deleter) try
    : dtype_(dtype) {
  const size_t nbytes = byte_count(size, dtype);
  TENSEL_CHECK(data != nullptr || size == 0, "the data pointer is null");
  TENSEL_CHECK(reinterpret_cast<uintptr_t>(data) % element_size() == 0,
               "the data pointer is not aligned for ", dtype);
  impl_ = StorageImpl::borrow(data, nbytes, device, deleter);
} catch (...) {
  detail::rethrow_from("Storage");
}

Storage::~Storage() { impl_->release(); }

}  // namespace tensel
