#include "tensel/runtime/parallel.h"

#include <omp.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <cstdlib>
#include <exception>
#include <mutex>
#include <vector>

#include "tensel/core/dims.h"
#include "tensel/core/machine.h"

namespace tensel {
namespace {

constexpr int kMostThreads = 1024;

std::atomic<int> thread_count = 0;  // Zero until chosen.
std::atomic<bool> forked = false;
thread_local int thread_position = 0;

int default_thread_count() {
  const bool asked = std::getenv("OMP_NUM_THREADS") != nullptr;
  const int64_t most = asked ? kMostThreads : std::min<int64_t>(quota_processors(), kMostThreads);
  return static_cast<int>(std::min<int64_t>(omp_get_max_threads(), most));
}

/// Whether the calling thread can have a team of `size`. OpenMP ends the process if it cannot start
/// a thread, so each caller first tries for itself, once.
bool can_start_team(int size) {
  thread_local int proven_size = 1;
  if (size <= proven_size) return true;
  std::vector<pthread_t> threads(size - proven_size);
  std::mutex gate;
  const auto pass = [](void* shared) -> void* {
    const std::lock_guard lock(*static_cast<std::mutex*>(shared));
    return nullptr;
  };
  size_t started = 0;
  gate.lock();
  while (started < threads.size() && pthread_create(&threads[started], nullptr, pass, &gate) == 0) {
    ++started;
  }
  gate.unlock();
  for (size_t i = 0; i < started; ++i) pthread_join(threads[i], nullptr);
  if (started == threads.size()) proven_size = size;
  return started == threads.size();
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

int get_thread_num() { return thread_position; }

bool in_parallel_region() { return omp_in_parallel() != 0; }

int available_threads() { return forked || in_parallel_region() ? 1 : get_num_threads(); }

void detail::run_parallel(int64_t begin, int64_t end, int64_t grain_size,
                          FunctionRef<void(int64_t, int64_t)> body) {
  const int64_t count = end - begin;
  const int threads = available_threads();
  const int64_t most_parts = count / std::max<int64_t>(grain_size, 1);
  if (threads == 1 || most_parts < 2 || !can_start_team(threads)) return body(begin, end);

  std::exception_ptr failure;
  std::atomic_flag failed;
  // Workers round and flush as the caller does, or results would depend on who computes them.
  std::fenv_t callers_environment;
  std::fegetenv(&callers_environment);
  // The team keeps one size, because libgomp ends and restarts threads when it changes.
#pragma omp parallel num_threads(threads)
  {
    const int64_t parts = std::min<int64_t>(omp_get_num_threads(), most_parts);
    const auto start_of = [&](int64_t part) {
      return begin + count / parts * part + std::min(part, count % parts);
    };
    const int part = thread_position = omp_get_thread_num();
    std::fenv_t own_environment;
    if (part > 0) {
      std::fegetenv(&own_environment);
      std::fesetenv(&callers_environment);
    }
    try {
      if (part < parts) body(start_of(part), start_of(part + 1));
    } catch (...) {
      if (!failed.test_and_set()) failure = std::current_exception();
    }
    if (part > 0) std::fesetenv(&own_environment);
    thread_position = 0;
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace tensel
