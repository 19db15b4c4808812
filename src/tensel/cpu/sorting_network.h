#pragma once

#include <cstdint>

namespace tensel::cpu {

inline constexpr int64_t kShortestNetwork = 64;

/// Writes `count` words to `sorted` in rising order, overwriting `words`. Both have room for
/// `padded`: a power of two that is at least `count` and kShortestNetwork.
void sort_by_network(uint32_t* words, int64_t count, int64_t padded, uint32_t* sorted);

}  // namespace tensel::cpu
