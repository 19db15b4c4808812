// What generated formula loops are made of. Included once per Highway target.
#if defined(TENSEL_CPU_FORMULA_LOOPS_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TENSEL_CPU_FORMULA_LOOPS_H
#undef TENSEL_CPU_FORMULA_LOOPS_H
#else
#define TENSEL_CPU_FORMULA_LOOPS_H
#endif

#include <algorithm>
#include <array>
#include <limits>
#include <type_traits>

#include "tensel/cpu/convert_lanes.h"
#include "tensel/math/vector.h"
#include "tensel/runtime/formula.h"

HWY_BEFORE_NAMESPACE();
namespace tensel::cpu::HWY_NAMESPACE {

namespace m = math::HWY_NAMESPACE;

/// Bools are computed as bytes, and 16-bit floats as floats.
template <class T>
using Lane = std::conditional_t<std::is_same_v<T, bool>, uint8_t, MathType<T>>;

/// Brings a computed bool back to 0 or 1.
template <class T>
HWY_INLINE m::Vec<Lane<T>> normalized(m::Vec<Lane<T>> value) {
  if constexpr (std::is_same_v<T, bool>) return m::minimum(value, m::splat<uint8_t>(1));
  return value;
}

/// Where a stream's elements are. One that repeats is spread over `room` and read with its index
/// masked to zero, so that one loop serves every mix of tensors and numbers.
template <class T>
struct Cursor {
  HWY_INLINE Cursor(const Stream& stream, T* room)
      : data(reinterpret_cast<const T*>(stream.data)), index_mask(stream.repeats ? 0 : -1) {
    if (!stream.repeats) return;
    m::store(m::splat<T>(*data), room);
    data = room;
  }
  HWY_INLINE const T* at(int64_t i) const { return data + (i & index_mask); }

  const T* data;
  int64_t index_mask;
};

/// Reads a tensor input as lanes.
template <class T>
struct Reader : Cursor<Lane<T>> {
  HWY_INLINE Reader(const Stream& stream, Lane<T>* room) : Cursor<Lane<T>>(stream, room) {}
  HWY_INLINE m::Vec<Lane<T>> load(int64_t i) const { return m::load(this->at(i)); }
};

/// 16-bit floats widen as they are loaded. A stream that repeats holds a float already.
template <class Format>
struct Reader<tensel::detail::Float16<Format>> {
  HWY_INLINE Reader(const Stream& given, float* /*room*/) : stream(given) {}
  HWY_INLINE m::Vec<float> load(int64_t i) const {
    if (HWY_UNLIKELY(stream.repeats)) return m::splat(*reinterpret_cast<const float*>(stream.data));
    const auto* bits = reinterpret_cast<const uint16_t*>(stream.data) + i;
    return decode<tensel::detail::Float16<Format>>(
        hn::LoadU(hn::Rebind<uint16_t, m::Tag<float>>(), bits));
  }

