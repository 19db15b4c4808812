// The gemm kernel for one row times a matrix: a weighted sum of the matrix's rows, read in place.
#if defined(TENSEL_CPU_GEMM_ROW_SUM_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TENSEL_CPU_GEMM_ROW_SUM_H_
#undef TENSEL_CPU_GEMM_ROW_SUM_H_
#else
#define TENSEL_CPU_GEMM_ROW_SUM_H_
#endif

#include "tensel/cpu/gemm_lanes.h"

HWY_BEFORE_NAMESPACE();
namespace tensel::cpu::HWY_NAMESPACE {
namespace {

/// Adds a band's last `count` columns to `sums` as add_bands would, and reads nothing beyond them.
template <class T, class B>
HWY_NOINLINE void add_tails(const T* a, int64_t a_step, const B* b, int64_t stride, int64_t rows,
                            int64_t count, T* sums) {
  Vec<T> sum = hn::Zero(Tag<T>());
  for (int64_t r = 0; r < rows; ++r) {
    const Vec<T> weight = lanes::splat(a[r * a_step]);
    sum = multiply_add(weight, PartialVector<T>{0, count}.load(b + r * stride), sum);
  }
  lanes::store(lanes::load(sums) + sum, sums);
}

/// Adds rows `p` onward of some columns of `b`: in bands of this height, then in lower ones.
template <class T, class B, int Rows>
HWY_INLINE void add_bands(const Product& product, const B* b, int64_t columns, int64_t p, T* sums) {
  const int64_t depth = product.shape.k;
  const int64_t stride = product.b.row_stride;
  const int64_t a_step = product.a.column_stride;
  const auto* a = static_cast<const T*>(product.a.data);
  // A ragged vector may run into the next row, but not out of the matrix.
  const int64_t last_whole = (depth - 1) * stride + columns - kLanes<T>;
  for (; p + Rows <= depth; p += Rows) {
    Vec<T> weights[Rows];
#pragma GCC unroll 8
    for (int r = 0; r < Rows; ++r) weights[r] = lanes::splat(a[(p + r) * a_step]);
    const int64_t end = std::min(columns, last_whole - (p + Rows - 1) * stride + 1);
    int64_t j = 0;
    for (; j < end; j += kLanes<T>) {
      // Only the last addition waits for the band before.
      Vec<T> sum = hn::Zero(Tag<T>());
      const B* from = b + p * stride + j;
#pragma GCC unroll 8
      for (int r = 0; r < Rows; ++r)
        sum = multiply_add(weights[r], load_widened<T>(from + r * stride), sum);
      lanes::store(lanes::load(sums + j) + sum, sums + j);
    }
    if (j < columns)
      add_tails(a + p * a_step, a_step, b + p * stride + j, stride, Rows, columns - j, sums + j);
  }
  if constexpr (Rows > 1)
    add_bands<T, B, (Rows > 2 && std::is_floating_point_v<B> ? 2 : 1)>(product, b, columns, p,
                                                                       sums);
}

/// Sums as many rows of at most one vector as can be read whole, and returns how many that is.
template <class T, class B>
HWY_INLINE int64_t add_short_rows(const Product& product, T* sums) {
  constexpr int kChains = 4;
  const auto [batches, m, n, k] = product.shape;
  const int64_t stride = product.b.row_stride;
  const int64_t a_step = product.a.column_stride;
  const auto* a = static_cast<const T*>(product.a.data);
  const auto* b = static_cast<const B*>(product.b.data);
  Vec<T> chains[1][kChains];
  clear(chains);
  int64_t p = 0;
  for (; p + kChains <= k && (k - p - kChains) * stride + n >= kLanes<T>; p += kChains) {
#pragma GCC unroll 4
    for (int i = 0; i < kChains; ++i) {
      chains[0][i] = multiply_add(lanes::splat(a[(p + i) * a_step]),
                                  WholeVector<T>{(p + i) * stride}.load(b), chains[0][i]);
    }
  }
  lanes::store((chains[0][0] + chains[0][1]) + (chains[0][2] + chains[0][3]), sums);
  return p;
}

/// The elements of `b` are a B.
template <class T, class B>
void sum_rows(const Product& product, bool is_short) {
  constexpr int64_t kColumns = (16 << 10) / sizeof(T);
  const Output<T> output(product.view());
  HWY_ALIGN T sums[kColumns];
  for (int64_t column = 0; column < product.shape.n; column += kColumns) {
    const int64_t columns = std::min(kColumns, product.shape.n - column);
    for (int64_t j = 0; j < columns; j += kLanes<T>) lanes::store(hn::Zero(Tag<T>()), sums + j);
    const B* b = static_cast<const B*>(product.b.data) + column;
    const int64_t done = is_short ? add_short_rows<T, B>(product, sums) : 0;
    add_bands<T, B, std::is_integral_v<T> ? 4 : 8>(product, b, columns, done, sums);
    write_ragged(output, 0, column, sums, 1, columns);
  }
}

}  // namespace
}  // namespace tensel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
