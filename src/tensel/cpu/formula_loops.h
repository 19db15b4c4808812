// What generated formula loops are made of. Included once per Highway target.
#if defined(TENSEL_CPU_FORMULA_LOOPS_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TENSEL_CPU_FORMULA_LOOPS_H
#undef TENSEL_CPU_FORMULA_LOOPS_H
#else
#define TENSEL_CPU_FORMULA_LOOPS_H
#endif

#include <algorithm>
#include <array>
#include <cstring>
#include <type_traits>

#include "tensel/cpu/convert_lanes.h"
#include "tensel/math/vector.h"
#include "tensel/runtime/formula.h"

HWY_BEFORE_NAMESPACE();
namespace tensel::cpu::HWY_NAMESPACE {

namespace m = math::HWY_NAMESPACE;

/// The vectors that one stage of a long formula finishes before the next stage starts.
inline constexpr int64_t kStageVectors = 16;

/// The runs of whole vectors that cover a row. If some elements are left over, the tail is the
/// row's last vector's worth. It overlaps the vector before, whose results may replace its inputs,
/// so it runs ahead of that one and its own results wait in a spare vector.
template <class L>
struct Pass {
  HWY_INLINE explicit Pass(int64_t total) : count(total), whole(total & -m::kLanes<L>) {
    // Starting a long row at its end would defeat the prefetcher.
    constexpr int64_t kLongRow = 32 * m::kLanes<L>;
    if (!has_tail()) return;
    resumes_at = count > kLongRow ? whole - m::kLanes<L> : 0;
    begin = count > kLongRow ? 0 : count - m::kLanes<L>;
    end = count > kLongRow ? resumes_at : count;
  }

  HWY_INLINE bool has_tail() const { return whole != count; }
  HWY_INLINE bool is_tail() const { return end > whole; }
  HWY_INLINE bool advance() {
    if (end == whole) return false;
    begin = is_tail() ? resumes_at : count - m::kLanes<L>;
    end = is_tail() ? whole : count;
    return true;
  }

  /// Where a result of this pass starts.
  template <class Stored>
  HWY_INLINE Stored* target(const Stream& result, int64_t row, Stored* spare) const {
    return is_tail() ? spare : reinterpret_cast<Stored*>(result.row(row)) + begin;
  }
  template <class Stored>
  HWY_INLINE void put_tail(const Stream& result, int64_t row, const Stored* spare) const {
    constexpr int64_t kWidth = sizeof(Stored);
    std::memcpy(result.row(row) + (count - m::kLanes<L>)*kWidth, spare, m::kLanes<L> * kWidth);
  }

  int64_t count;
  int64_t whole;
  int64_t begin = 0;
  int64_t end = whole;
  int64_t resumes_at = 0;  ///< After the tail.
};

/// How 16-bit floats reach a loop.
enum class Float16Mode : uint8_t {
  Buffered,  ///< The driver converts blocks of them for the float loop.
  Widened,   ///< The loop converts as it loads and stores.
  AsBits,    ///< Unconverted, as the formula changes signs at most.
};

/// Stands for a 16-bit float in Float16Mode::AsBits.
template <class T>
struct AsBits {};

template <class T>
struct LaneOf {
  using Type = std::conditional_t<std::is_same_v<T, bool>, uint8_t, MathType<T>>;
};
template <class T>
struct LaneOf<AsBits<T>> {
  using Type = uint16_t;
};
/// Bools are computed as bytes, and 16-bit floats as floats.
template <class T>
using Lane = typename LaneOf<T>::Type;

/// Makes a bool 0 or 1; any byte but zero is true.
template <class T>
HWY_INLINE m::Vec<Lane<T>> normalized(m::Vec<Lane<T>> value) {
  if constexpr (std::is_same_v<T, bool>) return m::minimum(value, m::splat<uint8_t>(1));
  return value;
}

/// Where the elements of a stream's row are. One loop serves every mix of tensors and numbers: an
/// element that repeats is spread over `room` and read at index zero. A short formula has no
/// room and tests `repeats` at each load instead, which starts a row three times as fast.
template <class T>
struct Cursor {
  HWY_INLINE Cursor(const Stream& stream, int64_t row, T* room)
      : data(reinterpret_cast<const T*>(stream.row(row))),
        repeats(room == nullptr && stream.repeats) {
    if (room == nullptr || !stream.repeats) return;
    m::store(m::splat<T>(*data), room);
    data = room;
    index_mask = 0;
  }
  HWY_INLINE const T* at(int64_t i) const { return data + (i & index_mask); }
  HWY_INLINE m::Vec<T> vector(int64_t i) const {
    return repeats ? m::splat(*data) : m::load(at(i));
  }
  HWY_INLINE void fetch_ahead(int64_t i) const {
    constexpr int64_t kBytesAhead = 1536;
    __builtin_prefetch(reinterpret_cast<const char*>(at(i)) + kBytesAhead);
  }

