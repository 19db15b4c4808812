// Distances between all pairs of rows. They come from the differences themselves: the usual
// |x|^2 + |y|^2 - 2 x.y loses every digit for near points.
#include "tensel/ops/kernels/distances.h"

#include <cmath>

#include "tensel/core/allocator.h"
#include "tensel/cpu/matrices.h"
#include "tensel/cpu/tile_copy.h"
#include "tensel/runtime/highway_targets.h"
#include "tensel/runtime/parallel.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensel/cpu/distances.cpp"
#include <hwy/foreach_target.h>

#include "tensel/math/power.h"

HWY_BEFORE_NAMESPACE();
namespace tensel::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
namespace vec = math::HWY_NAMESPACE;
using vec::kLanes;
using vec::splat;
using vec::Vec;

enum class Order : uint8_t { Zero, One, Two, Infinity, Other };

template <class T>
HWY_NOINLINE Vec<T> power(Vec<T> base, T exponent) {
  return vec::pow(base, splat(exponent));
}

/// A p-norm, taken one element at a time from a total of zero.
template <class T, Order kOrder>
struct Norm {
  T p;

  HWY_INLINE Vec<T> add(Vec<T> total, Vec<T> element) const {
    if constexpr (kOrder == Order::Two) return hn::MulAdd(element, element, total);
    if constexpr (kOrder == Order::Other) return total + power(hn::Abs(element), p);
    if constexpr (kOrder == Order::Zero) {
      return total + hn::IfThenElse(hn::Abs(element) > splat<T>(0), splat<T>(1), element);
    }
    return join(total, hn::Abs(element));
  }
  HWY_INLINE Vec<T> join(Vec<T> a, Vec<T> b) const {
    return kOrder == Order::Infinity ? vec::maximum(a, b) : a + b;
  }
  HWY_INLINE Vec<T> finish(Vec<T> total) const {
    if constexpr (kOrder == Order::Other) return power(total, 1 / p);
    return kOrder == Order::Two ? hn::Sqrt(total) : total;
  }
};

constexpr int64_t kTileRows = 8;

/// Up to kTileRows rows of `a` against `count` points, which `packed` holds feature by feature.
template <class T, Order kOrder>
void tile_distances(Norm<T, kOrder> norm, const Matrices& a, const T* first_row, int64_t rows,
                    const T* packed, int64_t packed_stride, int64_t count, T* out,
                    int64_t out_stride) {
  const T* points[kTileRows];
  for (int64_t r = 0; r < kTileRows; ++r)
    points[r] = first_row + std::min(r, rows - 1) * a.row_stride;
  const int64_t features = a.columns;
  const int64_t step = a.column_stride;
  for (int64_t j = 0; j < count; j += kLanes<T>) {
    Vec<T> totals[kTileRows];
#pragma GCC unroll 8
    for (Vec<T>& total : totals) total = splat<T>(0);
    for (int64_t k = 0; k < features; ++k) {
      const Vec<T> others = vec::load(packed + k * packed_stride + j);
#pragma GCC unroll 8
      for (int64_t r = 0; r < kTileRows; ++r) {
        totals[r] = norm.add(totals[r], splat(points[r][k * step]) - others);
      }
    }
    if (rows == kTileRows && j + kLanes<T> <= count) {
#pragma GCC unroll 8
      for (int64_t r = 0; r < kTileRows; ++r)
        vec::store(norm.finish(totals[r]), out + r * out_stride + j);
    } else {
      const Vec<T> ragged[] = {totals[0], totals[1], totals[2], totals[3],
                               totals[4], totals[5], totals[6], totals[7]};
      for (int64_t r = 0; r < rows; ++r) {
        vec::store_partial(norm.finish(ragged[r]), out + r * out_stride + j,
                           std::min(kLanes<T>, count - j));
      }
    }
  }
}

