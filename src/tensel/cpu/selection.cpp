#include "tensel/ops/kernels/selection.h"

#include "tensel/cpu/line_picks.h"

namespace tensel::cpu {
namespace {

/// The rank wanted of a line, given how many of its elements are not NaN.
using RankRule = FunctionRef<int64_t(int64_t numbers)>;

template <class Key>
void select_lines(const LineBatch& batch, RankRule rank_for) {
  constexpr int64_t kFew = 24;
  const KeyLoops<Key>& loops = key_loops<Key>();
  const int64_t length = batch.length;
  const BatchKeys<Key> all_keys(batch, false);
  const Scratch<Key> spare(length <= kFew ? 1 : 2 * (length + kKeyPadding));
  const bool may_have_nan = is_floating(batch.dtype);
  const auto nan = static_cast<Key>(nan_key(batch.dtype));
  for (int64_t l = 0; l < batch.count; ++l) {
    const Key* keys = all_keys[l];
    const int64_t numbers = may_have_nan ? loops.count_below(keys, length, nan) : length;
    const int64_t rank = rank_for(numbers);
    if (length <= kFew) {
      int64_t order[kFew];
      loops.order_few(keys, length, order);
      *batch.indices[l] = order[rank];
    } else if (rank >= numbers) {
      *batch.indices[l] = loops.find(keys, nan, rank - numbers);
    } else {
      const Key key = loops.select(keys, length, rank, spare.data());
      *batch.indices[l] = loops.find(keys, key, rank - loops.count_below(keys, length, key));
    }
  }
}

void select_rank(const TensorBase& values, const TensorBase& indices, const TensorBase& self,
                 int64_t dim, RankRule rank_for) {
  pick_from_lines(values, indices, self, dim, 1, [&](const LineBatch& batch) {
    visit_key(batch.dtype, [&]<class Key>() { select_lines<Key>(batch, rank_for); });
  });
}

}  // namespace

void kthvalue(const TensorBase& values_out, const TensorBase& indices_out, const TensorBase& self,
              int64_t k, int64_t dim, bool /*keepdim*/) {
  select_rank(values_out, indices_out, self, dim, [&](int64_t /*numbers*/) { return k - 1; });
}

void middle(const TensorBase& values_out, const TensorBase& indices_out, const TensorBase& self,
            int64_t dim, bool /*keepdim*/, bool skip_nan) {
  const int64_t length = self.size(dim);
  select_rank(values_out, indices_out, self, dim, [&](int64_t numbers) {
    if (!skip_nan && numbers < length) return numbers;  // The first NaN.
    return ((numbers > 0 ? numbers : length) - 1) / 2;
  });
}

}  // namespace tensel::cpu
