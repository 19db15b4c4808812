// A long line is dealt into buckets by its keys' leading bits, until each fits a sorting network.
// The network sorts 32-bit words that hold as much of a key as fits above its position.
#include "tensel/cpu/key_sort.h"

#include <algorithm>
#include <bit>
#include <cstring>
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

/// For items that are dealt with their positions. Thousands of buckets would then overflow the
/// cache, so that two deals are quicker than one.
int64_t paired_bucket_size(int64_t count) {
  return count > 2048 * kBucketSize ? count / 512 : kBucketSize;
}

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

/// Puts items in `order`, by way of `spare`, which may be that order itself.
template <class T>
void permute(T* items, const int64_t* order, int64_t count, T* spare) {
#pragma GCC unroll 4
  for (int64_t i = 0; i < count; ++i) std::memcpy(spare + i, items + order[i], sizeof(T));
  std::memcpy(items, spare, static_cast<size_t>(count) * sizeof(T));
}

/// Orders rising positions whose keys are `own`.
template <class Key>
void reorder(const Key* own, int64_t* positions, int64_t count) {
  const Scratch<int64_t> order(count);
  order_keys(own, count, order.data());
  permute(positions, order.data(), count, order.data());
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
  Deal(const Key* keys, int64_t count, std::pair<Key, Key> range, int64_t bucket_size)
      : keys_(keys),
        count_(count),
        parts_(std::max(std::min<int64_t>(count / 8192, available_threads()),
                        ceil_div(count, INT32_MAX))),
        prefix_(range, std::min(bits_for(static_cast<uint64_t>(count)) - 2, 16)),
        cells_(prefix_(range.second) + 1),
        counts_(parts_ * cells_),
        bucket_of_(cells_),
        starts_(cells_ + 1),
        next_(parts_ * cells_) {
    count_cells();
    join_cells(is_exact() ? 0 : bucket_size);
  }

  /// Whether dealing alone puts the line in order.
  bool is_exact() const { return prefix_.dropped == 0; }

  /// Deals items of a Key's size that belong to the keys, the positions, or both.
  template <bool kWithItems, bool kWithPositions>
  void deal(const void* items, void* dealt, int64_t* positions) {
    for_parts([&](int64_t part, int64_t first, int64_t last) {
      int64_t* next = &next_[part * cells_];
      const uint16_t* bucket_of = bucket_of_.data();
      const Prefix<Key> prefix = prefix_;
      const Key* keys = keys_;
      const auto* const from = static_cast<const Key*>(items);
      auto* const to = static_cast<Key*>(dealt);
      int64_t* const dealt_positions = positions;
      const int64_t end = count_ - 1;
      for (int64_t i = first; i < last; ++i) {
        const int64_t place = next[bucket_of[prefix(keys[i])]]++;
        // There are more buckets than streams that the processor can follow.
        const int64_t ahead = std::min(place + 16, end);
        if constexpr (kWithPositions) {
          __builtin_prefetch(dealt_positions + ahead, 1);
          dealt_positions[place] = i;
        }
        if constexpr (kWithItems) {
          __builtin_prefetch(to + ahead, 1);
          std::memcpy(to + place, from + i, sizeof(Key));
        }
      }
    });
  }

  /// Calls `body` with the start and the size of each bucket.
  void for_buckets(FunctionRef<void(int64_t start, int64_t size)> body) const {
    for_parts([&](int64_t /*part*/, int64_t first, int64_t last) {
      const int64_t* start = std::lower_bound(starts_.data(), starts_.data() + buckets_, first);
      for (; *start < last; ++start) body(*start, start[1] - *start);
    });
  }

 private:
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
  void join_cells(int64_t room) {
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
  Deal<Key> deal(keys, count, range, paired_bucket_size(count));
  if (deal.is_exact()) return deal.template deal<false, true>(nullptr, nullptr, order);
  const Scratch<Key> dealt(count + kKeyPadding);
  deal.template deal<true, true>(keys, dealt.data(), order);
  deal.for_buckets(
      [&](int64_t start, int64_t size) { reorder(dealt.data() + start, order + start, size); });
}
template void order_keys(const int32_t*, int64_t, int64_t*);
template void order_keys(const int64_t*, int64_t, int64_t*);

template <class Key>
void sort_long_line(const Key* keys, const LongLine& line) {
  const int64_t count = line.count;
  int64_t* positions = line.positions;
  const KeyLoops<Key>& loops = key_loops<Key>();
  if (std::is_sorted(keys, keys + count)) {
    if (positions != nullptr) std::iota(positions, positions + count, int64_t{0});
    std::memcpy(line.values, line.elements, static_cast<size_t>(count) * sizeof(Key));
    return;
  }
  Deal<Key> deal(keys, count, loops.range(keys, count),
                 positions != nullptr ? paired_bucket_size(count) : kBucketSize);
  positions != nullptr ? deal.template deal<true, true>(line.elements, line.values, positions)
                       : deal.template deal<true, false>(line.elements, line.values, nullptr);
  if (deal.is_exact()) return;
  deal.for_buckets([&](int64_t start, int64_t size) {
    Key* bucket = static_cast<Key*>(line.values) + start;
    const Scratch<Key> own(size + kKeyPadding);
    const Scratch<int64_t> order(size);
    loops.make(own.data(), bucket, line.dtype, size, line.descending);
    order_keys(own.data(), size, order.data());
    permute(bucket, order.data(), size, own.data());
    if (positions != nullptr) permute(positions + start, order.data(), size, order.data());
  });
}
template void sort_long_line(const int32_t*, const LongLine&);
template void sort_long_line(const int64_t*, const LongLine&);

}  // namespace tensel::cpu
