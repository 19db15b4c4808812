#include "tensel/ops/kernels/sets.h"

#include <algorithm>

#include "tensel/cpu/key_sort.h"
#include "tensel/cpu/line_picks.h"

namespace tensel::cpu {
namespace {

template <class Key>
void find_modes(const LineBatch& batch) {
  const BatchKeys<Key> all_keys(batch, false);
  const Scratch<int64_t> order(batch.length);
  const int64_t nan = is_floating(batch.dtype) ? nan_key(batch.dtype) : 0;
  for (int64_t l = 0; l < batch.count; ++l) {
    const Key* keys = all_keys[l];
    order_keys(keys, batch.length, order.data());
    // A run is the longest yet if its key is also `longest` places back.
    int64_t longest = 1;
    int64_t last = 0;
    for (int64_t i = 1; i < batch.length; ++i) {
      const Key key = keys[order[i]];
      if (key != keys[order[i - longest]] || (nan != 0 && key == nan)) continue;
      ++longest;
      last = i;
    }
    *batch.indices[l] = order[last];
  }
}

/// Sorts by the first column, and then compares whole rows only where that ties.
template <class Key>
void sort_rows(const LineBatch& batch, int64_t* order) {
  const BatchKeys<Key> rows(batch, false);
  const Scratch<Key> leading(batch.count + kKeyPadding);
  for (int64_t r = 0; r < batch.count; ++r) leading[r] = *rows[r];
  order_keys(leading.data(), batch.count, order);
  for (int64_t first = 0, last = 0; first < batch.count; first = last) {
    while (last < batch.count && leading[order[last]] == leading[order[first]]) ++last;
    std::sort(order + first, order + last, [&](int64_t a, int64_t b) {
      const auto [left, right] = std::mismatch(rows[a], rows[a + 1], rows[b]);
      return left == rows[a + 1] ? a < b : *left < *right;
    });
  }
}

}  // namespace

void mode(const TensorBase& values_out, const TensorBase& indices_out, const TensorBase& self,
          int64_t dim, bool /*keepdim*/) {
  pick_from_lines(values_out, indices_out, self, dim, 1, [&](const LineBatch& batch) {
    visit_key(batch.dtype, [&]<class Key>() { find_modes<Key>(batch); });
  });
}

void order_rows(const TensorBase& result, const TensorBase& self) {
  const int64_t length = self.size(1);
  const LineBatch batch{
      {self.impl().data(), length * self.element_size()}, {}, self.size(0), length, self.dtype()};
  visit_key(batch.dtype, [&]<class Key>() { sort_rows<Key>(batch, result.data_ptr<int64_t>()); });
}

}  // namespace tensel::cpu