  Stream stream;
};

template <class T>
HWY_INLINE void store_result(m::Vec<Lane<T>> value, T* to) {
  if constexpr (is_float16_v<T>) {
    hn::StoreU(encode<T>(value), hn::Rebind<uint16_t, m::Tag<float>>(), &to->x);
  } else {
    m::store(normalized<T>(value), reinterpret_cast<Lane<T>*>(to));
  }
}

/// An input that is always a number.
template <class T>
HWY_INLINE m::Vec<T> load_number(const Stream& stream) {
  return m::splat<T>(*reinterpret_cast<const T*>(stream.data));
}

/// A table by dtype of `Kernel<T>::kEntry`, for the math dtypes in `Dtypes` or, with
/// `WithFloat16`, for all of them.
template <class Entry, template <class> class Kernel, DtypeSet Dtypes, bool WithFloat16 = false>
constexpr std::array<Entry, kDtypeCount> make_table() {
  std::array<Entry, kDtypeCount> table = {};
#define TENSEL_ENTRY(type, name, python_name)                                        \
  if constexpr (Dtypes.contains(k##name) && (WithFloat16 || !is_float16(k##name))) { \
    table[index_of(k##name)] = Kernel<type>::kEntry;                                 \
  }
  TENSEL_FOR_EACH_DTYPE(TENSEL_ENTRY)
#undef TENSEL_ENTRY
  return table;
}

/// The inner loops of a reduction. `Monoid` has an identity, a static combine(a, b), and a static
/// map(x) that each element passes through first.
template <class T, class Monoid>
class FoldLoops {
  using L = Lane<T>;
  using V = m::Vec<L>;
  static constexpr int64_t kLanes = m::kLanes<L>;

  static HWY_INLINE V combine(V a, V b) { return normalized<T>(Monoid::combine(a, b)); }
  static HWY_INLINE const L* row_at(const char* data, int64_t row_stride, int64_t row) {
    return reinterpret_cast<const L*>(data + row * row_stride);
  }

  static HWY_INLINE V read(const L* from) { return Monoid::map(m::load(from)); }
  static HWY_INLINE V read_partial(const L* from, int64_t count) {
    return m::where(hn::FirstN(m::Tag<L>(), static_cast<size_t>(count)),
                    Monoid::map(m::load_partial(from, count, L{1})),
                    m::splat<L>(Monoid::kIdentity));
  }

  struct Combine {
    HWY_INLINE V operator()(V a, V b) const { return combine(a, b); }
  };

  static void each_row(char* results, const char* data, int64_t row_stride, int64_t columns,
                       int64_t rows) {
    const V identity = m::splat<L>(Monoid::kIdentity);
    for (int64_t r = 0; r < rows; ++r) {
      const L* row = row_at(data, row_stride, r);
      V total = identity;
      int64_t i = 0;
      if (columns >= 4 * kLanes) {
        // Four distant quarters keep more reads from memory in flight than one stream does.
        const int64_t quarter = columns / (4 * kLanes) * kLanes;
        constexpr int64_t kMostTerms = 32;  // Added one after another, before accuracy suffers.
        while (i < quarter) {
          V a = identity, b = identity, c = identity, d = identity;
          for (const int64_t end = std::min(quarter, i + kMostTerms * kLanes); i < end;
               i += kLanes) {
            a = combine(a, read(row + i));
            b = combine(b, read(row + i + quarter));
            c = combine(c, read(row + i + 2 * quarter));
            d = combine(d, read(row + i + 3 * quarter));
          }
          total = combine(total, combine(combine(a, b), combine(c, d)));
        }
        i = 4 * quarter;
      }
      for (; i + kLanes <= columns; i += kLanes) total = combine(total, read(row + i));
      if (i < columns) total = combine(total, read_partial(row + i, columns - i));
      reinterpret_cast<L*>(results)[r] = m::fold_lanes<L>(total, Combine());
    }
  }

  static void each_column(char* results, const char* data, int64_t row_stride, int64_t columns,
                          int64_t rows) {
    const V identity = m::splat<L>(Monoid::kIdentity);
    L* totals = reinterpret_cast<L*>(results);
    int64_t i = 0;
    for (; i + 4 * kLanes <= columns; i += 4 * kLanes) {
      V a = identity, b = identity, c = identity, d = identity;
      for (int64_t r = 0; r < rows; ++r) {
        const L* row = row_at(data, row_stride, r) + i;
        a = combine(a, read(row));
        b = combine(b, read(row + kLanes));
        c = combine(c, read(row + 2 * kLanes));
        d = combine(d, read(row + 3 * kLanes));
      }
      m::store(a, totals + i);
      m::store(b, totals + i + kLanes);
      m::store(c, totals + i + 2 * kLanes);
      m::store(d, totals + i + 3 * kLanes);
    }
    for (; i < columns; i += kLanes) {
      const int64_t count = columns - i;
      V total = identity;
      for (int64_t r = 0; r < rows; ++r) {
        const L* row = row_at(data, row_stride, r) + i;
        total = combine(total, count >= kLanes ? read(row) : read_partial(row, count));
      }
      count >= kLanes ? m::store(total, totals + i) : m::store_partial(total, totals + i, count);
    }
  }

 public:
  static constexpr Fold kEntry = {each_row, each_column};
};

}  // namespace tensel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
