// A long line is dealt into buckets by its keys' leading bits, until each fits a sorting network.
// The network sorts 32-bit words that hold as much of a key as fits above its position.
#include "tensel/cpu/key_sort.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include "tensel/core/allocator.h"
#include "tensel/core/dims.h"
#include "tensel/cpu/keys.h"
#include "tensel/cpu/sorting_network.h"
#include "tensel/runtime/parallel.h"

namespace tensel::cpu {
namespace {

constexpr int64_t kLongestNetwork = 2048;
constexpr int64_t kBucketSize = 1024;

int bits_for(uint64_t value) { return static_cast<int>(std::bit_width(value)); }

/// The leading `bits` of a key's distance from the lowest.
template <class Key>
struct Prefix {
  using Offset = std::make_unsigned_t<Key>;

  Prefix(std::pair<Key, Key> range, int bits)
      : lowest(static_cast<Offset>(range.first)),
        dropped(std::max(bits_for(static_cast<Offset>(range.second) - lowest) - bits, 0)) {}

  uint32_t operator()(Key key) const {
    return static_cast<uint32_t>((static_cast<Offset>(key) - lowest) >> dropped);
  }

  Offset lowest;
  int dropped;
};

/// Orders rising positions whose keys are `own`.
template <class Key>
void reorder(const Key* own, int64_t* positions, int64_t count) {
  const Scratch<int64_t> scratch(count);
  int64_t* order = scratch.data();
  order_keys(own, count, order);
#pragma GCC unroll 4
  for (int64_t i = 0; i < count; ++i) order[i] = positions[order[i]];
  std::copy_n(order, count, positions);
}

/// Orders each run of sorted words that differ only in their positions.
template <class Key>
void break_ties(const Key* keys, const uint32_t* words, int64_t count, int position_bits,
                int64_t* order) {
  const uint32_t smallest_difference = 1U << position_bits;
  const auto ties_with_next = [&](int64_t i) {
    return (words[i] ^ words[i + 1]) < smallest_difference;
  };
  for (int64_t i = 0; i + 1 < count; ++i) {
    if (!ties_with_next(i)) continue;
    const int64_t first = i;
    while (i + 1 < count && ties_with_next(i)) ++i;
    const int64_t length = i + 1 - first;
    if (length == 2) {
      const int64_t a = order[first];
      const int64_t b = order[i];
      const int64_t swapped = (a ^ b) & -static_cast<int64_t>(keys[b] < keys[a]);
      order[first] = a ^ swapped;
      order[i] = b ^ swapped;
      continue;
    }
    const Scratch<Key> own(length + kKeyPadding);
    for (int64_t j = 0; j < length; ++j) own[j] = keys[order[first + j]];
    reorder(own.data(), order + first, length);
  }
}

template <class Key>
void order_by_network(const Key* keys, int64_t count, std::pair<Key, Key> range, int64_t* order) {
  const int position_bits = bits_for(static_cast<uint64_t>(count - 1));
  const int64_t padded = std::max(int64_t{1} << position_bits, kShortestNetwork);
  const Prefix<Key> prefix(range, 32 - position_bits);
  const Scratch<uint32_t> scratch(2 * padded);
  uint32_t* words = scratch.data();
  uint32_t* sorted = words + padded;
#pragma omp simd
  for (int32_t i = 0; i < static_cast<int32_t>(count); ++i) {
    words[i] = (prefix(keys[i]) << position_bits) | static_cast<uint32_t>(i);
  }
  sort_by_network(words, count, padded, sorted);
  const uint32_t mask = (1U << position_bits) - 1;
#pragma omp simd
  for (int64_t i = 0; i < count; ++i) order[i] = sorted[i] & mask;
  if (prefix.dropped > 0) break_ties(keys, sorted, count, position_bits, order);
}

/// A stable deal of a line into buckets. Keys are counted in cells by their prefix, and adjacent
/// cells are joined into buckets of about equal size, unless each cell has a single key.
template <class Key>
class Deal {
 public:
  Deal(const Key* keys, int64_t count, std::pair<Key, Key> range)
      : keys_(keys),
        count_(count),
        parts_(std::max(std::min<int64_t>(count / 8192, available_threads()),
                        ceil_div(count, INT32_MAX))),
        prefix_(range, std::min(bits_for(static_cast<uint64_t>(count)) - 2, 16)),
        cells_(prefix_(range.second) + 1),
        counts_(parts_ * cells_),
        bucket_of_(cells_),
        starts_(cells_ + 1),
        next_(parts_ * cells_) {}

