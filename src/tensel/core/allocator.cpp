#include "tensel/core/allocator.h"

#include <malloc.h>
#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <mutex>

#include "tensel/core/error.h"
#include "tensel/core/machine.h"

namespace tensel {
namespace detail {

constinit thread_local FreeList thread_free_lists[kSmallClassCount] = {};

}  // namespace detail

namespace {

using detail::kLargestSmallBlock;
using detail::kSmallClassCount;
using detail::thread_free_lists;

constexpr size_t kHugePage = size_t{2} << 20;
constexpr size_t kLargestBlock = size_t{1} << 46;
constexpr size_t kBytesPerFreeList = size_t{96} << 10;
// Blocks of this size are worth asking the system how much memory there is.
constexpr size_t kDoubtfulBlock = size_t{128} << 20;

#ifdef __has_feature
#if __has_feature(address_sanitizer)
#define TENSEL_CLANG_ASAN
#endif
#endif

#if defined(TENSEL_SANITIZE) || defined(__SANITIZE_ADDRESS__) || defined(TENSEL_CLANG_ASAN)
constexpr bool kExactBlocks = true;  // Padding or reuse would hide errors from the sanitizers.
#else
constexpr bool kExactBlocks = false;
#endif

constexpr size_t class_bytes(int size_class) {
  if (size_class <= 16) return static_cast<size_t>(std::max(size_class, 1)) * kAlignment;
  return static_cast<size_t>(5 + (size_class - 17) % 4) << (8 + (size_class - 17) / 4);
}

size_t default_limit() {
  const char* megabytes = std::getenv("TENSEL_CACHE_MB");
  return (megabytes != nullptr ? std::strtoull(megabytes, nullptr, 10) : 512) << 20;
}

/// Large free blocks, oldest first. Trivially destructible, so it outlives every static tensor.
class SharedCache {
 public:
  SharedCache() {
    // A child of fork must not inherit the lock from a thread that it does not have.
    const auto unlock = [] { instance().mutex_.unlock(); };
    pthread_atfork([] { instance().mutex_.lock(); }, unlock, unlock);
  }

  static SharedCache& instance() {
    static SharedCache cache;
    return cache;
  }

  void* take(size_t bytes) {
    const std::lock_guard lock(mutex_);
    for (int i = count_ - 1; i >= 0; --i) {
      if (entries_[i].bytes == bytes) return remove(i);
    }
    return nullptr;
  }

  void give(void* block, size_t bytes) {
    const std::lock_guard lock(mutex_);
    const size_t most = limit();
    if (bytes > most) return std::free(block);
    while (count_ == kCapacity || total_ + bytes > most) std::free(remove(0));
    entries_[count_++] = {block, bytes};
    total_ += bytes;
  }

  void clear() {
    const std::lock_guard lock(mutex_);
    while (count_ > 0) std::free(remove(count_ - 1));
  }

  size_t total() {
    const std::lock_guard lock(mutex_);
    return total_;
  }

  size_t limit() const { return kExactBlocks ? 0 : limit_.load(std::memory_order_relaxed); }
  void set_limit(size_t bytes) { limit_.store(bytes, std::memory_order_relaxed); }

 private:
  static constexpr int kCapacity = 128;
  struct Entry {
    void* block;
    size_t bytes;
  };

  void* remove(int position) {
    const Entry entry = entries_[position];
    std::copy(entries_ + position + 1, entries_ + count_, entries_ + position);
    --count_;
    total_ -= entry.bytes;
    return entry.block;
  }

  std::mutex mutex_;
  Entry entries_[kCapacity] = {};
  int count_ = 0;
  size_t total_ = 0;
  std::atomic<size_t> limit_ = default_limit();
};

enum class ListState : uint8_t { Closed, Open, ThreadEnded };
constinit thread_local ListState list_state = ListState::Closed;

void close_free_lists(ListState state) {
  for (detail::FreeList& list : thread_free_lists) {
    while (void* block = list.head) {
      list.head = *static_cast<void**>(block);
      std::free(block);
    }
    list.room = 0;
  }
  if (list_state != ListState::ThreadEnded) list_state = state;
}

void open_free_lists() {
  struct CloseAtThreadEnd {
    ~CloseAtThreadEnd() { close_free_lists(ListState::ThreadEnded); }
  };
  static thread_local const CloseAtThreadEnd closer;
  for (int i = 0; i < kSmallClassCount; ++i) {
    thread_free_lists[i].room = static_cast<int64_t>(kBytesPerFreeList / class_bytes(i));
  }
  list_state = ListState::Open;
}

void* system_allocate(size_t bytes) {
  const bool huge = bytes >= kHugePage;
  void* block = nullptr;
  if (posix_memalign(&block, huge ? kHugePage : kAlignment, bytes) != 0) return nullptr;
#ifdef MADV_HUGEPAGE
  if (huge) madvise(block, bytes, MADV_HUGEPAGE);
#endif
  return block;
}

}  // namespace

void* detail::allocate_uncached(size_t bytes) {
  void* block = nullptr;
  if (bytes <= kLargestBlock) {
    const size_t rounded = kExactBlocks ? bytes : class_bytes(size_class(bytes));
    if (bytes > kLargestSmallBlock) block = SharedCache::instance().take(rounded);
    if (block != nullptr) return block;
    // The system may promise more than it has, and kill the process when the block is written.
    if (bytes >= kDoubtfulBlock) {
      const auto ceiling = static_cast<size_t>(memory_ceiling());
      TENSEL_CHECK_AS(OutOfMemoryError, bytes <= ceiling, "cannot allocate ", bytes,
                      " bytes: the machine or container has only ", ceiling);
      if (bytes + cached_bytes() > ceiling / 2) SharedCache::instance().clear();
    }
    block = system_allocate(rounded);
    if (block == nullptr) {
      empty_cache();
      block = system_allocate(rounded);
    }
  }
  TENSEL_CHECK_AS(OutOfMemoryError, block != nullptr, "cannot allocate ", bytes, " bytes");
  return block;
}

void detail::free_uncached(void* block, size_t bytes) noexcept {
  SharedCache& cache = SharedCache::instance();
  if (bytes > kLargestSmallBlock) return cache.give(block, class_bytes(size_class(bytes)));
  if (list_state == ListState::Closed && cache.limit() > 0) open_free_lists();
  std::free(block);
}

void empty_cache() {
  close_free_lists(ListState::Closed);
  SharedCache::instance().clear();
#ifdef __GLIBC__
  malloc_trim(0);  // Or malloc would keep what lies between blocks that are in use.
#endif
}

void set_cache_limit(size_t bytes) {
  SharedCache::instance().set_limit(bytes);
  empty_cache();
}

size_t cached_bytes() { return SharedCache::instance().total(); }

}  // namespace tensel
