// The main gemm kernel: a tile of c stays in registers while it sums outer products.
#if defined(TENSEL_CPU_GEMM_OUTER_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TENSEL_CPU_GEMM_OUTER_H_
#undef TENSEL_CPU_GEMM_OUTER_H_
#else
#define TENSEL_CPU_GEMM_OUTER_H_
#endif

#include "tensel/cpu/gemm_lanes.h"

HWY_BEFORE_NAMESPACE();
namespace tensel::cpu::HWY_NAMESPACE {
namespace {

// Integers wait for their multiplier whatever the tile, so theirs is small to keep the code small.
template <class T>
constexpr int kMostRows = std::is_integral_v<T> ? 2 : kTileRows;

/// Up to kMostRows rows of a product.
template <class T>
struct Strip {
  const Product& product;
  int64_t panel_stride;
  int64_t lookahead;  ///< From an element of b to the one to prefetch.
  bool overlaps;      ///< Whether a ragged last vector moves back to end with the row.
  const T* a;
  Output<T> output;
};

/// Computes the strip from `column` on: first in tiles of this width, then in narrower ones.
template <class T, int Rows, int Vectors>
HWY_NOINLINE void multiply_tiles(const Strip<T>& strip, int64_t column) {
  constexpr int64_t kColumns = Vectors * kLanes<T>;
  constexpr int64_t kLine = 64 / sizeof(T);
  const Product& product = strip.product;
  for (; product.shape.n - column > kColumns - kLanes<T>; column += kColumns) {
    const int64_t a_row_stride = product.a.row_stride;
    const T* b = static_cast<const T*>(product.b.data) +
                 column / kPanelColumns<T> * strip.panel_stride + column % kPanelColumns<T>;
    if (Rows == kTileRows && product.shape.k >= 64) {
      // This tile of c, and a little more of the next strip of a.
#pragma GCC unroll 8
      for (int r = 0; r < Rows; ++r) {
        __builtin_prefetch(strip.output.c_at(r, column + kColumns - 1));
        __builtin_prefetch(strip.a + (Rows + r) * a_row_stride + column, 0, 2);
      }
    }

    const int64_t excess = std::max<int64_t>(column + kColumns - product.shape.n, 0);
    const int64_t overlap = strip.overlaps ? excess : 0;
    Vec<T> sums[Rows][Vectors];
    clear(sums);
    // Two pointers reach six rows through x86's scaled addressing.
    const T* a[2] = {strip.a, strip.a + (Rows > 3 ? 3 * a_row_stride : 0)};
    const int64_t a_step = product.a.column_stride;
    const int64_t b_step = product.b.row_stride;
    for (int64_t left = product.shape.k; left > 0; --left) {
      Vec<T> b_row[Vectors];
#pragma GCC unroll 8
      for (int v = 0; v < Vectors; ++v) {
        const T* from = b + v / kPanelVectors<T> * strip.panel_stride +
                        v % kPanelVectors<T> * kLanes<T> - (v == Vectors - 1 ? overlap : 0);
        b_row[v] = Rows > 1 ? load_once(Tag<T>(), from) : lanes::load(from);
        if (Rows > 1 && v * kLanes<T> % kLine == 0) __builtin_prefetch(from + strip.lookahead);
      }
#pragma GCC unroll 8
      for (int r = 0; r < Rows; ++r) {
        const Vec<T> factor = lanes::splat(a[r / 3][r % 3 * a_row_stride]);
#pragma GCC unroll 8
        for (int v = 0; v < Vectors; ++v) sums[r][v] = multiply_add(factor, b_row[v], sums[r][v]);
      }
      a[0] += a_step;
      a[1] += a_step;
      b += b_step;
    }

    if (HWY_LIKELY(overlap == excess)) {
      write_tile(strip.output, 0, column, sums, overlap);
    } else {
      HWY_ALIGN T spilled[Rows * kColumns];
#pragma GCC unroll 32
      for (int i = 0; i < Rows * Vectors; ++i) {
        lanes::store(sums[i / Vectors][i % Vectors], spilled + i * kLanes<T>);
      }
      return write_ragged(strip.output, 0, column, spilled, Rows, product.shape.n - column);
    }
  }
  if constexpr (Vectors > 1) {
    constexpr int kNarrower = Rows > 2 ? Vectors - 1 : Vectors / 2;
    if (column < product.shape.n) multiply_tiles<T, Rows, kNarrower>(strip, column);
  }
}

template <class T, int Rows = kMostRows<T>>
HWY_INLINE void multiply_strip(const Strip<T>& strip, int64_t rows) {
  if constexpr (Rows > 1) {
    if (rows < Rows) return multiply_strip<T, Rows - 1>(strip, rows);
  }
  // One or two rows need a wider tile to hide the latency of the additions.
  constexpr bool kWide = Rows <= 2 && std::is_floating_point_v<T>;
  multiply_tiles<T, Rows, kWide ? 8 / Rows : kPanelVectors<T>>(strip, 0);
}

template <class T>
void multiply_outer(const Product& product, int64_t panel_stride) {
  const bool packed = product.b.row_stride == kPanelColumns<T>;
  Strip<T> strip{product,
                 panel_stride,
                 (packed ? 8 : 4) * kPanelColumns<T>,
                 panel_stride == kPanelColumns<T> && reads_rows_in_place(product, kLanes<T>),
                 static_cast<const T*>(product.a.data),
                 Output<T>(product.view())};
  const T* addend = strip.output.addend;
  const int64_t addend_stride = product.addend.row_stride;
  HWY_ALIGN T splats[kMostRows<T> * kLanes<T>];
  for (int64_t row = 0; row < product.shape.m;) {
    // Two strips of four rows are faster than one of six and one of two.
    const int64_t left = product.shape.m - row;
    const bool halve = left > kMostRows<T> && left < kMostRows<T> + 4 && kMostRows<T> > 4;
    const int64_t rows = halve ? (left + 1) / 2 : std::min<int64_t>(left, kMostRows<T>);
    strip.a = static_cast<const T*>(product.a.data) + row * product.a.row_stride;
    strip.output.c = static_cast<T*>(product.c.data) + row * product.c.row_stride;
    if (addend != nullptr && product.addend.column_stride == 0) {
      for (int64_t r = 0; r < rows; ++r) {
        lanes::store(lanes::splat(addend[(row + r) * addend_stride]), splats + r * kLanes<T>);
      }
      strip.output.addend = splats;
      strip.output.addend_row_stride = kLanes<T>;
    } else if (addend != nullptr) {
      strip.output.addend = addend + row * addend_stride;
    }
    multiply_strip(strip, rows);
    row += rows;
  }
}

template <class T>
HWY_FLATTEN void pack_panels(void* panels, const Matrix& source, int64_t rows, int64_t columns) {
  constexpr int64_t kColumns = kPanelColumns<T>;
  constexpr int64_t kBand = 8;  // Rows read side by side, few enough for the prefetchers to follow.
  const int64_t stride = source.row_stride;
  const auto* from = static_cast<const T*>(source.data);
  const int64_t whole = columns & -kColumns;
  for (int64_t band = 0; band < rows; band += kBand) {
    const int64_t count = std::min(kBand, rows - band);
    for (int64_t column = 0; column < whole; column += kColumns) {
      const T* in = from + band * stride + column;
      T* out = static_cast<T*>(panels) + column * rows + band * kColumns;
      for (int64_t r = 0; r < count; ++r, in += stride, out += kColumns) {
        __builtin_prefetch(in + kBand * stride, 0, 2);
#pragma GCC unroll 4
        for (int64_t i = 0; i < kColumns; i += kLanes<T>)
          lanes::store(lanes::load(in + i), out + i);
      }
    }
  }
  for (int64_t column = whole; column < columns; column += kLanes<T>) {
    const int64_t count = std::min(columns - column, kLanes<T>);
    const auto wanted = hn::FirstN(Tag<T>(), static_cast<size_t>(count));
    const int64_t last_whole = (rows - 1) * stride + columns - kLanes<T>;
    T* out = static_cast<T*>(panels) + whole * rows + (column - whole);
    for (int64_t r = 0; r < rows; ++r, out += kColumns) {
      // A whole vector may run into the next row, but not out of the matrix.
      const int64_t at = r * stride + column;
      lanes::store(at <= last_whole ? hn::IfThenElseZero(wanted, lanes::load(from + at))
                                    : lanes::load_partial(from + at, count, T{}),
                   out);
    }
  }
}

}  // namespace
}  // namespace tensel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
