#include "tensel/ops/kernels/searching.h"

#include <algorithm>
#include <cmath>

#include "tensel/core/visit_dtype.h"
#include "tensel/runtime/highway_targets.h"
#include "tensel/runtime/parallel.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensel/cpu/searching.cpp"
#include <hwy/foreach_target.h>

#include "tensel/math/arithmetic.h"

HWY_BEFORE_NAMESPACE();
namespace tensel::cpu::HWY_NAMESPACE {
namespace {

using namespace math::HWY_NAMESPACE;

/// Counts the elements of a sorted row that go before a value. All of them go before NaN.
template <class T, bool kRight>
struct SortedRow {
  using Index = hwy::MakeSigned<T>;
  /// Enough searches at a time to hide the latency of their loads.
  static constexpr int64_t kVectors = 4;
  static constexpr int64_t kBlock = kVectors * kLanes<T>;
  static constexpr int64_t kShortRow = 2 * kLanes<T>;

  static HWY_INLINE bool before(T element, T value) {
    return kRight ? element <= value : element < value;
  }

  /// -1 in the lanes where the element goes before the value.
  static HWY_INLINE Vec<Index> before(Vec<T> elements, Vec<T> values) {
    const Mask<T> mask = kRight ? le(elements, values) : lt(elements, values);
    return hn::BitCast(Tag<Index>(), hn::VecFromMask(Tag<T>(), mask));
  }

  HWY_NOINLINE int64_t search_one(T value) const {
    if (std::isnan(value) || length == 0) return length;
    int64_t base = 0;
    // The same steps as search_block, so that the two agree even on a row that is not sorted.
    if (length <= kShortRow) {
      for (int64_t i = 0; i < length; ++i) base += before(row[i], value);
      return base;
    }
    for (int64_t size = length; size > 1; size -= size / 2) {
      base += (size / 2) & -static_cast<int64_t>(before(row[base + size / 2 - 1], value));
    }
    return base + before(row[base], value);
  }

  HWY_NOINLINE void search_block(const T* values, Index* points) const {
    Vec<Index> bases[kVectors];
    Vec<T> wanted[kVectors];
#pragma GCC unroll 4
    for (int64_t v = 0; v < kVectors; ++v) {
      bases[v] = splat<Index>(0);
      wanted[v] = load(values + v * kLanes<T>);
    }
    if (length <= kShortRow) {
      for (int64_t i = 0; i < length; ++i) {
#pragma GCC unroll 4
        for (int64_t v = 0; v < kVectors; ++v)
          bases[v] = sub(bases[v], before(splat(row[i]), wanted[v]));
      }
    } else {
      for (int64_t size = length; size > 0;) {
        const int64_t step = std::max<int64_t>(size / 2, 1);
        size -= step;
#pragma GCC unroll 4
        for (int64_t v = 0; v < kVectors; ++v) {
          const Vec<T> probed = hn::GatherIndex(Tag<T>(), row + step - 1, bases[v]);
          bases[v] =
              add(bases[v], bit_and(before(probed, wanted[v]), splat(static_cast<Index>(step))));
        }
      }
    }
#pragma GCC unroll 4
    for (int64_t v = 0; v < kVectors; ++v) {
      const auto is_number = hn::RebindMask(Tag<Index>(), eq(wanted[v], wanted[v]));
      store(where(is_number, bases[v], splat(static_cast<Index>(length))), points + v * kLanes<T>);
    }
  }

  template <class Point>
  void search(const T* values, Point* points, int64_t count) const {
    int64_t i = 0;
    for (; i + kBlock <= count && length <= INT32_MAX; i += kBlock) {
      Index block[kBlock];
      search_block(values + i, block);
#pragma omp simd
      for (int64_t j = 0; j < kBlock; ++j) points[i + j] = static_cast<Point>(block[j]);
    }
    for (; i < count; ++i) points[i] = static_cast<Point>(search_one(values[i]));
  }

  const T* row;
  int64_t length;
};

template <class T, bool kRight>
void search_rows(const TensorBase& result, const TensorBase& sequence, const TensorBase& self) {
  const int64_t length = sequence.size(-1);
  const int64_t per_row = sequence.dim() == 1 ? self.numel() : self.size(-1);
  const T* values = self.data_ptr<T>();
  parallel_for(0, self.numel(), grain_for(16), [&](int64_t first, int64_t last) {
    for (int64_t r = first / per_row; first < last; ++r) {
      const int64_t count = std::min(last, (r + 1) * per_row) - first;
      const SortedRow<T, kRight> sorted{sequence.data_ptr<T>() + r * length, length};
      result.dtype() == kInt
          ? sorted.search(values + first, result.data_ptr<int32_t>() + first, count)
          : sorted.search(values + first, result.data_ptr<int64_t>() + first, count);
      first += count;
    }
  });
}

void search(const TensorBase& result, const TensorBase& sequence, const TensorBase& self,
            bool right) {
  visit_dtype<DtypeSet::of(kInt, kLong, kFloat, kDouble)>(self.dtype(), [&]<class T>() {
    (right ? search_rows<T, true> : search_rows<T, false>)(result, sequence, self);
  });
}

}  // namespace
}  // namespace tensel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tensel::cpu {

void insertion_points(const TensorBase& result, const TensorBase& sequence, const TensorBase& self,
                      bool right, ScalarType /*index_type*/) {
  TENSEL_FOR_TARGET(search)(result, sequence, self, right);
}

}  // namespace tensel::cpu
#endif
