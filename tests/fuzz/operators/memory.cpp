#include "tests/fuzz/operators/memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <new>

// The linker's --wrap sends tensel's calls to the __wrap functions below.
extern "C" int __real_posix_memalign(void** block, size_t alignment, size_t bytes);
extern "C" void __real_free(void* block);

namespace tensel::fuzz {
namespace {

constexpr size_t kLargestAllocation = size_t{24} << 20;
// Any stronger order would hide races from ThreadSanitizer.
constexpr auto kRelaxed = std::memory_order_relaxed;

AllocationRules rules;
std::atomic<bool> in_call = false;
std::atomic<int64_t> asked = 0;
std::atomic<int64_t> live = 0;

void* allocate(size_t alignment, size_t bytes) {
  const bool is_ruled = in_call.load(kRelaxed);
  if (is_ruled) {
    const int64_t position = asked.fetch_add(1, kRelaxed);
    const bool fails = rules.first_failure <= position && position < rules.last_failure;
    if (fails || bytes > kLargestAllocation) return nullptr;
  }
  void* block = nullptr;
  if (__real_posix_memalign(&block, alignment, bytes) != 0) return nullptr;
  if (is_ruled) std::memset(block, rules.garbage, bytes);
  live.fetch_add(1, kRelaxed);
  return block;
}

void release(void* block) {
  if (block != nullptr) live.fetch_sub(1, kRelaxed);
  __real_free(block);
}

struct Mapping {
  char* start;
  int64_t bytes;
};

void unmap(void* context) {
  const auto* mapping = static_cast<Mapping*>(context);
  munmap(mapping->start, mapping->bytes);
  delete mapping;
}

}  // namespace

void begin_call(const AllocationRules& wanted) {
  rules = wanted;
  asked = 0;
  in_call = true;
}

void end_call() { in_call.store(false, kRelaxed); }
int64_t allocations_in_call() { return asked; }
int64_t live_blocks() { return live; }

Storage make_storage(int64_t bytes, Placement placement) {
  if (placement == Placement::Owned) return Storage(bytes, kByte);
  if (bytes == 0) return {nullptr, 0, kByte};  // As an empty std::vector lends it.
  const int64_t page = sysconf(_SC_PAGESIZE);
  const int64_t usable = ceil_div(bytes, page) * page;
  void* start = mmap(nullptr, usable + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  TENSEL_CHECK(start != MAP_FAILED);
  auto* mapping = new Mapping{static_cast<char*>(start), usable + 2 * page};
  char* data = mapping->start + page;
  TENSEL_CHECK(mprotect(data, usable, PROT_READ | PROT_WRITE) == 0);
  if (placement == Placement::BeforeGuardPage) data += usable - bytes;
  return {data, bytes, kByte, kCPU, {unmap, mapping}};
}

}  // namespace tensel::fuzz

extern "C" int __wrap_posix_memalign(void** block, size_t alignment, size_t bytes) {
  *block = tensel::fuzz::allocate(alignment, bytes);
  return *block == nullptr ? ENOMEM : 0;
}

extern "C" void __wrap_free(void* block) { tensel::fuzz::release(block); }

#ifndef FUZZ_KEEPS_OPERATOR_NEW
void* operator new(size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  return tensel::fuzz::allocate(__STDCPP_DEFAULT_NEW_ALIGNMENT__, bytes);
}
void* operator new(size_t bytes) {
  if (void* block = operator new(bytes, std::nothrow)) return block;
  throw std::bad_alloc();
}
void* operator new[](size_t bytes) { return operator new(bytes); }
void operator delete(void* block) noexcept { tensel::fuzz::release(block); }
void operator delete[](void* block) noexcept { tensel::fuzz::release(block); }
void operator delete(void* block, size_t /*bytes*/) noexcept { tensel::fuzz::release(block); }
void operator delete[](void* block, size_t /*bytes*/) noexcept { tensel::fuzz::release(block); }
#endif
