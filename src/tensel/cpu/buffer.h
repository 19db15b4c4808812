#pragma once

#include <algorithm>

#include "tensel/core/allocator.h"

namespace tensel::cpu {

/// Working memory that is allocated on first use, and grows without keeping its contents.
class Buffer {
 public:
  Buffer() = default;
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { release(); }

  void* reserve(int64_t bytes) {
    if (data_ == nullptr || bytes > bytes_) {
      release();
      bytes_ = std::max<int64_t>(bytes, 1);
      data_ = allocate_block(static_cast<size_t>(bytes_));
    }
    return data_;
  }

 private:
  void release() noexcept {
    if (data_ != nullptr) free_block(data_, static_cast<size_t>(bytes_));
    data_ = nullptr;
  }

  void* data_ = nullptr;
  int64_t bytes_ = 0;
};

}  // namespace tensel::cpu
