#include "tensel/cpu/tile_copy.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "tensel/cpu/move_bytes.h"
#include "tensel/runtime/highway_targets.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensel/cpu/tile_copy.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h, which includes this file once per target.
#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tensel::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Shuffles work within 16-byte blocks, and tiles are small: wider vectors would gain little.
constexpr int64_t kVectorBytes = HWY_MIN(HWY_MAX_BYTES, 32);

template <class T, int64_t Bytes = kVectorBytes>
using Tag = hn::CappedTag<T, Bytes / sizeof(T)>;

template <class T>
HWY_INLINE T* as(char* bytes) {
  return reinterpret_cast<T*>(bytes);
}

/// The arguments of copy_tile.
struct Copy {
  Tile target;
  Tile source;
  int64_t columns;
  int64_t rows;

  void swap_axes() {
    std::swap(target.column_stride, target.row_stride);
    std::swap(source.column_stride, source.row_stride);
    std::swap(columns, rows);
  }
  void drop_rows(int64_t count) {
    target.data += count * target.row_stride;
    source.data += count * source.row_stride;
    rows -= count;
  }
};

template <class T>
void copy_line(char* out, int64_t out_stride, char* in, int64_t in_stride, int64_t count) {
#pragma GCC unroll 4
  for (int64_t c = 0; c < count; ++c)
    std::memcpy(out + c * out_stride, in + c * in_stride, sizeof(T));
}

template <class T>
HWY_NOINLINE HWY_FLATTEN void copy_elements(const Copy& copy) {
  Copy walk = copy;
  if (walk.columns < 8 && walk.rows > walk.columns && walk.rows <= 4096) walk.swap_axes();
  const auto [target, source, columns, rows] = walk;
  for (int64_t r = 0; r < rows; ++r) {
    copy_line<T>(target.data + r * target.row_stride, target.column_stride,
                 source.data + r * source.row_stride, source.column_stride, columns);
  }
}

/// Writes contiguous rows in pieces of `Piece` bytes, of which the last may overlap the one before.
/// The source's rows are contiguous too, or else one T each to repeat.
template <class T, bool Splat, int64_t Piece = kVectorBytes>
HWY_INLINE void write_rows(const Copy& copy, int64_t bytes) {
  if constexpr (Piece > int64_t{sizeof(T)}) {
    if (bytes < Piece) return write_rows<T, Splat, Piece / 2>(copy, bytes);
  }
  const Tag<T, Piece> d;
  const auto [target, source, columns, rows] = copy;
  const int64_t last = bytes - Piece;
  for (int64_t r = 0; r < rows; ++r) {
    char* out = target.data + r * target.row_stride;
    char* in = source.data + r * source.row_stride;
    T value{};
    if constexpr (Splat) std::memcpy(&value, in, sizeof(T));
    const auto repeated = hn::Set(d, value);
    int64_t i = 0;
    do {
      hn::StoreU(Splat ? repeated : hn::LoadU(d, as<T>(in + i)), d, as<T>(out + i));
      i += Piece;
    } while (Piece == kVectorBytes && i < last);
    hn::StoreU(Splat ? repeated : hn::LoadU(d, as<T>(in + last)), d, as<T>(out + last));
  }
}

template <class T>
HWY_NOINLINE void splat_rows(const Copy& copy) {
  const int64_t bytes = copy.columns * int64_t{sizeof(T)};
  T first{};
  std::memcpy(&first, copy.source.data, sizeof(T));
  // The processor clears a long run without fetching it.
  if (bytes >= 4096 && copy.rows == 1 && (first == 0 || sizeof(T) == 1)) {
    std::memset(copy.target.data, static_cast<uint8_t>(first), static_cast<size_t>(bytes));
  } else {
    write_rows<T, true>(copy, bytes);
  }
}

HWY_NOINLINE void copy_rows(const Copy& copy, int64_t bytes) {
  if (bytes < 512) return write_rows<uint8_t, false>(copy, bytes);
  for (int64_t r = 0; r < copy.rows; ++r) {
    move_bytes(copy.target.data + r * copy.target.row_stride,
               copy.source.data + r * copy.source.row_stride, bytes);
  }
}