/// Gives each lane a point of `b`. A task is a tile of rows against a block of points.
template <class T, Order kOrder>
void across_points(Norm<T, kOrder> norm, const Matrices& a, const Matrices& b, T* out) {
  constexpr int64_t kWidth = sizeof(T);
  constexpr int64_t kBlockBytes = 24 << 10;
  const int64_t features = std::max<int64_t>(a.columns, 1);
  // An odd number of vectors, so that the features do not all fall in one cache set.
  const int64_t vectors =
      std::min(ceil_div(b.rows, kLanes<T>), kBlockBytes / kWidth / kLanes<T> / features) | 1;
  const int64_t block = vectors * kLanes<T>;
  const int64_t blocks = ceil_div(b.rows, block);
  const int64_t tiles = ceil_div(a.rows, kTileRows);
  const int64_t cost =
      std::min(a.rows, kTileRows) * block * (features + 4) / (kOrder == Order::Other ? 1 : 4);
  parallel_for(
      0, a.count * blocks * tiles, grain_for(cost), [&](int64_t task, int64_t end) HWY_ATTR {
        const Scratch<T> packed(block * features);
        while (task < end) {
          const int64_t index = task / tiles / blocks;
          const int64_t first = task / tiles % blocks * block;
          const int64_t count = std::min(block, b.rows - first);
          for (int64_t k = 0; k < features; ++k) {
            vec::store(splat<T>(0), &packed[k * block + (count - 1) / kLanes<T> * kLanes<T>]);
          }
          if (a.columns > 0) {
            copy_tile({reinterpret_cast<char*>(packed.data()), kWidth, block * kWidth},
                      {reinterpret_cast<char*>(b.at<T>(index) + first * b.row_stride),
                       b.row_stride * kWidth, b.column_stride * kWidth},
                      count, features, kWidth);
          }
          for (int64_t row = task % tiles * kTileRows; row < a.rows && task < end;
               row += kTileRows, ++task) {
            tile_distances(norm, a, a.at<T>(index) + row * a.row_stride,
                           std::min(kTileRows, a.rows - row), packed.data(), block, count,
                           out + (index * a.rows + row) * b.rows + first, b.rows);
          }
        }
      });
}

template <class T, Order kOrder>
HWY_INLINE T distance(Norm<T, kOrder> norm, const T* x, const T* y, int64_t features) {
  Vec<T> even = splat<T>(0);
  Vec<T> odd = even;
  int64_t k = 0;
  for (; k + 2 * kLanes<T> <= features; k += 2 * kLanes<T>) {
    even = norm.add(even, vec::load(x + k) - vec::load(y + k));
    odd = norm.add(odd, vec::load(x + k + kLanes<T>) - vec::load(y + k + kLanes<T>));
  }
  for (; k < features; k += kLanes<T>) {
    const int64_t rest = std::min(kLanes<T>, features - k);
    even =
        norm.add(even, vec::load_partial(x + k, rest, T{0}) - vec::load_partial(y + k, rest, T{0}));
  }
  const auto join = [&](Vec<T> u, Vec<T> v) HWY_ATTR { return norm.join(u, v); };
  return hn::GetLane(norm.finish(splat(vec::fold_lanes<T>(join(even, odd), join))));
}

/// Gives each lane a feature, for a few long contiguous rows against many.
template <class T, Order kOrder>
void across_features(Norm<T, kOrder> norm, const Matrices& a, const Matrices& b, T* out) {
  const bool a_is_few = a.rows < b.rows;
  const Matrices& few = a_is_few ? a : b;
  const Matrices& many = a_is_few ? b : a;
  const int64_t grain = grain_for(few.rows * a.columns);
  parallel_for(0, a.count * many.rows, grain, [&](int64_t task, int64_t end) HWY_ATTR {
    for (int64_t index = task / many.rows, i = task % many.rows; task < end; ++index, i = 0) {
      const T* x = many.at<T>(index);
      const T* y = few.at<T>(index);
      T* matrix = out + index * a.rows * b.rows;
      for (; i < many.rows && task < end; ++i, ++task) {
        for (int64_t j = 0; j < few.rows; ++j) {
          matrix[a_is_few ? j * b.rows + i : i * b.rows + j] =
              distance(norm, x + i * many.row_stride, y + j * few.row_stride, a.columns);
        }
      }
    }
  });
}

template <class T, Order kOrder>
void distances_of_order(const Matrices& a, const Matrices& b, double p, T* out) {
  const Norm<T, kOrder> norm = {static_cast<T>(p)};
  const int64_t fewest = std::min(a.rows, b.rows);
  const bool long_rows = a.column_stride == 1 && b.column_stride == 1 && a.columns >= 16 * fewest;
  fewest < kTileRows&& long_rows ? across_features(norm, a, b, out)
                                 : across_points(norm, a, b, out);
}

template <class T>
void distances(const Matrices& a, const Matrices& b, double p, T* out) {
  if (p == 2) return distances_of_order<T, Order::Two>(a, b, p, out);
  if (p == 1) return distances_of_order<T, Order::One>(a, b, p, out);
  if (p == 0) return distances_of_order<T, Order::Zero>(a, b, p, out);
  if (std::isinf(p)) return distances_of_order<T, Order::Infinity>(a, b, p, out);
  distances_of_order<T, Order::Other>(a, b, p, out);
}

}  // namespace
}  // namespace tensel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tensel::cpu {

void row_distances(const TensorBase& result, const TensorBase& x1, const TensorBase& x2, double p) {
  const Matrices a(x1, batch_sizes(result));
  const Matrices b(x2, batch_sizes(result));
  visit_float_or_double(a.dtype, [&]<class T>() {
    TENSEL_FOR_TARGET(distances<T>)(a, b, p, result.data_ptr<T>());
  });
}

}  // namespace tensel::cpu
#endif
