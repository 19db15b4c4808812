// The one-pass sums behind the variances of columns.
#if defined(TENSEL_CPU_COLUMN_DEVIATIONS_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TENSEL_CPU_COLUMN_DEVIATIONS_H_
#undef TENSEL_CPU_COLUMN_DEVIATIONS_H_
#else
#define TENSEL_CPU_COLUMN_DEVIATIONS_H_
#endif

#include "tensel/cpu/row_lanes.h"

HWY_BEFORE_NAMESPACE();
namespace tensel::cpu::HWY_NAMESPACE {
namespace {

/// For each column, the sum of its elements' deviations from an origin, and of their squares.
template <class T>
struct ColumnDeviations {
  static constexpr int64_t kMostColumns = 1024;

  /// `top` is the row of origins.
  template <class S>
  ColumnDeviations(const S* top, const S* in, int64_t columns, int64_t rows, int64_t stride) {
    for_vectors<T>(0, columns, [&](auto at) TENSEL_LANES {
      lanes::store(at.load(top), origins + at.index);
      lanes::store(splat<T>(0), sums + at.index);
      lanes::store(splat<T>(0), squares + at.index);
    });
    for (int64_t r = 0; r < rows; r += 4) {
      // The origins deviate by nothing, so they stand in for rows past the end.
      const auto row = [&](int64_t i) { return i < rows ? in + i * stride : top; };
      const S* band[] = {row(r), row(r + 1), row(r + 2), row(r + 3)};
      for_vectors<T>(0, columns, [&](auto at) TENSEL_LANES {
        const Vec<T> origin = lanes::load(origins + at.index);
        const Vec<T> a = at.load(band[0]) - origin, b = at.load(band[1]) - origin;
        const Vec<T> c = at.load(band[2]) - origin, d = at.load(band[3]) - origin;
        const Vec<T> square = hn::MulAdd(a, a, b * b) + hn::MulAdd(c, c, d * d);
        lanes::store(lanes::load(sums + at.index) + ((a + b) + (c + d)), sums + at.index);
        lanes::store(lanes::load(squares + at.index) + square, squares + at.index);
      });
    }
  }

  HWY_ALIGN T origins[kMostColumns];
  HWY_ALIGN T sums[kMostColumns];
  HWY_ALIGN T squares[kMostColumns];
};

}  // namespace
}  // namespace tensel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