/// Fills a contiguous target with a row shorter than a vector, several rows to a store.
HWY_NOINLINE void repeat_short_row(const Copy& whole, int64_t bytes) {
  Copy copy = whole;
  const int64_t per_store = static_cast<int>(kVectorBytes) / static_cast<int>(bytes);
  copy_rows({copy.target, copy.source, copy.columns, per_store + 1}, bytes);
  const Tag<uint8_t> d;
  const auto pattern = hn::LoadU(d, as<uint8_t>(copy.target.data));
  for (; copy.rows > per_store; copy.drop_rows(per_store)) {
    hn::StoreU(pattern, d, as<uint8_t>(copy.target.data));
  }
  copy_rows(Copy(copy), bytes);
}

/// Closes the gaps between rows that are at most 8 bytes apart, as in RGBA to RGB.
HWY_NOINLINE void compact_rows(const Copy& whole, int64_t bytes) {
  Copy copy = whole;
  const Tag<uint8_t, 16> d;
  const auto stride = static_cast<int>(copy.source.row_stride);
  const int per_store = 16 / stride;
  HWY_ALIGN uint8_t picks[16] = {};
  for (int r = 0; r < per_store; ++r) {
    for (int i = 0; i < bytes; ++i) picks[r * bytes + i] = static_cast<uint8_t>(r * stride + i);
  }
  const auto table = hn::Load(d, picks);
  for (; copy.rows > 16; copy.drop_rows(per_store)) {
    const auto spaced = hn::LoadU(d, as<uint8_t>(copy.source.data));
    hn::StoreU(hn::TableLookupBytes(spaced, table), d, as<uint8_t>(copy.target.data));
  }
  copy_rows(Copy(copy), bytes);
}

template <class T, int Group>
HWY_INLINE void load_groups(const T* groups, hn::Vec<Tag<T>> (&v)[Group]) {
  const Tag<T> d;
  if constexpr (Group == 2) hn::LoadInterleaved2(d, groups, v[0], v[1]);
  if constexpr (Group == 3) hn::LoadInterleaved3(d, groups, v[0], v[1], v[2]);
  if constexpr (Group == 4) hn::LoadInterleaved4(d, groups, v[0], v[1], v[2], v[3]);
}

/// A LineCopy to contiguous elements from ones that are `Group` apart.
template <class T, int Group>
void pick_from_groups(char* out, int64_t out_stride, char* in, int64_t in_stride, int64_t count) {
  constexpr int64_t kStep = kVectorBytes / sizeof(T);
  if (count <= kStep) return copy_line<T>(out, out_stride, in, in_stride, count);
  const int64_t last = count - kStep;
  hn::Vec<Tag<T>> v[Group];
  for (int64_t c = 0; c < last; c += kStep) {
    load_groups<T>(as<T>(in) + c * Group, v);
    hn::StoreU(v[0], Tag<T>(), as<T>(out) + c);
  }
  // The source may end with the last element, so these groups end with theirs.
  load_groups<T>(as<T>(in) + last * Group - (Group - 1), v);
  hn::StoreU(v[Group - 1], Tag<T>(), as<T>(out) + last);
}

/// For a source whose columns are `Group` elements apart. They fill more than a vector.
template <class T, int Group>
HWY_NOINLINE void deinterleave(const Copy& copy) {
  const auto [target, source, columns, rows] = copy;
  if (rows != Group || source.row_stride != sizeof(T)) {
    for (int64_t r = 0; r < rows; ++r) {
      pick_from_groups<T, Group>(target.data + r * target.row_stride, target.column_stride,
                                 source.data + r * source.row_stride, source.column_stride,
                                 columns);
    }
    return;
  }
  constexpr int64_t kStep = kVectorBytes / sizeof(T);
  for (int64_t next = 0; next < columns; next += kStep) {
    const int64_t c = std::min(next, columns - kStep);
    hn::Vec<Tag<T>> v[Group];
    load_groups<T>(as<T>(source.data) + c * Group, v);
#pragma GCC unroll 4
    for (int r = 0; r < Group; ++r)
      hn::StoreU(v[r], Tag<T>(), as<T>(target.data + r * target.row_stride) + c);
  }
}

/// For a contiguous target of `Group` columns, each contiguous in the source.
template <class T, int Group>
HWY_NOINLINE void interleave(const Copy& copy) {
  const auto [target, source, columns, rows] = copy;
  const Tag<T> d;
  constexpr int64_t kStep = kVectorBytes / sizeof(T);
  for (int64_t next = 0; next < rows; next += kStep) {
    const int64_t r = std::min(next, rows - kStep);
    hn::Vec<Tag<T>> v[Group];
#pragma GCC unroll 4
    for (int c = 0; c < Group; ++c) {
      v[c] = hn::LoadU(d, as<T>(source.data + c * source.column_stride) + r);
    }
    T* groups = as<T>(target.data) + r * Group;
    if constexpr (Group == 2) hn::StoreInterleaved2(v[0], v[1], d, groups);
    if constexpr (Group == 3) hn::StoreInterleaved3(v[0], v[1], v[2], d, groups);
    if constexpr (Group == 4) hn::StoreInterleaved4(v[0], v[1], v[2], v[3], d, groups);
  }
}

