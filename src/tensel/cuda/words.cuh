#pragma once

#include "tensel/cuda/launch.cuh"

namespace tensel::cuda {

/// Calls `body` with the widest type, up to 16 bytes, whose size divides all the addresses and
/// byte counts that were joined with | into `bits`.
template <class Body>
void visit_word(uint64_t bits, const Body& body) {
  if (bits % sizeof(uint4) == 0) return body.template operator()<uint4>();
  visit_width(int64_t{1} << __builtin_ctzll(bits), body);
}

}  // namespace tensel::cuda
