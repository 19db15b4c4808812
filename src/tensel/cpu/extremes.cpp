#include "tensel/ops/kernels/extremes.h"

#include <algorithm>
#include <cmath>

#include "tensel/cpu/lines.h"
#include "tensel/runtime/highway_targets.h"
#include "tensel/runtime/identities.h"
#include "tensel/runtime/parallel.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensel/cpu/extremes.cpp"
#include <hwy/foreach_target.h>

#include "tensel/math/lanes.h"

HWY_BEFORE_NAMESPACE();
namespace tensel::cpu::HWY_NAMESPACE {
namespace {

using namespace math::HWY_NAMESPACE;

/// Finds the largest elements of lines, or the smallest as the largest of their negations.
template <class T>
class Search {
 public:
  using Index = hwy::MakeSigned<T>;

  /// The best of each line so far, flipped, and its position in the part that is searched.
  struct Leaders {
    T best[kMaxGroupLines];
    Index where[kMaxGroupLines];
  };

  Search(Layout layout, bool largest) : layout_(layout), largest_(largest) {}

  /// Searches elements [first, last) of each line, which an Index can count.
  void search_part(const Lines& lines, int64_t first, int64_t last, Leaders& leaders) const {
    for (int64_t l = 0; l < lines.count; l += kLanes<T>) {
      store(splat(kLowest<T>), leaders.best + l);
      store(splat<Index>(0), leaders.where + l);
    }
    const int64_t length = last - first;
    int64_t segment = Stage::segment_for(lines.count, length);
    const Stage stage(lines, layout_, dtype_of<T>, segment);
    if (!stage.is_buffered()) segment = length;
    for (int64_t done = 0; done < length; done += segment) {
      const int64_t size = std::min(segment, length - done);
      const Panel<const T> panel = stage.read<T>(first + done, size);
      if (layout_ == Layout::Columns) {
        search_columns(panel, lines.count, size, done, leaders);
        continue;
      }
      for (int64_t l = 0; l < lines.count; ++l) {
        const int64_t found = search_row(panel[l], size, leaders.best[l]);
        if (found >= 0) leaders.where[l] = static_cast<Index>(done + found);
      }
    }
  }

  /// The position of a row's first extreme if that beats `best`, which it then replaces; or -1.
  int64_t search_row(const T* row, int64_t length, T& best) const {
    if (length < kLanes<T>) return search_elements(row, 0, length, best);
    // Only the winning chunk is read twice. The last vector of a chunk may overlap the one before.
    constexpr int64_t kChunk = 32 * kLanes<T>;
    const Vec<T> flips = flip_bits();
    const int64_t last_vector = length - kLanes<T>;
    int64_t winner = -1;
    for (int64_t start = 0; start < length; start += kChunk) {
      const int64_t end = std::min(start + kChunk, length);
      Vec<T> even = hn::Xor(load(row + end - kLanes<T>), flips);
      Vec<T> odd = even;
      Mask<T> unordered = is_nan(even);
      int64_t i = start;
      for (; i + 2 * kLanes<T> <= end; i += 2 * kLanes<T>) {
        const Vec<T> a = hn::Xor(load(row + i), flips);
        const Vec<T> b = hn::Xor(load(row + i + kLanes<T>), flips);
        even = hn::Max(even, a);
        odd = hn::Max(odd, b);
        unordered = hn::Or(unordered, hn::Or(is_nan(a), is_nan(b)));
      }
      const Vec<T> rest = hn::Xor(load(row + std::min(i, end - kLanes<T>)), flips);
      if (!hn::AllFalse(Tag<T>(), hn::Or(unordered, is_nan(rest)))) {
        return search_elements(row, start, end, best);
      }
      const T top = fold_lanes<T>(hn::Max(hn::Max(even, odd), rest), Larger());
      winner = top > best ? start : winner;
      best = top > best ? top : best;
    }
    if (winner < 0) return -1;
    // No early exit: it would be mispredicted in every row.
    const Vec<T> wanted = splat(flip(best));
    Vec<Index> earliest = splat(kHighest<Index>);
    for (int64_t i = std::min(winner + kChunk - kLanes<T>, last_vector);;
         i = std::max<int64_t>(i - kLanes<T>, 0)) {
      const auto matches = hn::RebindMask(Tag<Index>(), hn::Eq(load(row + i), wanted));
      const Vec<Index> at = hn::Add(hn::Iota(Tag<Index>(), 0), splat(static_cast<Index>(i)));
      earliest = hn::IfThenElse(matches, at, earliest);
      if (i <= winner) break;
    }
    const int64_t found =
        std::min<int64_t>(hn::GetLane(hn::MinOfLanes(Tag<Index>(), earliest)), length - 1);
    best = flip(row[found]);  // The sign of a zero is the first one's.
    return found;
  }