/// Transposes a square of up to 16 bytes a side, or two of them side by side in 32-byte vectors.
template <class T, int64_t Bytes>
HWY_INLINE void transpose_block(char* out, int64_t out_stride, char* in, int64_t in_stride) {
  constexpr int kSide = HWY_MIN(Bytes, 16) / sizeof(T);
  const Tag<T, Bytes> d;
  const Tag<T, HWY_MIN(Bytes, 16)> line;
  hn::Vec<Tag<T, Bytes>> v[2][kSide];
#pragma GCC unroll 16
  for (int i = 0; i < kSide; ++i) {
    const auto lower = hn::LoadU(line, as<T>(in + i * in_stride));
    if constexpr (Bytes > 16) {
      v[0][i] = hn::Combine(d, hn::LoadU(line, as<T>(in + (i + kSide) * in_stride)), lower);
    } else {
      v[0][i] = lower;
    }
  }
  // Each perfect shuffle moves one bit of the row's number into the column's.
  constexpr int kRounds = __builtin_ctz(kSide);
#pragma GCC unroll 4
  for (int round = 0; round < kRounds; ++round) {
    const auto& from = v[round % 2];
    auto& to = v[1 - round % 2];
#pragma GCC unroll 8
    for (int i = 0; i < kSide / 2; ++i) {
      to[2 * i] = hn::InterleaveLower(d, from[i], from[i + kSide / 2]);
      to[2 * i + 1] = hn::InterleaveUpper(d, from[i], from[i + kSide / 2]);
    }
  }
#pragma GCC unroll 16
  for (int i = 0; i < kSide; ++i) hn::StoreU(v[kRounds % 2][i], d, as<T>(out + i * out_stride));
}

/// For contiguous rows in the target and contiguous columns in the source. Takes the largest block
/// that fits, and covers a ragged edge with blocks that overlap their neighbours.
template <class T, int64_t Bytes = (sizeof(T) == 1 ? 16 : kVectorBytes)>
HWY_NOINLINE void transpose(const Copy& copy) {
  constexpr int64_t kWidth = sizeof(T);
  constexpr int64_t kColumns = Bytes / kWidth;
  constexpr int64_t kRows = HWY_MIN(Bytes, 16) / kWidth;
  const auto [target, source, columns, rows] = copy;
  if (columns < kColumns || rows < kRows) {
    if constexpr (Bytes > 16 || kColumns > 4) return transpose<T, Bytes / 2>(copy);
    return copy_elements<T>(copy);
  }
  struct Axis {
    int64_t size, block, target_stride, source_stride;
  };
  Axis inner{rows, kRows, target.row_stride, kWidth};
  Axis outer{columns, kColumns, kWidth, source.column_stride};
  // Lines that are far apart compete for cache sets, so finish each before starting others.
  if (target.row_stride > source.column_stride) std::swap(inner, outer);
  for (int64_t next_outer = 0; next_outer < outer.size; next_outer += outer.block) {
    const int64_t o = std::min(next_outer, outer.size - outer.block);
    char* out = target.data + o * outer.target_stride;
    char* in = source.data + o * outer.source_stride;
    for (int64_t next = 0; next < inner.size; next += inner.block) {
      const int64_t i = std::min(next, inner.size - inner.block);
      transpose_block<T, Bytes>(out + i * inner.target_stride, target.row_stride,
                                in + i * inner.source_stride, source.column_stride);
    }
  }
}

