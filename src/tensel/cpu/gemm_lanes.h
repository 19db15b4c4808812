// The arithmetic that gemm's kernels share.
#if defined(TENSEL_CPU_GEMM_LANES_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TENSEL_CPU_GEMM_LANES_H_
#undef TENSEL_CPU_GEMM_LANES_H_
#else
#define TENSEL_CPU_GEMM_LANES_H_
#endif

#include <algorithm>

#include "tensel/cpu/gemm_kernels.h"
#include "tensel/math/lanes.h"

HWY_BEFORE_NAMESPACE();
namespace tensel::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
namespace lanes = math::HWY_NAMESPACE;
using lanes::kLanes;
using lanes::Tag;
using lanes::Vec;

/// Highway 1.0.3 cannot multiply 64-bit integers.
template <class V>
HWY_INLINE V multiply(V a, V b) {
  if constexpr (std::is_same_v<hn::TFromV<V>, uint64_t>) {
    const hn::Repartition<uint32_t, hn::DFromV<V>> words;
    const auto a_low = hn::BitCast(words, a);
    const auto b_low = hn::BitCast(words, b);
    const V cross = hn::MulEven(a_low, hn::BitCast(words, hn::ShiftRight<32>(b))) +
                    hn::MulEven(b_low, hn::BitCast(words, hn::ShiftRight<32>(a)));
    return hn::MulEven(a_low, b_low) + hn::ShiftLeft<32>(cross);
  } else {
    return a * b;
  }
}

template <class V>
HWY_INLINE V multiply_add(V a, V b, V sum) {
  if constexpr (lanes::kIsFloating<V>) {
    return hn::MulAdd(a, b, sum);
  } else {
    return multiply(a, b) + sum;
  }
}

/// Where sums go: the corner of some rows of `c` and of the addend. An addend whose column stride
/// is zero holds a whole vector of each row's value.
template <class T>
struct Output {
  explicit Output(const Product& product)
      : alpha(product.alpha.cast<T>()),
        beta(product.beta.cast<T>()),
        c(static_cast<T*>(product.c.data)),
        row_stride(product.c.row_stride),
        addend(static_cast<const T*>(product.addend.data)),
        addend_row_stride(product.addend.row_stride),
        addend_column_stride(product.addend.column_stride) {}

  T* c_at(int64_t row, int64_t column) const { return c + row * row_stride + column; }
  const T* addend_at(int64_t row, int64_t column) const {
    return addend + row * addend_row_stride + column * addend_column_stride;
  }

  template <class V>
  HWY_INLINE V scaled(V sum) const {
    return multiply(hn::Set(hn::DFromV<V>(), alpha), sum);
  }
  template <class V>
  HWY_INLINE V scaled(V sum, V term) const {
    const hn::DFromV<V> d;
    return multiply_add(hn::Set(d, alpha), sum, multiply(hn::Set(d, beta), term));
  }

  T alpha;
  T beta;
  T* c;
  int64_t row_stride;
  const T* addend;
  int64_t addend_row_stride;
  int64_t addend_column_stride;
};

/// Writes a tile whose last vector is partial, from sums whose rows are padded to whole vectors.
template <class T>
HWY_NOINLINE void write_ragged(const Output<T>& output, int64_t row, int64_t column, const T* sums,
                               int64_t rows, int64_t columns) {
  const Output<T> out = output;
  for (int64_t r = row; r < row + rows; ++r) {
    for (int64_t done = 0; done < columns; done += kLanes<T>, sums += kLanes<T>) {
      const int64_t count = std::min(columns - done, kLanes<T>);
      const Vec<T> sum = lanes::load(sums);
      const Vec<T> result =
          out.addend == nullptr
              ? out.scaled(sum)
              : out.scaled(sum, lanes::load_partial(out.addend_at(r, column + done), count, T{}));
      lanes::store_partial(result, out.c_at(r, column + done), count);
    }
  }
}

/// Writes a tile of whole vectors.
template <class T, class V, int Rows, int Vectors>
HWY_INLINE void write_tile(const Output<T>& output, int64_t row, int64_t column,
                           V (&sums)[Rows][Vectors]) {
  const hn::DFromV<V> d;
  constexpr auto kStep = static_cast<int64_t>(hn::MaxLanes(d));
  const Output<T> out = output;
  T* c = out.c_at(row, column);
  if (out.addend == nullptr) {
#pragma GCC unroll 8
    for (int r = 0; r < Rows; ++r, c += out.row_stride) {
#pragma GCC unroll 4
      for (int v = 0; v < Vectors; ++v) hn::StoreU(out.scaled(sums[r][v]), d, c + v * kStep);
    }
    return;
  }
  // Rows are often a multiple of 4 KB apart, and then a load would wait for the store before it.
  const T* addend = out.addend_at(row, column);
#pragma GCC unroll 8
  for (int r = 0; r < Rows; ++r, addend += out.addend_row_stride) {
#pragma GCC unroll 4
    for (int v = 0; v < Vectors; ++v) {
      sums[r][v] =
          out.scaled(sums[r][v], hn::LoadU(d, addend + v * kStep * out.addend_column_stride));
    }
  }
#pragma GCC unroll 8
  for (int r = 0; r < Rows; ++r, c += out.row_stride) {
#pragma GCC unroll 4
    for (int v = 0; v < Vectors; ++v) hn::StoreU(sums[r][v], d, c + v * kStep);
  }
}

template <class V, int Rows, int Vectors>
HWY_INLINE void clear(V (&sums)[Rows][Vectors]) {
#pragma GCC unroll 32
  for (int i = 0; i < Rows * Vectors; ++i)
    sums[i / Vectors][i % Vectors] = hn::Zero(hn::DFromV<V>());
}

}  // namespace
}  // namespace tensel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
