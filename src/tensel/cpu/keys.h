// Sorting and selection work on keys: int32_t or int64_t values that order as the elements do.
// Both zeros have one key, and every NaN has the largest.
#pragma once

#include <cstdint>
#include <utility>

#include "tensel/core/dtype.h"

namespace tensel::cpu {

/// Calls `body` with the key type of `dtype` as its template argument.
template <class Body>
decltype(auto) visit_key(ScalarType dtype, Body&& body) {
  if (element_size(dtype) == 8) return body.template operator()<int64_t>();
  return body.template operator()<int32_t>();
}

/// The key of NaN in a floating-point dtype: the bits of infinity, plus one.
constexpr int64_t nan_key(ScalarType dtype) {
  if (dtype == kHalf) return detail::HalfFormat::kInfinity + 1;
  if (dtype == kBFloat16) return detail::BFloat16Format::kInfinity + 1;
  return dtype == kFloat ? 0x7f800001 : 0x7ff0000000000001;
}

/// Arrays of keys have room for this many more, which vector code may overrun into.
inline constexpr int64_t kKeyPadding = 16;

/// The vector loops over keys, for the current target.
template <class Key>
struct KeyLoops {
  /// Makes the keys of contiguous elements. `descending` reverses their order.
  void (*make)(Key* keys, const void* elements, ScalarType dtype, int64_t count, bool descending);

  /// Sorts by comparing all pairs, which is fastest up to kFewKeys. `order` gets the positions of
  /// the keys from the smallest on, equal ones as they come.
  void (*order_few)(const Key* keys, int64_t count, int64_t* order);

  /// The key that `rank` others precede in order. `spare` has room for twice the keys, with
  /// padding.
  Key (*select)(const Key* keys, int64_t count, int64_t rank, Key* spare);

  /// The smallest and the largest of more than kFewKeys keys.
  std::pair<Key, Key> (*range)(const Key* keys, int64_t count);

  /// The smallest key of each of `groups` interleaved groups: a multiple of 16, at most `count`.
  /// Keys after the last whole round are left out.
  void (*group_minima)(const Key* keys, int64_t count, int64_t groups, Key* minima);

  /// Copies the keys below `bound`, and their positions, which a Key can count. Returns
  /// their number.
  int64_t (*collect)(const Key* keys, int64_t count, Key bound, Key* kept, Key* positions);

  /// The number of keys below `bound`.
  int64_t (*count_below)(const Key* keys, int64_t count, Key bound);

  /// The position of `key` after `skipped` earlier occurrences, which exists.
  int64_t (*find)(const Key* keys, Key key, int64_t skipped);
};

template <class Key>
inline constexpr int64_t kFewKeys = sizeof(Key) == 4 ? 48 : 28;

template <class Key>
const KeyLoops<Key>& key_loops();

}  // namespace tensel::cpu
