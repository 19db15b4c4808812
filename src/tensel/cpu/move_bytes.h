// Copies of runs of bytes.
#pragma once

#include <cstdint>
#include <cstring>

#include "tensel/core/macros.h"

namespace tensel::cpu {

/// For at least 64 bytes.
TENSEL_ALWAYS_INLINE void move_by_lines(char* to, const char* from, int64_t bytes) {
  for (int64_t i = 0; i < bytes - 64; i += 64) std::memcpy(to + i, from + i, 64);
  std::memcpy(to + bytes - 64, from + bytes - 64, 64);
}

/// memcpy, except for a long run whose target lies just after the source within their pages, as in
/// a shift by one element. On AMD's Zen 3 glibc's takes ten times as long for that.
TENSEL_ALWAYS_INLINE void move_bytes(void* to, const void* from, int64_t bytes) {
  const uintptr_t lead =
      (reinterpret_cast<uintptr_t>(to) - reinterpret_cast<uintptr_t>(from)) % 4096;
  if (bytes >= 2048 && 0 < lead && lead < 64) [[unlikely]] {
    move_by_lines(static_cast<char*>(to), static_cast<const char*>(from), bytes);
  } else {
    std::memcpy(to, from, static_cast<size_t>(bytes));
  }
}

/// Copies between `Piece` and twice as many bytes, as two pieces that may overlap.
template <int64_t Piece>
struct MoveInTwo {
  int64_t bytes;

  TENSEL_ALWAYS_INLINE void operator()(char* to, const char* from) const {
    std::memcpy(to, from, Piece);
    if constexpr (Piece > 1) std::memcpy(to + bytes - Piece, from + bytes - Piece, Piece);
  }
};

/// Calls `body(move)`, where `move(to, from)` copies a positive number of `bytes` with no branch on
/// that number unless it is large.
template <class Body>
TENSEL_ALWAYS_INLINE void visit_mover(int64_t bytes, const Body& body) {
  if (bytes == 1) return body(MoveInTwo<1>{bytes});
  if (bytes <= 4) return body(MoveInTwo<2>{bytes});
  if (bytes <= 8) return body(MoveInTwo<4>{bytes});
  if (bytes <= 16) return body(MoveInTwo<8>{bytes});
  if (bytes <= 32) return body(MoveInTwo<16>{bytes});
  if (bytes <= 64) return body(MoveInTwo<32>{bytes});
  if (bytes <= 512)
    return body([bytes](char* to, const char* from) { move_by_lines(to, from, bytes); });
  body([bytes](char* to, const char* from) { move_bytes(to, from, bytes); });
}

}  // namespace tensel::cpu