/// Picks the loop for a copy whose columns are the target's inner axis.
template <class T>
HWY_INLINE void copy_by_layout(const Copy& copy) {
  constexpr int64_t kWidth = sizeof(T);
  constexpr int64_t kStep = kVectorBytes / kWidth;
  const auto& [target, source, columns, rows] = copy;
  if (target.column_stride != kWidth) return copy_elements<T>(copy);

  const int64_t bytes = columns * kWidth;
  const bool dense = target.row_stride == bytes;
  if (source.column_stride == kWidth) {
    if (rows >= 64 && dense) {
      if (source.row_stride == 0 && bytes <= kVectorBytes / 2) return repeat_short_row(copy, bytes);
      if (bytes < source.row_stride && source.row_stride <= 8) return compact_rows(copy, bytes);
    }
    return copy_rows(copy, bytes);
  }
  const bool transposed = source.row_stride == kWidth;
  if (transposed && dense && rows >= kStep) {
    if (columns == 2) return interleave<T, 2>(copy);
    if (columns == 3) return interleave<T, 3>(copy);
    if (columns == 4) return interleave<T, 4>(copy);
  }
  if (source.column_stride == 0) return splat_rows<T>(copy);
  if (columns > kStep) {
    if (source.column_stride == 2 * kWidth) return deinterleave<T, 2>(copy);
    if (source.column_stride == 3 * kWidth) return deinterleave<T, 3>(copy);
    if (source.column_stride == 4 * kWidth) return deinterleave<T, 4>(copy);
  }
  return transposed ? transpose<T>(copy) : copy_elements<T>(copy);
}

void copy_tile(const Tile& target, const Tile& source, int64_t columns, int64_t rows,
               int64_t width) {
  // Field by field: a wider load would wait for the caller's stores to leave the store buffer.
  const bool swap = columns == 1 || (rows > 1 && target.row_stride < target.column_stride);
  const auto inner = swap ? &Tile::row_stride : &Tile::column_stride;
  const auto outer = swap ? &Tile::column_stride : &Tile::row_stride;
  if (swap) std::swap(columns, rows);
  if (target.*outer == columns * target.*inner && source.*outer == columns * source.*inner) {
    columns *= std::exchange(rows, 1);
  }
  const Copy copy{{target.data, target.*inner, target.*outer},
                  {source.data, source.*inner, source.*outer},
                  columns,
                  rows};
  switch (width) {
    case 1: return copy_by_layout<uint8_t>(copy);
    case 2: return copy_by_layout<uint16_t>(copy);
    case 4: return copy_by_layout<uint32_t>(copy);
    default: return copy_by_layout<uint64_t>(copy);
  }
}

template <class T>
LineCopy line_copy_of(int64_t target_stride, int64_t source_stride) {
  constexpr int64_t kWidth = sizeof(T);
  switch (target_stride == kWidth ? source_stride : 0) {
    case 2 * kWidth: return pick_from_groups<T, 2>;
    case 3 * kWidth: return pick_from_groups<T, 3>;
    case 4 * kWidth: return pick_from_groups<T, 4>;
    default: return copy_line<T>;
  }
}

LineCopy line_copy(int64_t width, int64_t target_stride, int64_t source_stride) {
  switch (width) {
    case 1: return line_copy_of<uint8_t>(target_stride, source_stride);
    case 2: return line_copy_of<uint16_t>(target_stride, source_stride);
    case 4: return line_copy_of<uint32_t>(target_stride, source_stride);
    default: return line_copy_of<uint64_t>(target_stride, source_stride);
  }
}

void stream_bytes(char* target, const char* source, int64_t bytes) {
  // Only whole cache lines are streamed: a partial one would cost a read of memory.
  constexpr int64_t kLine = 64;
  const auto to_line = static_cast<int64_t>((0 - reinterpret_cast<uintptr_t>(target)) % kLine);
  int64_t done = std::min(bytes, to_line);
  if (done > 0) std::memcpy(target, source, static_cast<size_t>(done));
  const hn::ScalableTag<uint8_t> d;
  for (; done + kLine <= bytes; done += kLine) {
#pragma GCC unroll 4
    for (int64_t i = 0; i < kLine; i += HWY_MAX_BYTES) {
      hn::Stream(hn::LoadU(d, reinterpret_cast<const uint8_t*>(source + done + i)), d,
                 as<uint8_t>(target + done + i));
    }
  }
  if (done < bytes) std::memcpy(target + done, source + done, static_cast<size_t>(bytes - done));
}

}  // namespace
}  // namespace tensel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tensel::cpu {

void copy_tile(const Tile& target, const Tile& source, int64_t columns, int64_t rows,
               int64_t width) {
  if (columns > 0 && rows > 0) TENSEL_FOR_TARGET(copy_tile)(target, source, columns, rows, width);
}

void stream_bytes(char* target, const char* source, int64_t bytes) {
  TENSEL_FOR_TARGET(stream_bytes)(target, source, bytes);
}

LineCopy line_copy(int64_t width, int64_t target_stride, int64_t source_stride) {
  return TENSEL_FOR_TARGET(line_copy)(width, target_stride, source_stride);
}

void finish_streaming() { hwy::FlushStream(); }

}  // namespace tensel::cpu
#endif
