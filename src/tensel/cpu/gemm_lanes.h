// The arithmetic that gemm's kernels share.
#if defined(TENSEL_CPU_GEMM_LANES_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TENSEL_CPU_GEMM_LANES_H_
#undef TENSEL_CPU_GEMM_LANES_H_
#else
#define TENSEL_CPU_GEMM_LANES_H_
#endif

#include <algorithm>

#include "tensel/cpu/gemm_kernels.h"
#include "tensel/cpu/row_lanes.h"

HWY_BEFORE_NAMESPACE();
namespace tensel::cpu::HWY_NAMESPACE {
namespace {

constexpr int kRegisters = HWY_ARCH_X86 && HWY_MAX_BYTES < 64 ? 16 : 32;

template <class T>
constexpr int kPanelVectors = std::is_integral_v<T> ? 2 : kRegisters / 8;
template <class T>
constexpr int64_t kPanelColumns = kPanelVectors<T> * kLanes<T>;

/// Keeps compilers from splitting a pointer into parts that each need a register or an addition.
template <class T>
HWY_INLINE const T* opaque(const T* pointer) {
  asm("" : "+r"(pointer));
  return pointer;
}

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

/// Loads a vector that is used several times. x86 compilers would load it again for each use.
template <class D>
HWY_INLINE hn::Vec<D> load_once(D d, const hn::TFromD<D>* from) {
  hn::Vec<D> v = hn::LoadU(d, from);
#if HWY_ARCH_X86
  asm("" : "+v"(v.raw));
#endif
  return v;
}

/// Loads a vector of T from elements that are a T or a 16-bit float.
template <class T, class B>
HWY_INLINE Vec<T> load_widened(const B* from) {
  if constexpr (is_float16_v<B>) {
    return WholeVector<T>{0}.load(from);
  } else {
    return load_once(Tag<T>(), from);
  }
}

/// Where sums go: the corner of some rows of `c` and of the addend. An addend whose column stride
/// is zero holds a whole vector of each row's value.
template <class T>
struct Output {
  HWY_INLINE explicit Output(const ProductView& product)
      : alpha(product.alpha.cast<T>()),
        beta(product.beta.cast<T>()),
        c(static_cast<T*>(product.c.data)),
        row_stride(product.c.row_stride),
        addend(product.beta.cast<bool>() ? static_cast<const T*>(product.addend.data) : nullptr),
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
HWY_NOINLINE HWY_FLATTEN void write_ragged(const Output<T>& output, int64_t row, int64_t column,
                                           const T* sums, int64_t rows, int64_t columns) {
  const Output<T> out = output;
  const int64_t whole = (columns - 1) & -kLanes<T>;
  const int64_t rest = columns - whole;
  T* c = out.c_at(row, column);
  for (int64_t r = row; r < row + rows; ++r, c += out.row_stride, sums += whole + kLanes<T>) {
    Vec<T> last = lanes::load(sums + whole);
    if (out.addend == nullptr) {
      for (int64_t j = 0; j < whole; j += kLanes<T>)
        lanes::store(out.scaled(lanes::load(sums + j)), c + j);
      last = out.scaled(last);
    } else {
      for (int64_t j = 0; j < whole; j += kLanes<T>) {
        lanes::store(out.scaled(lanes::load(sums + j), lanes::load(out.addend_at(r, column + j))),
                     c + j);
      }
      last = out.scaled(last, lanes::load_partial(out.addend_at(r, column + whole), rest, T{}));
    }
    lanes::store_partial(last, c + whole, rest);
  }
}

/// Where vector `v` of a row starts, when the last one overlaps its neighbour by `overlap` lanes.
template <class V, int Vectors>
HWY_INLINE int64_t start_of(int v, int64_t overlap) {
  return v * static_cast<int64_t>(hn::MaxLanes(hn::DFromV<V>())) - (v == Vectors - 1 ? overlap : 0);
}

/// Writes a tile of whole vectors.
template <class T, class V, int Rows, int Vectors>
HWY_INLINE void write_tile(const Output<T>& output, int64_t row, int64_t column,
                           V (&sums)[Rows][Vectors], int64_t overlap = 0) {
  const hn::DFromV<V> d;
  const Output<T> out = output;
  if (out.addend == nullptr) {
#pragma GCC unroll 32
    for (int i = 0; i < Rows * Vectors; ++i) {
      V& sum = sums[i / Vectors][i % Vectors];
      sum = out.scaled(sum);
    }
  } else {  // Which may be c, so it is read before anything is written.
    const T* addend = out.addend_at(row, column);
#pragma GCC unroll 8
    for (int r = 0; r < Rows; ++r, addend += out.addend_row_stride) {
#pragma GCC unroll 8
      for (int v = 0; v < Vectors; ++v) {
        sums[r][v] = out.scaled(sums[r][v], hn::LoadU(d, addend + start_of<V, Vectors>(v, overlap) *
                                                                      out.addend_column_stride));
      }
    }
  }
  T* c = out.c_at(row, column);
#pragma GCC unroll 8
  for (int r = 0; r < Rows; ++r, c += out.row_stride) {
#pragma GCC unroll 8
    for (int v = 0; v < Vectors; ++v)
      hn::StoreU(sums[r][v], d, c + start_of<V, Vectors>(v, overlap));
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