  T flip(T value) const {
    if constexpr (std::is_floating_point_v<T>) {
      return largest_ ? value : -value;
    } else {
      return largest_ ? value : ~value;
    }
  }

  static bool beats(T challenger, T best) { return !(challenger <= best) && !std::isnan(best); }

 private:
  struct Larger {
    HWY_INLINE Vec<T> operator()(Vec<T> a, Vec<T> b) const { return hn::Max(a, b); }
  };

  HWY_INLINE Vec<T> flip_bits() const { return splat(flip(0)); }

  static HWY_INLINE Mask<T> is_nan(Vec<T> v) {
    if constexpr (std::is_floating_point_v<T>) {
      return hn::IsNaN(v);
    } else {
      return hn::FirstN(Tag<T>(), 0);
    }
  }

  static HWY_INLINE Mask<T> keeps_lead(Vec<T> best, Vec<T> challenger) {
    if constexpr (std::is_floating_point_v<T>) {
      return hn::Or(hn::Le(challenger, best), hn::IsNaN(best));
    } else {
      return hn::Not(hn::Gt(challenger, best));
    }
  }

  int64_t search_elements(const T* row, int64_t first, int64_t last, T& best) const {
    int64_t found = -1;
    for (int64_t i = first; i < last; ++i) {
      if (!beats(flip(row[i]), best)) continue;
      best = flip(row[i]);
      found = i;
      if (std::isnan(best)) break;
    }
    return found;
  }

  void search_columns(Panel<const T> panel, int64_t count, int64_t length, int64_t offset,
                      Leaders& leaders) const {
    // Few enough rows at a time for the prefetcher to follow them all.
    constexpr int64_t kRows = 8;
    const Vec<T> flips = flip_bits();
    for (int64_t first = 0; first < length; first += kRows) {
      const int64_t last = std::min(first + kRows, length);
      for (int64_t l = 0; l < count; l += kLanes<T>) {
        Vec<T> best = load(leaders.best + l);
        Vec<Index> where = load(leaders.where + l);
        Vec<Index> position = splat(static_cast<Index>(offset + first));
        const bool is_whole = l + kLanes<T> <= count;
        for (int64_t i = first; i < last; ++i) {
          const T* from = panel[i] + l;
          const Vec<T> v = hn::Xor(
              HWY_LIKELY(is_whole) ? load(from) : load_partial(from, count - l, T{0}), flips);
          const Mask<T> keeps = keeps_lead(best, v);
          best = hn::IfThenElse(keeps, best, v);
          where = hn::IfThenElse(hn::RebindMask(Tag<Index>(), keeps), where, position);
          position = hn::Add(position, splat<Index>(1));
        }
        store(best, leaders.best + l);
        store(where, leaders.where + l);
      }
    }
  }