  const T* data;
  int64_t index_mask = -1;
  bool repeats;
};

/// Reads a tensor input as lanes.
template <class T>
struct Reader : Cursor<Lane<T>> {
  HWY_INLINE Reader(const Stream& stream, int64_t row, Lane<T>* room)
      : Cursor<Lane<T>>(stream, row, room) {}
  HWY_INLINE m::Vec<Lane<T>> load(int64_t i) const { return normalized<T>(this->vector(i)); }
};

template <class T>
HWY_INLINE m::Vec<float> load_float16(const uint16_t* bits) {
  return decode<T>(hn::LoadU(hn::Rebind<uint16_t, m::Tag<float>>(), bits));
}

/// 16-bit floats widen as they are loaded. A stream that repeats holds a float already.
template <class Format>
struct Reader<tensel::detail::Float16<Format>> : Cursor<uint16_t> {
  HWY_INLINE Reader(const Stream& stream, int64_t row, float* /*room*/)
      : Cursor(stream, row, nullptr) {}
  HWY_INLINE m::Vec<float> load(int64_t i) const {
    if (HWY_UNLIKELY(repeats)) return m::splat(*reinterpret_cast<const float*>(data));
    return load_float16<tensel::detail::Float16<Format>>(at(i));
  }
};

template <class T>
struct Reader<AsBits<T>> : Cursor<uint16_t> {
  HWY_INLINE Reader(const Stream& stream, int64_t row, uint16_t* room)
      : Cursor(narrowed(stream, row, room), 0, room) {}
  HWY_INLINE m::Float16Bits load(int64_t i) const { return {vector(i)}; }

 private:
  static HWY_INLINE Stream narrowed(const Stream& stream, int64_t row, uint16_t* room) {
    if (!stream.repeats) return {stream.row(row), false};
    *room = T(*reinterpret_cast<const float*>(stream.row(row))).x;
    return {reinterpret_cast<char*>(room), true};
  }
};

template <class L>
struct MaskReader : Cursor<uint8_t> {
  HWY_INLINE MaskReader(const Stream& stream, int64_t row, uint8_t* room)
      : Cursor(stream, row, room) {}
  HWY_INLINE m::Mask<L> load(int64_t i) const { return m::load_mask<L>(at(i)); }
};

template <class T>
struct Writer {
  using Stored = std::conditional_t<is_float16_v<T>, uint16_t, Lane<T>>;
  static constexpr bool kCanBypassCache = !is_float16_v<T>;

  HWY_INLINE void store(m::Float16Bits value, int64_t i) const { store(value.bits, i); }
  HWY_INLINE void store(m::Vec<Lane<T>> value, int64_t i) const {
    if constexpr (is_float16_v<T>) {
      hn::StoreU(encode<T>(value), hn::Rebind<uint16_t, m::Tag<float>>(), data + i);
    } else if (HWY_UNLIKELY(bypasses_cache)) {
      hn::Stream(normalized<T>(value), m::Tag<Stored>(), data + i);
    } else {
      m::store(normalized<T>(value), data + i);
    }
  }

  Stored* data;
  bool bypasses_cache;
};

template <class L>
struct MaskWriter {
  using Stored = uint8_t;
  static constexpr bool kCanBypassCache = false;

  HWY_INLINE void store(m::Mask<L> mask, int64_t i) const { m::store_mask<L>(mask, data + i); }

  uint8_t* data;
  bool bypasses_cache;
};

/// Fills a row with `compute(i)`, for a formula so short that a Pass would be most of its cost.
/// The last three vectors may overlap, so all are computed before any replaces an input.
template <class L, class Out, class Compute>
HWY_INLINE void write_row(const Stream& result, int64_t row, int64_t count,
                          const Compute& compute) {
  constexpr int64_t kStep = m::kLanes<L>;
  auto* data = reinterpret_cast<typename Out::Stored*>(result.row(row));
  if constexpr (Out::kCanBypassCache) {
    if (HWY_UNLIKELY(result.bypasses_cache)) {
      for (int64_t i = 0; i < count; i += kStep) Out{data, true}.store(compute(i), i);
      return;
    }
  }
  const Out out{data, false};
  const int64_t last = count - kStep;
  const int64_t end = last & -(2 * kStep);
  for (int64_t i = 0; i < end; i += 2 * kStep) {
    const auto first = compute(i);
    const auto second = compute(i + kStep);
    out.store(first, i);
    out.store(second, i + kStep);
  }
  const int64_t middle = std::min(end + kStep, last);
  const auto first = compute(end);
  const auto second = compute(middle);
  const auto third = compute(last);
  out.store(first, end);
  out.store(second, middle);
  out.store(third, last);
}

/// An input that is always a number.
template <class T>
HWY_INLINE m::Vec<T> load_number(const Stream& stream) {
  return m::splat<T>(*reinterpret_cast<const T*>(stream.data));
}

/// A table by dtype of `Kernel<T>::kEntry`.
template <class Entry, template <class> class Kernel, DtypeSet Dtypes, Float16Mode Mode>
constexpr std::array<Entry, kDtypeCount> make_table() {
  std::array<Entry, kDtypeCount> table = {};
#define TENSEL_ENTRY(type, name, python_name)                                                   \
  if constexpr (Dtypes.contains(k##name) &&                                                     \
                !(is_float16(k##name) && Mode == Float16Mode::Buffered)) {                      \
    constexpr bool kAsBits = is_float16(k##name) && Mode == Float16Mode::AsBits;                \
    table[index_of(k##name)] = Kernel<std::conditional_t<kAsBits, AsBits<type>, type>>::kEntry; \
  }
  TENSEL_FOR_EACH_DTYPE(TENSEL_ENTRY)
#undef TENSEL_ENTRY
  return table;
}

}  // namespace tensel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
