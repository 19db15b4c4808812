// Threads, for the library's loops and for users' own.
#pragma once

#include <cstdint>

#include "tensel/core/function_ref.h"

namespace tensel {

/// Sets how many threads an operator may use, for the whole process.
void set_num_threads(int count);
/// By default OMP_NUM_THREADS, or else the processors that affinity and CPU quota allow.
int get_num_threads();
/// The calling thread's position in its parallel_for, or 0.
int get_thread_num();
bool in_parallel_region();

/// Elements of cheap work that repay waking another thread.
inline constexpr int64_t kGrainSize = 32768;

/// The grain size for items that each cost about `elements` elements of cheap work.
constexpr int64_t grain_for(int64_t elements) {
  return elements >= kGrainSize ? 1 : kGrainSize / (elements > 0 ? elements : 1);
}

/// The threads that a parallel_for started here would get: one when nested or after fork.
int available_threads();

namespace detail {
void run_parallel(int64_t begin, int64_t end, int64_t grain_size,
                  FunctionRef<void(int64_t, int64_t)> body);
}  // namespace detail

/// Calls `body(first, last)` on disjoint ranges that cover [begin, end), at most one per thread
/// and none shorter than `grain_size` unless it is the only one. An exception from `body` is
/// rethrown here.
template <class Body>
void parallel_for(int64_t begin, int64_t end, int64_t grain_size, const Body& body) {
  if (begin >= end) return;
  if ((end - begin) / 2 < grain_size) {
    body(begin, end);
  } else {
    detail::run_parallel(begin, end, grain_size, body);
  }
}

}  // namespace tensel
