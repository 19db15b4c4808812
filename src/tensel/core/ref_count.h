#pragma once

#include <cstdint>

#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#endif

namespace tensel {

/// A thread-safe reference count that starts at one. It avoids locked instructions for a sole
/// owner and in a process that has started no thread.
class RefCount {
 public:
  void retain() {
    if (single_threaded()) {
      ++count_;
    } else {
      __atomic_fetch_add(&count_, 1, __ATOMIC_RELAXED);
    }
  }

  /// Returns whether that was the last reference.
  bool release() {
    if (count() == 1) return true;
    if (single_threaded()) return --count_ == 0;
    return __atomic_sub_fetch(&count_, 1, __ATOMIC_ACQ_REL) == 0;
  }

  uint32_t count() const { return __atomic_load_n(&count_, __ATOMIC_ACQUIRE); }

 private:
  static bool single_threaded() {
#if __has_include(<sys/single_threaded.h>)
    return __libc_single_threaded != 0;
#else
    return false;
#endif
  }

  uint32_t count_ = 1;
};

}  // namespace tensel
