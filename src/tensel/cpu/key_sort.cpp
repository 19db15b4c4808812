// A stable sort is an unstable sort of words that hold a key above its position. Where a key does
// not fit, its leading bits are sorted first, and then the runs that tie on them.
#include "tensel/cpu/key_sort.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <bit>

#include "tensel/core/allocator.h"
#include "tensel/core/dims.h"
#include "tensel/cpu/keys.h"
#include "tensel/runtime/parallel.h"

namespace tensel::cpu {
namespace {

template <class T>
void quicksort(T* values, int64_t count) {
  static thread_local const hwy::Sorter sorter;
  sorter(values, static_cast<size_t>(count), hwy::SortAscending());
}

/// How keys and positions share a Word: uint32_t, or uint64_t that are sorted as positive normal
/// doubles, which have faster minimum and maximum instructions.
template <class Word>
struct Packing {
  static constexpr bool kWide = sizeof(Word) == 8;
  static constexpr int kBits = kWide ? 62 : 32;
  static constexpr Word kBase = kWide ? static_cast<Word>(uint64_t{1} << 52) : 0;

  Packing(int64_t lowest, int64_t highest, int position_bits)
      : lowest(static_cast<uint64_t>(lowest)),
        position_bits(position_bits),
        dropped_bits(std::max(
            bits_for(static_cast<uint64_t>(highest) - this->lowest) + position_bits - kBits, 0)) {}

  static int bits_for(uint64_t value) { return static_cast<int>(std::bit_width(value)); }

  template <class Key>
  Word pack(Key key, int64_t position) const {
    using Offset = std::conditional_t<kWide, uint64_t, std::make_unsigned_t<Key>>;
    const Offset offset = static_cast<Offset>(key) - static_cast<Offset>(lowest);
    // Adding the base could carry into a position of more than 52 bits, which no memory holds.
    return (static_cast<Word>(offset >> dropped_bits) << position_bits) + kBase +
           static_cast<Word>(position);
  }
  Word prefix(Word word) const { return word >> position_bits; }
  int64_t position(Word word) const {
    return static_cast<int64_t>(word & ((Word{1} << position_bits) - 1));
  }

  static void sort(Word* words, int64_t count) {
    quicksort(reinterpret_cast<std::conditional_t<kWide, double, Word>*>(words), count);
  }

