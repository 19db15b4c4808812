// The gemm kernel for rows of a few elements: transforms, point clouds and batches of them.
#if defined(TENSEL_CPU_GEMM_SMALL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TENSEL_CPU_GEMM_SMALL_H_
#undef TENSEL_CPU_GEMM_SMALL_H_
#else
#define TENSEL_CPU_GEMM_SMALL_H_
#endif

#include <utility>

#include "tensel/cpu/gemm_lanes.h"
#include "tensel/cpu/tile_copy.h"

HWY_BEFORE_NAMESPACE();
namespace tensel::cpu::HWY_NAMESPACE {
namespace {

// A row is one to three vectors, of which the last may overlap its neighbour to end with the row.

template <class T>
constexpr int kSmallColumns = std::is_integral_v<T> ? 0 : 3 * kLanes<T>;

/// One batch's `b` and its row stride, in `buffer` unless its rows are contiguous.
template <int MostColumns, class T>
HWY_INLINE std::pair<const T*, int64_t> rows_of_b(const Matrix& b, int64_t batch, int64_t k,
                                                  int64_t n, T* buffer) {
  T* from = static_cast<T*>(b.data) + batch * b.batch_stride;
  if (HWY_LIKELY(n == 1 || b.column_stride == 1)) return {from, b.row_stride};
  if constexpr (MostColumns > 4) {
    constexpr int64_t kWidth = sizeof(T);
    copy_tile({reinterpret_cast<char*>(buffer), kWidth, n * kWidth},
              {reinterpret_cast<char*>(from), b.column_stride * kWidth, b.row_stride * kWidth}, n,
              k, kWidth);
  } else {
    for (int64_t p = 0; p < k; ++p) {
#pragma GCC unroll 4
      for (int64_t j = 0; j < MostColumns; ++j) {
        if (j < n) buffer[p * n + j] = from[p * b.row_stride + j * b.column_stride];
      }
    }
  }
  return {buffer, n};
}

template <class T>
HWY_INLINE void next_batch(Output<T>& out, const ProductView& product) {
  out.c += product.c.batch_stride;
  if (out.addend != nullptr) out.addend += product.addend.batch_stride;
}

/// For a square `b`, which stays in registers. With `Dense`, strides are known and nothing is
/// added.
template <class T, int N, bool Dense>
HWY_NOINLINE void transform_rows(const ProductView& product) {
  constexpr int kWidth = HWY_MIN(N == 4 ? 4 : 2, kLanes<T>);
  constexpr int kVectors = N == kWidth ? 1 : 2;
  constexpr int kOverlap = kVectors * kWidth - N;
  const hn::CappedTag<T, kWidth> d;
  using V = hn::Vec<decltype(d)>;
  const int64_t m = Dense ? N : product.shape.m;
  const int64_t a_row_stride = Dense ? N : product.a.row_stride;
  const int64_t a_step = Dense ? 1 : product.a.column_stride;
  const Matrix b_matrix{product.b.data, Dense ? N : product.b.row_stride,
                        Dense ? 1 : product.b.column_stride, product.b.batch_stride};
  Output<T> out(product);
  out.addend_column_stride = 1;
  if constexpr (Dense) {
    out.addend = nullptr;
    out.row_stride = N;
  }
  for (int64_t batch = 0; batch < product.shape.batches; ++batch, next_batch(out, product)) {
    T buffer[N * N];
    const auto [b, b_stride] = rows_of_b<N>(b_matrix, batch, N, N, buffer);
    V b_rows[N][kVectors];
#pragma GCC unroll 8
    for (int i = 0; i < N * kVectors; ++i) {
      b_rows[i % N][i / N] =
          hn::LoadU(d, b + i % N * b_stride + start_of<V, kVectors>(i / N, kOverlap));
    }
    const T* a = static_cast<const T*>(product.a.data) + batch * product.a.batch_stride;
    constexpr int kRows = Dense ? N : 1;
    for (int64_t row = 0; row < m; row += kRows, a += a_row_stride) {
      V sums[kRows][kVectors];
      clear(sums);
#pragma GCC unroll 16
      for (int i = 0; i < kRows * N; ++i) {
        const V factor = hn::Set(d, a[i * a_step]);
#pragma GCC unroll 2
        for (int v = 0; v < kVectors; ++v)
          sums[i / N][v] = hn::MulAdd(factor, b_rows[i % N][v], sums[i / N][v]);
      }
      write_tile(out, row, 0, sums, kOverlap);
    }
  }
}

template <class T, int N>
HWY_INLINE void multiply_by_square(const ProductView& product) {
  const auto is_dense = [](const Matrix& matrix) {
    return matrix.row_stride == N && matrix.column_stride == 1;
  };
  const bool dense = product.shape.m == N && is_dense(product.a) && is_dense(product.b) &&
                     is_dense(product.c) && !product.beta.cast<bool>();
  dense ? transform_rows<T, N, true>(product) : transform_rows<T, N, false>(product);
}

/// For a `b` that is one column of `K`, which stays in registers.
template <class T, int K>
HWY_NOINLINE void multiply_by_column(const ProductView& product) {
  const hn::CappedTag<T, 1> d;
  using V = hn::Vec<decltype(d)>;
  const auto [batches, m, n, k] = product.shape;
  const Matrix a = product.a;
  const Matrix b = product.b;
  Output<T> out(product);
  for (int64_t batch = 0; batch < batches; ++batch, next_batch(out, product)) {
    V column[K];
#pragma GCC unroll 4
    for (int p = 0; p < K; ++p)
      column[p] =
          hn::LoadU(d, static_cast<const T*>(b.data) + batch * b.batch_stride + p * b.row_stride);
    const T* terms = static_cast<const T*>(a.data) + batch * a.batch_stride;
    for (int64_t row = 0; row < m; ++row, terms += a.row_stride) {
      V sum[1][1] = {{hn::Zero(d)}};
#pragma GCC unroll 4
      for (int p = 0; p < K; ++p)
        sum[0][0] = hn::MulAdd(hn::LoadU(d, terms + p * a.column_stride), column[p], sum[0][0]);
      write_tile(out, row, 0, sum);
    }
  }
}

template <class T, int Width, int Vectors>
HWY_NOINLINE void multiply_short_rows(const ProductView& product) {
  const hn::CappedTag<T, Width> d;
  using V = hn::Vec<decltype(d)>;
  const int64_t m = product.shape.m;
  const int64_t n = Vectors == 1 ? Width : product.shape.n;
  const int64_t overlap = int64_t{Vectors} * Width - n;
  const int64_t k = product.shape.k;
  const int64_t a_row_stride = product.a.row_stride;
  const int64_t a_step = product.a.column_stride;
  Output<T> out(product);
  out.addend_column_stride = 1;
  for (int64_t batch = 0; batch < product.shape.batches; ++batch, next_batch(out, product)) {
    HWY_ALIGN T buffer[kSmallDepth * Width * Vectors];
    const auto [b, b_stride] = rows_of_b<Width * Vectors>(product.b, batch, k, n, buffer);
    const T* a = static_cast<const T*>(product.a.data) + batch * product.a.batch_stride;
    const auto tile = [&]<int Rows>(int64_t row, int64_t rows) TENSEL_LANES {
      const T* a_rows[Rows];  // A ragged tile repeats its last row.
      a_rows[0] = a + row * a_row_stride;
#pragma GCC unroll 8
      for (int r = 1; r < Rows; ++r) a_rows[r] = a_rows[r - 1] + (r < rows ? a_row_stride : 0);
      V sums[Rows][1][Vectors];
#pragma GCC unroll 8
      for (auto& sum : sums) clear(sum);
      for (int64_t p = 0; p < k; ++p) {
        V b_row[Vectors];
#pragma GCC unroll 4
        for (int v = 0; v < Vectors; ++v)
          b_row[v] = load_once(d, b + p * b_stride + start_of<V, Vectors>(v, overlap));
#pragma GCC unroll 8
        for (int r = 0; r < Rows; ++r) {
          const V factor = hn::Set(d, a_rows[r][p * a_step]);
#pragma GCC unroll 4
          for (int v = 0; v < Vectors; ++v)
            sums[r][0][v] = hn::MulAdd(factor, b_row[v], sums[r][0][v]);
        }
      }
#pragma GCC unroll 8
      for (int r = 0; r < Rows; ++r) {
        if (r == 0 || r < rows) write_tile(out, row + r, 0, sums[r], overlap);
      }
    };
    int64_t row = 0;
    // Four sums alone would wait for each other.
    if constexpr (Width == kLanes<T> && Vectors == 1) {
      for (; row + 8 <= m; row += 8) tile.template operator()<8>(row, 8);
    }
    for (; row < m; row += 4) tile.template operator()<4>(row, m - row);
  }
}

template <class T, int Width = kLanes<T>>
HWY_INLINE void multiply_by_width(const ProductView& product) {
  if constexpr (Width == kLanes<T>) {
    if (product.shape.n > 2 * int64_t{Width}) return multiply_short_rows<T, Width, 3>(product);
  }
  if constexpr (Width > 1) {
    if (product.shape.n < Width) return multiply_by_width<T, Width / 2>(product);
    if (product.shape.n > Width) return multiply_short_rows<T, Width, 2>(product);
  }
  multiply_short_rows<T, Width, 1>(product);
}

template <class T>
void multiply_small([[maybe_unused]] const ProductView& product) {
  if constexpr (kSmallColumns<T> != 0) {
    if (product.shape.n == 1 && product.shape.k == 2) return multiply_by_column<T, 2>(product);
    if (product.shape.n == 1 && product.shape.k == 3) return multiply_by_column<T, 3>(product);
    if (product.shape.n == 1 && product.shape.k == 4) return multiply_by_column<T, 4>(product);
    switch (product.shape.k == product.shape.n ? product.shape.n : 0) {
      case 2: return multiply_by_square<T, 2>(product);
      case 3: return multiply_by_square<T, 3>(product);
      case 4: return multiply_by_square<T, 4>(product);
      default: return multiply_by_width<T>(product);
    }
  }
}

}  // namespace
}  // namespace tensel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
