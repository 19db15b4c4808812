// The gemm kernel for a few rows against transposed weights, which it reads once and in place.
#if defined(TENSEL_CPU_GEMM_DOT_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TENSEL_CPU_GEMM_DOT_H_
#undef TENSEL_CPU_GEMM_DOT_H_
#else
#define TENSEL_CPU_GEMM_DOT_H_
#endif

#include "tensel/cpu/gemm_lanes.h"

HWY_BEFORE_NAMESPACE();
namespace tensel::cpu::HWY_NAMESPACE {
namespace {

template <class T>
using Block = hn::Full128<T>;

template <class V>
HWY_INLINE auto add_blocks(V v) {
  if constexpr (sizeof(V) == 16) {
    return v;
  } else {
    const hn::Half<hn::DFromV<V>> half;
    return add_blocks(hn::LowerHalf(half, v) + hn::UpperHalf(half, v));
  }
}

/// Halves the partial sums in each of `a` and `b`, and alternates them in units of a `Unit`.
template <class Unit, class V>
HWY_INLINE V merge_sums(V a, V b) {
  const hn::DFromV<V> d;
  const hn::Repartition<Unit, hn::DFromV<V>> units;
  const auto x = hn::BitCast(units, a);
  const auto y = hn::BitCast(units, b);
  return hn::BitCast(d, hn::InterleaveLower(units, x, y)) +
         hn::BitCast(d, hn::InterleaveUpper(units, x, y));
}

/// The totals of four vectors, in one or two blocks.
template <class T>
HWY_INLINE void add_lanes(const Vec<T> (&sums)[kDotColumns], hn::Vec<Block<T>>* totals) {
  const Vec<T> first = merge_sums<T>(sums[0], sums[1]);
  const Vec<T> second = merge_sums<T>(sums[2], sums[3]);
  if constexpr (sizeof(T) == 4) {
    totals[0] = add_blocks(merge_sums<double>(first, second));
  } else {
    totals[0] = add_blocks(first);
    totals[1] = add_blocks(second);
  }
}

/// Adds the products of the vectors at depth `p`, less the lanes that `skipped` names if `Masked`.
template <bool Masked, class T, class B, int Rows>
HWY_INLINE void add_products(Vec<T> (&sums)[Rows][kDotColumns], const T* a, int64_t a_stride,
                             const B* const* b, int64_t p, lanes::Mask<T> skipped) {
  Vec<T> rows[Rows];
#pragma GCC unroll 8
  for (int r = 0; r < Rows; ++r) {
    rows[r] = load_once(Tag<T>(), a + r * a_stride + p);
    if constexpr (Masked) rows[r] = hn::IfThenZeroElse(skipped, rows[r]);
  }
#pragma GCC unroll 4
  for (int j = 0; j < kDotColumns; ++j) {
    Vec<T> column = load_widened<T>(b[j] + p);
    if constexpr (Masked) column = hn::IfThenZeroElse(skipped, column);
#pragma GCC unroll 8
    for (int r = 0; r < Rows; ++r) sums[r][j] = multiply_add(rows[r], column, sums[r][j]);
  }
}

/// Computes `Rows` rows of the columns in [first, last).
template <class T, int Rows, class B>
HWY_NOINLINE void dot_tiles(const Product& product, const Output<T>& output, int64_t row,
                            int64_t first, int64_t last) {
  const int64_t depth = product.shape.k;
  const int64_t a_stride = product.a.row_stride;
  const int64_t b_stride = product.b.column_stride;
  const T* a = static_cast<const T*>(product.a.data) + row * a_stride;
  const B* next = static_cast<const B*>(product.b.data) + first * b_stride;
  // The tiles of some columns each fetch one of the next columns.
  const int64_t lookahead = (kDotColumns + row / Rows % kDotColumns) * b_stride;
  for (int64_t column = first; column < last; column += kDotColumns) {
    const B* b[kDotColumns] = {next, next + b_stride, next + 2 * b_stride, next + 3 * b_stride};
    const int64_t columns = last - column;
    if (HWY_UNLIKELY(columns < kDotColumns)) {  // A ragged tile repeats its first column.
      b[3] = next;
      if (columns < 3) b[2] = next;
      if (columns < 2) b[1] = next;
    }
    const B* ahead = next + lookahead;
    next += kDotColumns * b_stride;

    Vec<T> sums[Rows][kDotColumns];
    clear(sums);
    int64_t p = 0;
    for (; p + kLanes<T> <= depth; p += kLanes<T>) {
      __builtin_prefetch(ahead + p);
      add_products<false>(sums, a, a_stride, b, p, hn::FirstN(Tag<T>(), 0));
    }
    if (p < depth) {
      const auto seen = hn::FirstN(Tag<T>(), static_cast<size_t>(p + kLanes<T> - depth));
      add_products<true>(sums, a, a_stride, b, depth - kLanes<T>, seen);
    }

    constexpr int kBlocks = kDotColumns * sizeof(T) / 16;
    hn::Vec<Block<T>> totals[Rows][kBlocks];
#pragma GCC unroll 8
    for (int r = 0; r < Rows; ++r) add_lanes<T>(sums[r], totals[r]);
    if (HWY_LIKELY(columns >= kDotColumns)) {
      write_tile(output, row, column, totals);
      continue;
    }
    HWY_ALIGN T spilled[Rows][HWY_MAX(kLanes<T>, kDotColumns)] = {};
#pragma GCC unroll 16
    for (int i = 0; i < Rows * kBlocks; ++i) {
      hn::StoreU(totals[i / kBlocks][i % kBlocks], Block<T>(),
                 spilled[i / kBlocks] + i % kBlocks * 2);
    }
    for (int r = 0; r < Rows; ++r) write_ragged(output, row + r, column, spilled[r], 1, columns);
  }
}

/// The elements of `b` are a B.
template <class T, class B>
void multiply_dots(const Product& product) {
  constexpr int kRows = std::is_floating_point_v<B> ? 3 : 1;
  const Output<T> output(product.view());
  const auto [batches, m, n, k] = product.shape;
  // The columns of one step stay in L1 while every row meets them.
  const int64_t step = m <= kRows ? n : (k >= 128 ? 1 : 8) * kDotColumns;
  for (int64_t first = 0; first < n; first += step) {
    const int64_t last = std::min(n, first + step);
    int64_t row = 0;
    for (; row + kRows <= m; row += kRows)
      dot_tiles<T, kRows, B>(product, output, row, first, last);
    if constexpr (kRows == 3) {
      if (m - row == 2) dot_tiles<T, 2, B>(product, output, row, first, last);
      if (m - row == 1) dot_tiles<T, 1, B>(product, output, row, first, last);
    }
  }
}

template <class T, class B>
void multiply_single_dot(const ProductView& product) {
  const auto* a = static_cast<const B*>(product.a.data);
  const auto* b = static_cast<const B*>(product.b.data);
  const int64_t depth = product.shape.k;
  Vec<T> chains[1][4];
  clear(chains);
  auto& sums = chains[0];
  int64_t p = 0;
  for (; p + 4 * kLanes<T> <= depth; p += 4 * kLanes<T>) {
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i) {
      const WholeVector<T> at{p + i * kLanes<T>};
      sums[i] = multiply_add(at.load(a), at.load(b), sums[i]);
    }
  }
  for_vectors<T>(p, depth, [&](auto at) TENSEL_LANES {
    sums[0] = multiply_add(at.load(a), at.load(b), sums[0]);
  });
  hn::Vec<Block<T>> totals[2];
  const Vec<T> sum = (sums[0] + sums[1]) + (sums[2] + sums[3]);
  add_lanes<T>({sum, sum, sum, sum}, totals);
  const Output<T> output(product);
  *output.c = hn::GetLane(output.addend == nullptr
                              ? output.scaled(totals[0])
                              : output.scaled(totals[0], hn::Set(Block<T>(), *output.addend)));
}

}  // namespace
}  // namespace tensel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