  uint64_t lowest;
  int position_bits;
  int dropped_bits;
};

template <class Key>
void order_subset(const Key* keys, int64_t* positions, int64_t count, int position_bits);

/// Sorts the words and writes their positions.
template <class Key, class Word>
void order_words(const Key* keys, const Packing<Word> packing, Word* words, int64_t count,
                 int64_t* order) {
  Packing<Word>::sort(words, count);
#pragma omp simd
  for (int64_t i = 0; i < count; ++i) order[i] = packing.position(words[i]);
  if (packing.dropped_bits == 0) return;
  for (int64_t i = 1; i < count; ++i) {
    if (packing.prefix(words[i] ^ words[i - 1]) != 0) continue;
    const int64_t first = i - 1;
    while (i < count && packing.prefix(words[i] ^ words[first]) == 0) ++i;
    order_subset(keys, order + first, i - first, packing.position_bits);
  }
}

/// Orders rising positions by their keys.
template <class Key>
void order_subset(const Key* keys, int64_t* positions, int64_t count, int position_bits) {
  if (count <= 16) {
    for (int64_t i = 1; i < count; ++i) {
      for (int64_t j = i; j > 0 && keys[positions[j]] < keys[positions[j - 1]]; --j) {
        std::swap(positions[j], positions[j - 1]);
      }
    }
    return;
  }
  const auto [lowest, highest] = std::minmax_element(
      positions, positions + count, [&](int64_t a, int64_t b) { return keys[a] < keys[b]; });
  if (keys[*lowest] == keys[*highest]) return;
  const Packing<uint64_t> packing(keys[*lowest], keys[*highest], position_bits);
  const Scratch<uint64_t> words(count);
  for (int64_t i = 0; i < count; ++i) words[i] = packing.pack(keys[positions[i]], positions[i]);
  order_words(keys, packing, words.data(), count, positions);
}

/// Gives each of `parts` threads the words of one range, between bounds taken from a sample.
template <class Key, class Word>
void order_in_parts(const Key* keys, const Packing<Word> packing, const Word* words, int64_t count,
                    int64_t parts, int64_t* order) {
  constexpr int64_t kSamples = 1021;
  Word sample[kSamples];
  for (int64_t i = 0; i < kSamples; ++i) sample[i] = words[i * (count / kSamples)];
  Packing<Word>::sort(sample, kSamples);
  const auto bound = [&](int64_t part) -> Word {
    const Word word = sample[part * kSamples / parts];
    // Words that tie on a shortened key must stay together.
    return packing.dropped_bits == 0 ? word : packing.prefix(word) << packing.position_bits;
  };
  parallel_for(0, parts, 1, [&](int64_t first, int64_t last) {
    const Word low = first == 0 ? 0 : bound(first);
    if (last < parts && bound(last) == low) return;
    const Word span = (last == parts ? ~Word{0} : bound(last) - 1) - low;
    int64_t before = 0;
    int64_t inside = 0;
#pragma omp simd reduction(+ : before, inside)
    for (int64_t i = 0; i < count; ++i) {
      before += words[i] < low;
      inside += words[i] - low <= span;
    }
    const Scratch<Word> own(inside + 1);
    for (int64_t i = 0, kept = 0; i < count; ++i) {
      own[kept] = words[i];
      kept += words[i] - low <= span;
    }
    order_words(keys, packing, own.data(), inside, order + before);
  });
}

template <class Key, class Word>
void order_packed(const Key* keys, const Packing<Word> packing, int64_t count, int64_t* order) {
  const Scratch<Word> scratch(count);
  Word* words = scratch.data();
  parallel_for(0, count, kGrainSize, [&](int64_t first, int64_t last) {
#pragma omp simd
    for (int64_t i = first; i < last; ++i) words[i] = packing.pack(keys[i], i);
  });
  // Every part reads all the words, which limits how many are worth having.
  constexpr int64_t kShortestPart = 4096;
  const int64_t useful = std::min<int64_t>(count / kShortestPart, 16);
  const int64_t parts = useful < 2 ? 1 : std::min<int64_t>(useful, available_threads());
  parts == 1 ? order_words(keys, packing, words, count, order)
             : order_in_parts(keys, packing, words, count, parts, order);
}

}  // namespace

template <class Key>
void order_keys(const Key* keys, int64_t count, int64_t* order) {
  if (count <= kFewKeys<Key>) return key_loops<Key>().order_few(keys, count, order);
  Key lowest = keys[0];
  Key highest = keys[0];
#pragma omp simd reduction(min : lowest) reduction(max : highest)
  for (int64_t i = 0; i < count; ++i) {
    lowest = keys[i] < lowest ? keys[i] : lowest;
    highest = keys[i] > highest ? keys[i] : highest;
  }
  const int position_bits = Packing<uint32_t>::bits_for(static_cast<uint64_t>(count - 1));
  // Narrow words sort twice as fast, and in a short line few keys tie on the bits that they keep.
  const Packing<uint32_t> narrow(lowest, highest, position_bits);
  if ((narrow.dropped_bits == 0 && position_bits < 32) || count <= 2048) {
    return order_packed(keys, narrow, count, order);
  }
  order_packed(keys, Packing<uint64_t>(lowest, highest, position_bits), count, order);
}
template void order_keys(const int32_t*, int64_t, int64_t*);
template void order_keys(const int64_t*, int64_t, int64_t*);

}  // namespace tensel::cpu
