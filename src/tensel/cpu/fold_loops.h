// What generated reduction loops are made of. Included once per Highway target.
#if defined(TENSEL_CPU_FOLD_LOOPS_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TENSEL_CPU_FOLD_LOOPS_H
#undef TENSEL_CPU_FOLD_LOOPS_H
#else
#define TENSEL_CPU_FOLD_LOOPS_H
#endif

#include "tensel/cpu/formula_loops.h"

HWY_BEFORE_NAMESPACE();
namespace tensel::cpu::HWY_NAMESPACE {

/// The inner loops of a reduction. `Monoid` has an identity, a static combine(a, b), and a static
/// map(x) that each element passes through first.
template <class T, class Monoid>
class FoldLoops {
  using L = Lane<T>;
  using Stored = std::conditional_t<is_float16_v<T>, uint16_t, L>;
  using V = m::Vec<L>;
  static constexpr int64_t kLanes = m::kLanes<L>;

  static HWY_INLINE V combine(V a, V b) { return normalized<T>(Monoid::combine(a, b)); }
  static HWY_INLINE const Stored* row_at(const char* data, int64_t row_stride, int64_t row) {
    return reinterpret_cast<const Stored*>(data + row * row_stride);
  }

  static HWY_INLINE V read(const Stored* from) {
    if constexpr (is_float16_v<T>) {
      return Monoid::map(load_float16<T>(from));
    } else {
      return Monoid::map(normalized<T>(m::load(from)));
    }
  }
  static HWY_INLINE V read_partial(const Stored* from, int64_t count) {
    const m::Vec<Stored> part = m::load_partial(from, count, Stored{is_float16_v<T> ? 0 : 1});
    V values;
    if constexpr (is_float16_v<T>) {
      values = decode<T>(hn::LowerHalf(part));
    } else {
      values = normalized<T>(part);
    }
    return m::where(hn::FirstN(m::Tag<L>(), static_cast<size_t>(count)), Monoid::map(values),
                    m::splat<L>(Monoid::kIdentity));
  }

  struct Combine {
    HWY_INLINE V operator()(V a, V b) const { return combine(a, b); }
  };

  static void each_row(char* results, const char* data, int64_t row_stride, int64_t columns,
                       int64_t rows) {
    const V identity = m::splat<L>(Monoid::kIdentity);
    for (int64_t r = 0; r < rows; ++r) {
      const Stored* row = row_at(data, row_stride, r);
      V total = identity;
      int64_t i = 0;
      if (columns >= 4 * kLanes) {
        // Four distant quarters keep more reads from memory in flight than one stream does, if each
        // is long enough for the prefetcher to follow.
        const int64_t rounds = columns / (4 * kLanes);
        const bool is_long = columns * sizeof(Stored) >= 16384;
        const int64_t gap = is_long ? rounds * kLanes : kLanes;
        const int64_t step = is_long ? kLanes : 4 * kLanes;
        constexpr int64_t kMostTerms = 32;  // Added one after another, before accuracy suffers.
        while (i < rounds * step) {
          V a = identity, b = identity, c = identity, d = identity;
          for (const int64_t end = std::min(rounds * step, i + kMostTerms * step); i < end;
               i += step) {
            a = combine(a, read(row + i));
            b = combine(b, read(row + i + gap));
            c = combine(c, read(row + i + 2 * gap));
            d = combine(d, read(row + i + 3 * gap));
          }
          total = combine(total, combine(combine(a, b), combine(c, d)));
        }
        i = rounds * 4 * kLanes;
      }
      for (; i + kLanes <= columns; i += kLanes) total = combine(total, read(row + i));
      if (i < columns) total = combine(total, read_partial(row + i, columns - i));
      reinterpret_cast<L*>(results)[r] = m::fold_lanes<L>(total, Combine());
    }
  }

  static void each_column(char* results, const char* data, int64_t row_stride, int64_t columns,
                          int64_t rows) {
    const V identity = m::splat<L>(Monoid::kIdentity);
    L* totals = reinterpret_cast<L*>(results);
    int64_t i = 0;
    for (; i + kLanes < columns; i += 4 * kLanes) {
      // Vectors that would pass the end overlap the others instead.
      const int64_t last = columns - i - kLanes;
      const int64_t second = std::min(kLanes, last);
      const int64_t third = std::min(2 * kLanes, last);
      const int64_t fourth = std::min(3 * kLanes, last);
      V a = identity, b = identity, c = identity, d = identity;
      for (int64_t r = 0; r < rows; ++r) {
        const Stored* row = row_at(data, row_stride, r) + i;
        a = combine(a, read(row));
        b = combine(b, read(row + second));
        c = combine(c, read(row + third));
        d = combine(d, read(row + fourth));
      }
      m::store(a, totals + i);
      m::store(b, totals + i + second);
      m::store(c, totals + i + third);
      m::store(d, totals + i + fourth);
    }
    if (const int64_t count = columns - i; count > 0) {
      V total = identity;
      for (int64_t r = 0; r < rows; ++r) {
        const Stored* row = row_at(data, row_stride, r) + i;
        total = combine(total, count >= kLanes ? read(row) : read_partial(row, count));
      }
      count >= kLanes ? m::store(total, totals + i) : m::store_partial(total, totals + i, count);
    }
  }

 public:
  static constexpr Fold kEntry = {each_row, each_column};
};

}  // namespace tensel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
