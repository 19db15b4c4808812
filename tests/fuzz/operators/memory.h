// The fuzzer's hold on memory: it sees every allocation, and can refuse one.
#pragma once

#include <cstdint>

#include "tensel/tensel.h"

namespace tensel::fuzz {

/// What allocation does during a call.
struct AllocationRules {
  /// What new memory is filled with, so that a result that was never written shows.
  uint8_t garbage = 0;
  /// The allocations from `first_failure` to just before `last_failure` fail, counted from 0.
  int64_t first_failure = 0;
  int64_t last_failure = 0;
};

/// Until end_call, the rules hold and large allocations fail, as on a small machine.
void begin_call(const AllocationRules& rules);
void end_call();
/// How many allocations the latest call asked for.
int64_t allocations_in_call();
/// The blocks from tensel's allocator and operator new that have not been freed.
int64_t live_blocks();

enum class Placement : uint8_t { Owned, BeforeGuardPage, AfterGuardPage };

/// Bytes whose address suits any dtype that their count is a multiple of.
Storage make_storage(int64_t bytes, Placement placement);

}  // namespace tensel::fuzz