  void order(int64_t* positions) {
    count_cells();
    join_cells();
    if (is_exact()) return deal<false>(nullptr, positions);
    const Scratch<Key> dealt(count_ + kKeyPadding);
    deal<true>(dealt.data(), positions);
    for_parts([&](int64_t /*part*/, int64_t first, int64_t last) {
      const int64_t* start = std::lower_bound(starts_.data(), starts_.data() + buckets_, first);
      for (; *start < last; ++start)
        reorder(dealt.data() + *start, positions + *start, start[1] - *start);
    });
  }

 private:
  bool is_exact() const { return prefix_.dropped == 0; }

  void for_parts(FunctionRef<void(int64_t part, int64_t first, int64_t last)> body) const {
    const int64_t share = ceil_div(count_, parts_);
    parallel_for(0, parts_, 1, [&](int64_t first, int64_t last) {
      for (int64_t p = first; p < last; ++p) body(p, p * share, std::min(count_, (p + 1) * share));
    });
  }

  void count_cells() {
    for_parts([&](int64_t part, int64_t first, int64_t last) {
      uint32_t* counts = &counts_[part * cells_];
      std::fill_n(counts, cells_, 0);
      const Prefix<Key> prefix = prefix_;
      const Key* keys = keys_;
#pragma GCC unroll 4
      for (int64_t i = first; i < last; ++i) ++counts[prefix(keys[i])];
    });
  }

  /// Sets the buckets, and where each part's share of each starts.
  void join_cells() {
    const int64_t room = is_exact() ? 0 : kBucketSize;
    int64_t start = 0;
    for (int64_t cell = 0; cell < cells_; ++buckets_) {
      const int64_t first_cell = cell;
      for (int64_t size = 0; cell < cells_; ++cell) {
        int64_t added = 0;
        for (int64_t p = 0; p < parts_; ++p) added += counts_[p * cells_ + cell];
        if (size > 0 && size + added > room) break;
        size += added;
        bucket_of_[cell] = static_cast<uint16_t>(buckets_);
      }
      starts_[buckets_] = start;
      for (int64_t p = 0; p < parts_; ++p) {
        next_[p * cells_ + buckets_] = start;
        const uint32_t* counts = &counts_[p * cells_];
        start = std::accumulate(counts + first_cell, counts + cell, start);
      }
    }
    starts_[buckets_] = count_;
  }

  template <bool kWithKeys>
  void deal(Key* dealt, int64_t* positions) {
    for_parts([&](int64_t part, int64_t first, int64_t last) {
      int64_t* next = &next_[part * cells_];
      const uint16_t* bucket_of = bucket_of_.data();
      const Prefix<Key> prefix = prefix_;
      const Key* keys = keys_;
      Key* const dealt_keys = dealt;
      int64_t* const dealt_positions = positions;
      const int64_t end = count_ - 1;
      for (int64_t i = first; i < last; ++i) {
        const Key key = keys[i];
        const int64_t place = next[bucket_of[prefix(key)]]++;
        // There are more buckets than streams that the processor can follow.
        const int64_t ahead = std::min(place + 16, end);
        __builtin_prefetch(dealt_positions + ahead, 1);
        dealt_positions[place] = i;
        if constexpr (kWithKeys) {
          __builtin_prefetch(dealt_keys + ahead, 1);
          dealt_keys[place] = key;
        }
      }
    });
  }

  const Key* keys_;
  int64_t count_;
  int64_t parts_;
  Prefix<Key> prefix_;
  int64_t cells_;
  int64_t buckets_ = 0;
  Scratch<uint32_t> counts_;
  Scratch<uint16_t> bucket_of_;
  Scratch<int64_t> starts_;
  Scratch<int64_t> next_;
};

}  // namespace

template <class Key>
void order_keys(const Key* keys, int64_t count, int64_t* order) {
  const KeyLoops<Key>& loops = key_loops<Key>();
  if (count <= kFewKeys<Key>) return loops.order_few(keys, count, order);
  if (std::is_sorted(keys, keys + count)) return std::iota(order, order + count, int64_t{0});
  const std::pair<Key, Key> range = loops.range(keys, count);
  if (count <= kLongestNetwork) return order_by_network(keys, count, range, order);
  Deal<Key>(keys, count, range).order(order);
}
template void order_keys(const int32_t*, int64_t, int64_t*);
template void order_keys(const int64_t*, int64_t, int64_t*);

}  // namespace tensel::cpu
