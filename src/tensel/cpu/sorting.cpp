#include "tensel/ops/kernels/sorting.h"

#include <algorithm>

#include "tensel/cpu/key_sort.h"
#include "tensel/cpu/keys.h"
#include "tensel/cpu/line_picks.h"
#include "tensel/ops/kernels/extremes.h"

namespace tensel::cpu {
namespace {

/// The elements of a line that may yet be among its first k in order. Equal ones stay in line
/// order.
template <class Key>
class Shortlist {
 public:
  Shortlist(int64_t k, int64_t length)
      : k_(k),
        segment_(std::min(length, std::max<int64_t>(8 * k, 4096))),
        room_(std::min(length, segment_ + limit()) + kKeyPadding),
        keys_(3 * room_),
        positions_(room_ + std::max(k, kFewKeys<Key>)) {}

  /// Whether a shortlist is faster than sorting the line.
  static bool suits(int64_t k, int64_t length) {
    return length >= 32 && k <= length / 4 && k < (1 << 27);
  }

  /// Writes the positions of the line's first k elements in order.
  void pick(const char* line, ScalarType dtype, int64_t length, bool descending, int64_t* order) {
    size_ = 0;
    for (int64_t first = 0; first < length; first += segment_) {
      const int64_t count = std::min(segment_, length - first);
      loops_.make(spare(), line + first * element_size(dtype), dtype, count, descending);
      add_segment(first, count);
      if (size_ > limit()) trim();
    }
    if (size_ > kFewKeys<Key>) trim();
    int64_t* ranked = positions_.data() + room_;
    order_keys(keys_.data(), size_, ranked);
    for (int64_t i = 0; i < k_; ++i) order[i] = positions_[ranked[i]];
  }

 private:
  int64_t limit() const { return 2 * k_ + 16; }
  Key* spare() const { return keys_.data() + room_; }

  /// Adds the candidates among the keys in spare(), which start at position `first`.
  void add_segment(int64_t first, int64_t count) {
    const Key* segment = spare();
    Key* kept = keys_.data() + size_;
    Key* offsets = spare() + room_;
    int64_t added = first == 0 ? count : loops_.collect(segment, count, bound_, kept, offsets);
    if (first == 0 || added > limit()) {
      const Key own = bound_for(segment, count);
      if (first == 0 || own < bound_) {
        bound_ = own;
        added = loops_.collect(segment, count, bound_, kept, offsets);
        // Of keys that tie with the bound, only the earliest few can count.
        for (int64_t at = 0; added < k_; ++added, ++at) {
          at += loops_.find(segment + at, bound_, 0);
          kept[added] = bound_;
          offsets[added] = static_cast<Key>(at);
        }
      }
    }
    std::transform(offsets, offsets + added, &positions_[size_],
                   [first](Key at) { return first + at; });
    size_ += added;
  }

  /// A key that over k do not exceed, and seldom many more, from the minima of some groups.
  Key bound_for(const Key* keys, int64_t count) const {
    const int64_t groups = (2 * k_ + 15) & ~int64_t{15};
    const Scratch<Key> minima(3 * (groups + kKeyPadding));
    loops_.group_minima(keys, count, groups, minima.data());
    return loops_.select(minima.data(), groups, k_, minima.data() + groups + kKeyPadding);
  }

  /// Keeps the first k in order.
  void trim() {
    Key* keys = keys_.data();
    int64_t* positions = positions_.data();
    const Key bound = bound_ = loops_.select(keys, size_, k_ - 1, spare());
    int64_t ties = k_ - loops_.count_below(keys, size_, bound);
    int64_t kept = 0;
    for (int64_t i = 0, size = size_; i < size; ++i) {
      const Key key = keys[i];
      keys[kept] = key;
      positions[kept] = positions[i];
      ties -= key == bound;
      kept += static_cast<int>(key < bound) | static_cast<int>(key == bound && ties >= 0);
    }
    size_ = k_;
  }

  const KeyLoops<Key>& loops_ = key_loops<Key>();
  int64_t k_;
  int64_t segment_;
  int64_t room_;
  int64_t size_ = 0;
  Key bound_ = 0;  ///< The list has k keys that do not exceed it, so later ones must be below it.
  Scratch<Key> keys_;
  Scratch<int64_t> positions_;
};

/// Picks the first k elements in order by sorting whole lines.
template <class Key>
void sort_lines(const LineBatch& batch, int64_t k, bool descending) {
  const BatchKeys<Key> keys(batch, descending);
  const Scratch<int64_t> order(k == batch.length ? 1 : batch.length);
  auto* const put_in_order =
      batch.length <= kFewKeys<Key> ? key_loops<Key>().order_few : order_keys<Key>;
  for (int64_t l = 0; l < batch.count; ++l) {
    put_in_order(keys[l], batch.length, k == batch.length ? batch.indices[l] : order.data());
    if (k < batch.length) std::copy_n(order.data(), k, batch.indices[l]);
  }
}

template <class Key>
void shortlist_lines(const LineBatch& batch, int64_t k, bool descending) {
  Shortlist<Key> shortlist(k, batch.length);
  for (int64_t l = 0; l < batch.count; ++l) {
    shortlist.pick(batch.lines[l], batch.dtype, batch.length, descending, batch.indices[l]);
  }
}

void pick_first(const TensorBase& values, const TensorBase& indices, const TensorBase& self,
                int64_t dim, int64_t k, bool descending) {
  pick_from_lines(values, indices, self, dim, k, [&](const LineBatch& batch) {
    visit_key(batch.dtype, [&]<class Key>() {
      const bool few = Shortlist<Key>::suits(k, batch.length);
      few ? shortlist_lines<Key>(batch, k, descending) : sort_lines<Key>(batch, k, descending);
    });
  });
}

/// The batch's indices may be null.
void sort_long_lines(const LineBatch& batch, bool descending) {
  visit_key(batch.dtype, [&]<class Key>() {
    const BatchKeys<Key> keys(batch, descending);
    for (int64_t l = 0; l < batch.count; ++l) {
      sort_long_line(keys[l], {batch.lines[l], batch.dtype, batch.length, descending,
                               batch.values[l], batch.indices[l]});
    }
  });
}

}  // namespace

void sort(const TensorBase& values_out, const TensorBase& indices_out, const TensorBase& self,
          int64_t dim, bool descending) {
  const int64_t length = self.impl().size(dim);
  if (!LongLine::suits(length, self.dtype())) {
    return pick_first(values_out, indices_out, self, dim, length, descending);
  }
  fill_from_lines(values_out, indices_out, self, dim, length,
                  [&](const LineBatch& batch) { sort_long_lines(batch, descending); });
}

TensorBase sorted_elements(const TensorBase& self) {
  const int64_t count = self.numel();
  TensorBase values = allocate({count}, self.dtype());
  if (LongLine::suits(count, self.dtype())) {
    sort_long_lines(
        {{self.impl().data(), 0}, {}, 1, count, self.dtype(), {values.impl().data(), 0}}, false);
  } else if (count > 0) {
    pick_first(values, allocate({count}, kLong), self, 0, count, false);
  }
  return values;
}

void topk(const TensorBase& values_out, const TensorBase& indices_out, const TensorBase& self,
          int64_t k, int64_t dim, bool largest, bool /*sorted*/) {
  // NaN is the largest here, whereas min would pick it.
  if (k == 1 && (largest || !self.is_floating_point())) {
    return cpu::extreme(values_out, indices_out, self, dim, true, largest);
  }
  pick_first(values_out, indices_out, self, dim, k, largest);
}

}  // namespace tensel::cpu
