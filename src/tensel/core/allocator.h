// Aligned host memory. Small blocks are cached per thread and large ones in one bounded list,
// because malloc costs a small call half its time and fresh pages cost a large call most of its.
#pragma once

#include <cstddef>
#include <cstdint>

#include "tensel/core/macros.h"

namespace tensel {

inline constexpr size_t kAlignment = 64;

/// Returns the shared cache's memory, and the calling thread's, to the system.
void empty_cache();
/// Bounds the shared cache. The default is TENSEL_CACHE_MB megabytes, or 512. Zero turns every
/// cache off, so that memory checkers see each block.
void set_cache_limit(size_t bytes);
/// The bytes that the shared cache holds now.
size_t cached_bytes();

namespace detail {

inline constexpr size_t kLargestSmallBlock = size_t{32} << 10;
inline constexpr int kSmallClassCount = 37;

/// Blocks come in steps of 64 bytes up to 1 KB, then in four steps per doubling.
constexpr int size_class(size_t bytes) {
  if (bytes <= 1024) return static_cast<int>((bytes + kAlignment - 1) / kAlignment);
  const int shift = 61 - __builtin_clzll(bytes - 1);
  return 13 + 4 * (shift - 8) + static_cast<int>((bytes - 1) >> shift);
}
static_assert(size_class(1025) == 17 && size_class(kLargestSmallBlock) == kSmallClassCount - 1);

struct FreeList {
  void* head;
  int64_t room;  ///< How many more blocks it takes; zero until the thread first frees one.
};
extern constinit thread_local FreeList thread_free_lists[kSmallClassCount];

void* allocate_uncached(size_t bytes);
void free_uncached(void* block, size_t bytes) noexcept;

}  // namespace detail

/// Throws OutOfMemoryError if the system has no room.
TENSEL_ALWAYS_INLINE void* allocate_block(size_t bytes) {
  if (bytes <= detail::kLargestSmallBlock) {
    detail::FreeList& list = detail::thread_free_lists[detail::size_class(bytes)];
    if (void* block = list.head) {
      list.head = *static_cast<void**>(block);
      ++list.room;
      return block;
    }
  }
  return detail::allocate_uncached(bytes);
}

/// `bytes` is what the block was allocated with. Any thread may free it.
TENSEL_ALWAYS_INLINE void free_block(void* block, size_t bytes) noexcept {
  if (bytes <= detail::kLargestSmallBlock) {
    detail::FreeList& list = detail::thread_free_lists[detail::size_class(bytes)];
    if (list.room > 0) {
      *static_cast<void**>(block) = list.head;
      list.head = block;
      --list.room;
      return;
    }
  }
  detail::free_uncached(block, bytes);
}

/// Uninitialised, aligned working memory for a kernel.
template <class T>
class Scratch {
 public:
  explicit Scratch(int64_t count)
      : bytes_(byte_count(count)), data_(static_cast<T*>(allocate_block(bytes_))) {}
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { free_block(data_, bytes_); }

  T* data() const { return data_; }
  T& operator[](int64_t i) const { return data_[i]; }

 private:
  static size_t byte_count(int64_t count) {
    size_t bytes = 0;
    return __builtin_mul_overflow(count, sizeof(T), &bytes) ? SIZE_MAX : bytes;
  }

  size_t bytes_;
  T* data_;
};

}  // namespace tensel
