#include "tensel/runtime/parallel.h"

#include <omp.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <exception>
#include <fstream>

#include "tensel/core/dims.h"

namespace tensel {
namespace {

constexpr int kMostThreads = 1024;

std::atomic<int> thread_count = 0;  // Zero until chosen.
std::atomic<bool> forked = false;

/// The processors that the container's CPU quota is worth, under either cgroup version.
int64_t quota_processors() {
  int64_t quota = 0;
  int64_t period = 0;
  if (!(std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period)) {
    std::ifstream("/sys/fs/cgroup/cpu/cpu.cfs_quota_us") >> quota;
    std::ifstream("/sys/fs/cgroup/cpu/cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? ceil_div(quota, period) : kMostThreads;
}

int default_thread_count() {
  const bool asked = std::getenv("OMP_NUM_THREADS") != nullptr;
  const int64_t most = asked ? kMostThreads : quota_processors();
  return static_cast<int>(std::min<int64_t>(omp_get_max_threads(), most));
}

// OpenMP's threads do not survive fork, and a child that asks for them waits forever. They may
// be another library's, so the handler is in place from the start.
[[gnu::constructor]] void watch_for_fork() {
  pthread_atfork(nullptr, nullptr, [] { forked = true; });
}

}  // namespace

void set_num_threads(int count) {
  TENSEL_CHECK(0 < count && count <= kMostThreads, "set_num_threads: expected 1 to ", kMostThreads,
               " threads, not ", count);
  thread_count = count;
}

int get_num_threads() {
  if (thread_count == 0) {
    int unset = 0;
    thread_count.compare_exchange_strong(unset, default_thread_count());
  }
  return thread_count;
}

int get_thread_num() { return omp_get_thread_num(); }

bool in_parallel_region() { return omp_in_parallel() != 0; }

int available_threads() { return forked || in_parallel_region() ? 1 : get_num_threads(); }

void detail::run_parallel(int64_t begin, int64_t end, int64_t grain_size,
                          FunctionRef<void(int64_t, int64_t)> body) {
  const int64_t count = end - begin;
  const int threads = available_threads();
  const int64_t most_parts = count / std::max<int64_t>(grain_size, 1);
  if (threads == 1 || most_parts < 2) return body(begin, end);

  std::exception_ptr failure;
  std::atomic_flag failed;
  // The team keeps one size, because libgomp ends and restarts threads when it changes.
#pragma omp parallel num_threads(threads)
  {
    const int64_t parts = std::min<int64_t>(omp_get_num_threads(), most_parts);
    const auto start_of = [&](int64_t part) {
      return begin + count / parts * part + std::min(part, count % parts);
    };
    try {
      const int64_t part = omp_get_thread_num();
      if (part < parts) body(start_of(part), start_of(part + 1));
    } catch (...) {
      if (!failed.test_and_set()) failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace tensel
