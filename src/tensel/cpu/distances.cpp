// Distances between all pairs of rows. They come from the differences themselves wherever the usual
// |x|^2 + |y|^2 - 2 x.y would lose digits, as it does for near points.
#include "tensel/ops/kernels/distances.h"

#include <cmath>

#include "tensel/core/allocator.h"
#include "tensel/cpu/images.h"
#include "tensel/cpu/matrix_kernels.h"
#include "tensel/cpu/tile_copy.h"
#include "tensel/runtime/highway_targets.h"
#include "tensel/runtime/parallel.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensel/cpu/distances.cpp"
#include <hwy/foreach_target.h>

#include "tensel/cpu/row_lanes.h"
#include "tensel/math/power.h"

HWY_BEFORE_NAMESPACE();
namespace tensel::cpu::HWY_NAMESPACE {
namespace {

enum class Order : uint8_t { Zero, One, Two, Infinity, Other };

template <class T>
HWY_NOINLINE Vec<T> power(Vec<T> base, T exponent) {
  return lanes::pow(base, splat(exponent));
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
    return kOrder == Order::Infinity ? lanes::maximum(a, b) : a + b;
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
      const Vec<T> others = lanes::load(packed + k * packed_stride + j);
#pragma GCC unroll 8
      for (int64_t r = 0; r < kTileRows; ++r) {
        totals[r] = norm.add(totals[r], splat(points[r][k * step]) - others);
      }
    }
    if (rows == kTileRows && j + kLanes<T> <= count) {
#pragma GCC unroll 8
      for (int64_t r = 0; r < kTileRows; ++r)
        lanes::store(norm.finish(totals[r]), out + r * out_stride + j);
    } else {
      const Vec<T> ragged[] = {totals[0], totals[1], totals[2], totals[3],
                               totals[4], totals[5], totals[6], totals[7]};
      for (int64_t r = 0; r < rows; ++r) {
        lanes::store_partial(norm.finish(ragged[r]), out + r * out_stride + j,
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
            lanes::store(splat<T>(0), &packed[k * block + (count - 1) / kLanes<T> * kLanes<T>]);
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
    even = norm.add(even, lanes::load(x + k) - lanes::load(y + k));
    odd = norm.add(odd, lanes::load(x + k + kLanes<T>) - lanes::load(y + k + kLanes<T>));
  }
  for (; k < features; k += kLanes<T>) {
    const int64_t rest = std::min(kLanes<T>, features - k);
    even =
        norm.add(even, lanes::load_partial(x + k, rest, T{0}) - lanes::load_partial(y + k, rest, T{0}));
  }
  const auto join = [&](Vec<T> u, Vec<T> v) HWY_ATTR { return norm.join(u, v); };
  return hn::GetLane(norm.finish(splat(lanes::fold_lanes<T>(join(even, odd), join))));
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

/// Copies contiguous rows less `origin`, and gives their squared lengths.
template <class T>
void centre(const Slab<T>& target, T* squares, const T* rows, int64_t stride, const T* origin) {
  for (int64_t r = 0; r < target.count; ++r) {
    squares[r] = fold_row(target.length, T{0}, Sum(), [&](auto at) TENSEL_LANES {
      const Vec<T> offset = at.load(rows + r * stride) - at.load(origin);
      at.store(offset, target[r]);
      return offset * offset;
    });
  }
}

/// Turns a row of -2 x.y into distances. Those that cancellation would spoil come from `exact(j)`.
template <class T>
void finish_row(T* row, int64_t count, T own_square, const T* squares, FunctionRef<T(int64_t)> exact) {
  for_vectors<T>(0, count, [&](auto at) TENSEL_LANES {
    const Vec<T> sum = at.load(squares) + splat(own_square);
    const Vec<T> square = at.load(row) + sum;
    at.store(hn::Sqrt(square), row);
    const auto is_sound = square > sum * splat<T>(0.25);
    if (HWY_LIKELY(hn::AllTrue(Tag<T>(), is_sound))) return;
    T sound[kLanes<T>];
    lanes::store(hn::IfThenElseZero(is_sound, splat<T>(1)), sound);
    for (int64_t j = at.index; j < std::min(at.index + kLanes<T>, count); ++j) {
      if (sound[j - at.index] == 0) row[j] = exact(j);
    }
  });
}

/// Euclidean distances by matrix products, for many long contiguous rows. Each block measures from
/// its first point, so that only pairs that are much nearer to each other than to that one cancel.
template <class T>
void by_products(const Matrices& a, const Matrices& b, T* out) {
  constexpr int64_t kMostRows = 256;
  const EvenParts rows(a.rows, kMostRows);
  const EvenParts points(b.rows, kMostRows);
  const int64_t features = a.columns;
  const int64_t grain = grain_for(rows.step * points.step * (features / 8));
  parallel_for(0, a.count * points.count * rows.count, grain, [&](int64_t first, int64_t last) HWY_ATTR {
    const Scratch<T> memory((rows.step + points.step) * features);
    T squares[2][kMostRows];
    for (int64_t task = first; task < last; ++task) {
      const int64_t index = task / rows.count / points.count;
      const Span xs = rows[task % rows.count];
      const Span ys = points[task / rows.count % points.count];
      const T* x = a.at<T>(index) + xs.first * a.row_stride;
      const T* y = b.at<T>(index) + ys.first * b.row_stride;
      const Slab<T> left{memory.data(), features, xs.size(), features};
      const Slab<T> right{left[rows.step], features, ys.size(), features};
      centre(left, squares[0], x, a.row_stride, y);
      if (task == first || xs.first == 0) centre(right, squares[1], y, b.row_stride, y);
      const Slab<T> block{out + (index * a.rows + xs.first) * b.rows + ys.first, b.rows, xs.size(), ys.size()};
      gemm(dtype_of<T>, {1, xs.size(), ys.size(), features}, -2, left.as_rows(), right.as_columns(), 0, block.as_rows());
      for (int64_t i = 0; i < xs.size(); ++i) {
        finish_row<T>(block[i], ys.size(), squares[0][i], squares[1], [&](int64_t j) HWY_ATTR {
          return distance(Norm<T, Order::Two>(), x + i * a.row_stride, y + j * b.row_stride, features);
        });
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
  const bool is_large = a.columns >= 64 && std::min(a.rows, b.rows) >= 48;
  if (p == 2 && is_large && a.column_stride == 1 && b.column_stride == 1) return by_products(a, b, out);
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
