// Copies of many short runs of bytes, all of one length.
#pragma once

#include <cstdint>
#include <cstring>

#include "tensel/core/macros.h"

namespace tensel::cpu {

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
  if (bytes <= 512) {
    return body([bytes](char* to, const char* from) {
      for (int64_t i = 0; i < bytes - 64; i += 64) std::memcpy(to + i, from + i, 64);
      std::memcpy(to + bytes - 64, from + bytes - 64, 64);
    });
  }
  body([bytes](char* to, const char* from) { std::memcpy(to, from, static_cast<size_t>(bytes)); });
}

}  // namespace tensel::cpu
