// Distances between all pairs of rows. They come from the differences themselves wherever the usual
// |x|^2 + |y|^2 - 2 x.y would lose digits, as it does for near points.
#include "tensel/ops/kernels/distances.h"

#include "tensel/cpu/distance_kernels.h"
#include "tensel/cpu/images.h"

namespace tensel::cpu {
namespace {

/// The distances from the rows of `a` to those of `b`, which are called points.
template <class T>
struct Distances {
  /// Gives each lane a point. A task is a tile of rows against a block of points.
  void across_points() const {
    constexpr int64_t kBlockElements = (24 << 10) / sizeof(T);
    const int64_t features = a.columns;
    const int64_t most = kBlockElements / std::max<int64_t>(features, 1) / kMostLanes * kMostLanes;
    const int64_t block = std::min(b.rows, std::max(most, kMostLanes));
    const int64_t blocks = ceil_div(b.rows, block);
    const int64_t tiles = ceil_div(a.rows, kDistanceRows);
    const int64_t cost = std::min(a.rows, kDistanceRows) * block * (features + 4) / 4;
    parallel_for(0, a.count * blocks * tiles, grain_for(cost), [&](int64_t task, int64_t end) {
      const OwnSlab<T> packed(features, block);
      while (task < end) {
        const int64_t index = task / tiles / blocks;
        const int64_t first = task / tiles % blocks * block;
        const int64_t count = std::min(block, b.rows - first);
        copy_matrix<T>(packed.as_columns(), rows_of(b, index, first), count, features);
        const int64_t row = task % tiles * kDistanceRows;
        const int64_t rows = std::min(a.rows - row, (end - task) * kDistanceRows);
        kernels.to_points(results(index, row, first).first(rows, count), rows_of(a, index, row),
                          packed, p);
        task += ceil_div(rows, kDistanceRows);
      }
    });
  }

  /// Gives each lane a feature, for a few long contiguous rows against many.
  void across_features() const {
    const bool a_is_few = a.rows < b.rows;
    const Matrices& few = a_is_few ? a : b;
    const Matrices& many = a_is_few ? b : a;
    const EvenParts blocks(many.rows, 4096 / a.columns + 1);
    const int64_t grain = grain_for(few.rows * blocks.step * a.columns);
    parallel_for(0, a.count * blocks.count, grain, [&](int64_t task, int64_t end) {
      for (; task < end; ++task) {
        const int64_t index = task / blocks.count;
        const Span block = blocks[task % blocks.count];
        for (int64_t i = 0; i < few.rows; ++i) {
          T* first =
              (a_is_few ? results(index, i, block.first) : results(index, block.first, i)).data;
          kernels.to_rows(first, a_is_few ? 1 : b.rows, few.at<T>(index) + i * few.row_stride,
                          slab_of(many, index, block), p);
        }
      }
    });
  }

  /// Euclidean distances by matrix products, for many long contiguous rows. Each block measures
  /// from its first point, so that only pairs that are much nearer to each other than to that one
  /// cancel.
  void by_products() const {
    constexpr int64_t kMostRows = 256;
    const EvenParts rows(a.rows, kMostRows);
    const EvenParts points(b.rows, kMostRows);
    const int64_t features = a.columns;
    const int64_t grain = grain_for(rows.step * points.step * (features / 8));
    parallel_for(0, a.count * points.count * rows.count, grain, [&](int64_t first, int64_t last) {
      const Scratch<T> memory((rows.step + points.step) * features);
      T squares[2][kMostRows];
      for (int64_t task = first; task < last; ++task) {
        const int64_t index = task / rows.count / points.count;
        const Span xs = rows[task % rows.count];
        const Span ys = points[task / rows.count % points.count];
        const Slab<T> x = slab_of(a, index, xs);
        const Slab<T> y = slab_of(b, index, ys);
        const Slab<T> left{memory.data(), features, x.count, features};
        const Slab<T> right{left[rows.step], features, y.count, features};
        kernels.centre(left, squares[0], x.data, x.stride, y.data);
        if (task == first || xs.first == 0)
          kernels.centre(right, squares[1], y.data, y.stride, y.data);
        const Slab<T> block = results(index, xs.first, ys.first);
        gemm(dtype_of<T>, {1, x.count, y.count, features}, -2, left.as_rows(), right.as_columns(),
             0, block.as_rows());
        for (int64_t i = 0; i < x.count; ++i) {
          kernels.finish_row(block[i], y.count, squares[0][i], squares[1], [&](int64_t j) {
            T exact = 0;
            kernels.to_rows(&exact, 0, x[i], y.from(j, 0).first(1, features), p);
            return exact;
          });
        }
      }
    });
  }

  static Matrix rows_of(const Matrices& matrices, int64_t index, int64_t first) {
    return part_of(matrix_at<T>(matrices, index), sizeof(T), 0, first, 0);
  }
  /// For contiguous rows.
  static Slab<T> slab_of(const Matrices& matrices, int64_t index, Span rows) {
    return {matrices.at<T>(index) + rows.first * matrices.row_stride, matrices.row_stride,
            rows.size(), matrices.columns};
  }
  Slab<T> results(int64_t index, int64_t row, int64_t point) const {
    return Slab<T>{out + index * a.rows * b.rows, b.rows, a.rows, b.rows}.from(row, point);
  }

  const Matrices& a;
  const Matrices& b;
  T p;
  T* out;
  const DistanceKernels<T>& kernels;
};

}  // namespace

void row_distances(const TensorBase& result, const TensorBase& x1, const TensorBase& x2, double p) {
  const Matrices a(x1, batch_sizes(result));
  const Matrices b(x2, batch_sizes(result));
  const int64_t fewest = std::min(a.rows, b.rows);
  const int64_t run = a.column_stride == 1 && b.column_stride == 1 ? a.columns : 0;
  visit_float_or_double(a.dtype, [&]<class T>() {
    const Distances<T> distances{a, b, static_cast<T>(p), result.data_ptr<T>(),
                                 distance_kernels<T>(p)};
    if (p == 2 && run >= 64 && fewest >= 48) return distances.by_products();
    fewest < kDistanceRows&& run >= 16 * fewest ? distances.across_features()
                                                : distances.across_points();
  });
}

}  // namespace tensel::cpu