  Layout layout_;
  bool largest_;
};

/// Searches parts of long lines on separate threads, and leaves the overall leaders in `best` and
/// `where`.
template <class T>
void search_in_parts(const Search<T>& search, const Lines& lines, int64_t length, int64_t parts,
                     T* best, int64_t* where) {
  const Scratch<typename Search<T>::Leaders> leaders(parts);
  const int64_t size = ceil_div(length, parts);
  parts = ceil_div(length, size);
  parallel_for(0, parts, 1, [&](int64_t first, int64_t last) {
    for (int64_t p = first; p < last; ++p) {
      search.search_part(lines, p * size, std::min(length, (p + 1) * size), leaders[p]);
    }
  });
  for (int64_t l = 0; l < lines.count; ++l) {
    int64_t winner = 0;
    for (int64_t p = 1; p < parts; ++p) {
      if (Search<T>::beats(leaders[p].best[l], leaders[winner].best[l])) winner = p;
    }
    best[l] = leaders[winner].best[l];
    where[l] = winner * size + leaders[winner].where[l];
  }
}

template <class T>
void search_group(const Search<T>& search, const LineGroup& group, int64_t length,
                  bool with_values) {
  constexpr int64_t kLongestPart = int64_t{1} << 30;
  const int64_t count = group[0].count;
  const Stage indices(group[1], Layout::Columns, kLong, 1);
  int64_t* where = indices.target<int64_t>(0, 1).data;
  typename Search<T>::Leaders leaders;

  const int64_t useful = std::min(length / 64, length * count / (2 * kGrainSize));
  const int64_t threads = useful < 2 ? 1 : std::min<int64_t>(useful, available_threads());
  if (threads > 1 || length > kLongestPart) {
    search_in_parts(search, group[0], length, std::max(threads, ceil_div(length, kLongestPart)),
                    leaders.best, where);
  } else {
    search.search_part(group[0], 0, length, leaders);
#pragma omp simd
    for (int64_t l = 0; l < count; ++l) where[l] = leaders.where[l];
  }
  indices.write(0, 1);
  if (!with_values) return;

  const Stage values(group[2], Layout::Columns, dtype_of<T>, 1);
  T* best = values.target<T>(0, 1).data;
  const Search<T> local = search;
#pragma omp simd
  for (int64_t l = 0; l < count; ++l) best[l] = local.flip(leaders.best[l]);
  values.write(0, 1);
}

/// `values` may be null.
template <class T>
void search_as(const TensorBase* values, const TensorBase& indices, const TensorBase& self,
               int64_t dim, bool largest) {
  const TensorImpl& input = self.impl();
  const int64_t length = input.size(dim);
  if (length == input.numel() && length < kGrainSize && input.is_contiguous() &&
      input.dtype() == dtype_of<T>) {
    const auto* row = reinterpret_cast<const T*>(input.data());
    T best = kLowest<T>;
    const int64_t found =
        std::max<int64_t>(Search<T>(Layout::Rows, largest).search_row(row, length, best), 0);
    *static_cast<int64_t*>(indices.data_ptr()) = found;
    if (values != nullptr) *static_cast<T*>(values->data_ptr()) = row[found];
    return;
  }
  const LineWalk walk(dim, {&self, &indices, values != nullptr ? values : &indices});
  const Layout layout = walk.best_layout(6 * kLanes<T>);
  const Search<T> search(layout, largest);
  walk.run(layout, 1,
           [&](const LineGroup& group) { search_group(search, group, length, values != nullptr); });
}

void search(const TensorBase* values, const TensorBase& indices, const TensorBase& self,
            int64_t dim, bool largest) {
  switch (math_dtype(self.dtype())) {
    case kFloat: return search_as<float>(values, indices, self, dim, largest);
    case kDouble: return search_as<double>(values, indices, self, dim, largest);
    case kLong: return search_as<int64_t>(values, indices, self, dim, largest);
    default: return search_as<int32_t>(values, indices, self, dim, largest);
  }
}

}  // namespace
}  // namespace tensel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tensel::cpu {

void extreme(const TensorBase& values_out, const TensorBase& indices_out, const TensorBase& self,
             int64_t dim, bool /*keepdim*/, bool largest) {
  TENSEL_FOR_TARGET(search)(&values_out, indices_out, self, dim, largest);
}

void extreme_index(const TensorBase& result, const TensorBase& self, int64_t dim, bool /*keepdim*/,
                   bool largest) {
  TENSEL_FOR_TARGET(search)(nullptr, result, self, dim, largest);
}

}  // namespace tensel::cpu
#endif
