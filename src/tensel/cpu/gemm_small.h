// The gemm kernel for rows of a few elements: transforms, point clouds and batches of them.
#if defined(TENSEL_CPU_GEMM_SMALL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TENSEL_CPU_GEMM_SMALL_H_
#undef TENSEL_CPU_GEMM_SMALL_H_
#else
#define TENSEL_CPU_GEMM_SMALL_H_
#endif

#include "tensel/cpu/gemm_lanes.h"

HWY_BEFORE_NAMESPACE();
namespace tensel::cpu::HWY_NAMESPACE {
namespace {

template <class T>
constexpr int kSmallColumns = std::is_integral_v<T> ? 0 : HWY_MIN(8, 2 * kLanes<T>);

/// A row of exactly `N` elements, in one or two of the narrowest vectors that hold it.
template <class T, int N>
struct ShortRow {
  using D = hn::CappedTag<T, (N <= 2 ? N : N <= 4 ? 4 : 8)>;
  static constexpr int kStep = hn::MaxLanes(D());
  static constexpr int kVectors = (N + kStep - 1) / kStep;

  static HWY_INLINE hn::Vec<D> load(const T* row, int v) {
    if ((v + 1) * kStep <= N) return hn::LoadU(D(), row + v * kStep);
    return lanes::detail::load_pieces(D(), row + v * kStep, N % kStep);
  }
  static HWY_INLINE void store(hn::Vec<D> value, T* row, int v) {
    if ((v + 1) * kStep <= N) return hn::StoreU(value, D(), row + v * kStep);
    lanes::detail::store_pieces(D(), value, row + v * kStep, N % kStep);
  }
};

template <class T, int N>
HWY_NOINLINE void multiply_short_rows(const Product& product) {
  using Row = ShortRow<T, N>;
  constexpr int kRows = N % 3 == 0 || N == 5 ? 3 : 4;  // Wastes little on a square.
  const typename Row::D d;
  const auto [batches, m, n, k] = product.shape;
  Output<T> out(product);
  for (int64_t batch = 0; batch < batches; ++batch) {
    const T* a = static_cast<const T*>(product.a.data) + batch * product.a.batch_stride;
    const T* b = static_cast<const T*>(product.b.data) + batch * product.b.batch_stride;
    int64_t b_stride = product.b.row_stride;
    T gathered[kSmallDepth * N];
    if (N > 1 && product.b.column_stride != 1) {
      for (int64_t p = 0; p < k; ++p) {
#pragma GCC unroll 8
        for (int j = 0; j < N; ++j)
          gathered[p * N + j] = b[p * b_stride + j * product.b.column_stride];
      }
      b = gathered;
      b_stride = N;
    }

    for (int64_t row = 0; row < m; row += kRows) {
      // A ragged tile repeats its last row.
      const T* a_rows[kRows];
#pragma GCC unroll 4
      for (int r = 0; r < kRows; ++r)
        a_rows[r] = a + std::min(row + r, m - 1) * product.a.row_stride;
      hn::Vec<typename Row::D> sums[kRows][Row::kVectors];
      clear(sums);
      for (int64_t p = 0; p < k; ++p) {
#pragma GCC unroll 2
        for (int v = 0; v < Row::kVectors; ++v) {
          const auto b_row = Row::load(b + p * b_stride, v);
#pragma GCC unroll 4
          for (int r = 0; r < kRows; ++r) {
            sums[r][v] =
                hn::MulAdd(hn::Set(d, a_rows[r][p * product.a.column_stride]), b_row, sums[r][v]);
          }
        }
      }
#pragma GCC unroll 4
      for (int r = 0; r < kRows; ++r) {
        if (row + r >= m) break;
#pragma GCC unroll 2
        for (int v = 0; v < Row::kVectors; ++v) {
          Row::store(out.addend == nullptr
                         ? out.scaled(sums[r][v])
                         : out.scaled(sums[r][v], Row::load(out.addend_at(row + r, 0), v)),
                     out.c_at(row + r, 0), v);
        }
      }
    }
    out.c += product.c.batch_stride;
    if (out.addend != nullptr) out.addend += product.addend.batch_stride;
  }
}

template <class T, int N = kSmallColumns<T>>
void multiply_small([[maybe_unused]] const Product& product) {
  if constexpr (N > 0) {
    product.shape.n == N ? multiply_short_rows<T, N>(product) : multiply_small<T, N - 1>(product);
  }
}

}  // namespace
}  // namespace tensel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
