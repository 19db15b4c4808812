#include "tensel/ops/kernels/sorting.h"

#include <algorithm>

#include "tensel/cpu/key_sort.h"
#include "tensel/cpu/keys.h"
#include "tensel/cpu/line_picks.h"
#include "tensel/runtime/parallel.h"

namespace tensel::cpu {
namespace {

/// The elements of a line that may yet be among its first k in order. They stay in line order.
template <class Key>
class Shortlist {
 public:
  Shortlist(int64_t k, int64_t length)
      : k_(k),
        capacity_(std::min(length, std::max<int64_t>(3 * k, 24))),
        keys_(3 * (capacity_ + kKeyPadding)),
        positions_(2 * capacity_) {}

  /// Writes the positions of the line's first k elements in order.
  void pick(const char* line, ScalarType dtype, int64_t length, bool descending, int64_t* order) {
    loops_.make(keys_.data(), line, dtype, capacity_, descending);
    for (int64_t i = 0; i < capacity_; ++i) positions_[i] = i;
    size_ = capacity_;
    Key bound = trim();

    constexpr int64_t kBlock = 1024;
    Key block[kBlock + kKeyPadding];
    for (int64_t first = capacity_; first < length; first += kBlock) {
      const int64_t count = std::min(kBlock, length - first);
      loops_.make(block, line + first * element_size(dtype), dtype, count, descending);
      for (int64_t i = 0; (i += loops_.find_below(block + i, count - i, bound)) < count; ++i) {
        keys_[size_] = block[i];
        positions_[size_] = first + i;
        if (++size_ == capacity_) bound = trim();
      }
    }
    if (size_ > kFewKeys<Key>) trim();
    int64_t* ranked = positions_.data() + capacity_;
    order_keys(keys_.data(), size_, ranked);
    for (int64_t i = 0; i < k_; ++i) order[i] = positions_[ranked[i]];
  }

 private:
  /// Keeps the first k in order, and returns the last one's key.
  Key trim() {
    Key* keys = keys_.data();
    int64_t* positions = positions_.data();
    const Key bound = loops_.select(keys, size_, k_ - 1, keys + capacity_ + kKeyPadding);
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
    return bound;
  }

  const KeyLoops<Key>& loops_ = key_loops<Key>();
  int64_t k_;
  int64_t capacity_;
  int64_t size_ = 0;
  Scratch<Key> keys_;
  Scratch<int64_t> positions_;
};

/// Picks the first k elements in order by sorting whole lines.
template <class Key>
void sort_lines(const LineBatch& batch, int64_t k, bool descending) {
  const BatchKeys<Key> keys(batch, descending);
  const Scratch<int64_t> order(k == batch.length ? 1 : batch.length);
  for (int64_t l = 0; l < batch.count; ++l) {
    order_keys(keys[l], batch.length, k == batch.length ? batch.indices[l] : order.data());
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
      const bool sorts = batch.length <= kFewKeys<Key> || k > batch.length / 2;
      sorts ? sort_lines<Key>(batch, k, descending) : shortlist_lines<Key>(batch, k, descending);
    });
  });
}

}  // namespace

void sort(const TensorBase& values_out, const TensorBase& indices_out, const TensorBase& self,
          int64_t dim, bool descending) {
  pick_first(values_out, indices_out, self, dim, self.impl().size(dim), descending);
}

void topk(const TensorBase& values_out, const TensorBase& indices_out, const TensorBase& self,
          int64_t k, int64_t dim, bool largest, bool /*sorted*/) {
  pick_first(values_out, indices_out, self, dim, k, largest);
}

}  // namespace tensel::cpu
