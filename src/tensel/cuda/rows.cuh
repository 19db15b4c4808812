// Several passes over contiguous rows. A group of threads shares a row and, if it fits, holds it in
// registers, so that memory is read once.
#pragma once

#include "tensel/cuda/packets.cuh"
#include "tensel/cuda/staging.cuh"

namespace tensel::cuda {

/// The packet at `position` of a contiguous row. `position` is a multiple of N.
template <int N, class T>
__device__ __forceinline__ Place place_in_row(const T* row, int64_t position, int64_t length) {
  const int count = static_cast<int>(min(length - position, int64_t{N}));
  const bool aligned = reinterpret_cast<uintptr_t>(row) % alignof(Packet<T, N>) == 0;
  return {reinterpret_cast<char*>(const_cast<T*>(row + position)), sizeof(T), count,
          aligned && count == N};
}

struct RowGrid {
  int64_t rows;
  int length;
  int lane_shift;  ///< The logarithm of the threads that share a row.

  uint32_t blocks() const { return blocks_for(rows, kBlockThreads >> lane_shift); }
};

/// The packets of a row that one thread holds.
template <class T>
inline constexpr int kHeldPackets = 128 / (packet_size(sizeof(T)) * sizeof(MathType<T>));

/// Calls `body(grid, regular)`. `regular` is std::true_type if the rows fit in registers and are
/// whole, aligned packets in each of `arrays`.
template <class T, class Body>
void visit_rows(int64_t rows, int64_t length, std::initializer_list<const void*> arrays,
                const Body& body) {
  constexpr int64_t kLongest = int64_t{1} << 30;
  TENSEL_CHECK(length <= kLongest, "a GPU normalises at most ", kLongest,
               " elements together, not ", length);
  constexpr int kPacket = packet_size(sizeof(T));
  const int64_t packets = ceil_div(length, kPacket);
  // With few rows, more threads on each shorten the wait.
  const int least = std::min(shift_for(packets), rows < 512 ? kBlockShift : 2);
  const int shift = std::clamp(shift_for(ceil_div(packets, kHeldPackets<T>)), least, kBlockShift);
  const RowGrid grid = {rows, static_cast<int>(length), shift};
  bool regular = length % kPacket == 0 && packets <= kHeldPackets<T> << shift;
  for (const void* array : arrays) regular &= reinterpret_cast<uintptr_t>(array) % 16 == 0;
  regular ? body(grid, std::true_type()) : body(grid, std::false_type());
}

/// One thread's part of a row. Every thread of a block must take part in each fold().
template <class T, bool Regular>
class Row {
 public:
  using Value = MathType<T>;
  static constexpr int kPacket = packet_size(sizeof(T));
  using Values = Packet<Value, kPacket>;

  __device__ Row(const T* input, const RowGrid& grid)
      : index_(thread_index() >> grid.lane_shift),
        length_(index_ < grid.rows ? grid.length : 0),
        lanes_(1 << grid.lane_shift),
        input_(input + index_ * length_) {
    if (is_held()) load(0);
  }

  __device__ int64_t index() const { return index_; }
  /// Whether changes that a pass makes to the values reach the next pass.
  __device__ bool is_held() const { return Regular || length_ <= span(); }

  /// Calls `body(values, position, count)` for each packet.
  template <class Body>
  __device__ __forceinline__ void for_each_packet(const Body& body) {
    int base = 0;
    do {
      if (!is_held()) load(base);
#pragma unroll
      for (int j = 0; j < kHeld; ++j) {
        const int at = position(base, j);
        if (at < length_) body(held_[j], at, Regular ? kPacket : min(length_ - at, kPacket));
      }
    } while (!Regular && (base += span()) < length_);
  }

  /// Combines `map(value)` over the whole row.
  template <class Map, class Combine>
  __device__ __forceinline__ Value fold(Value identity, const Map& map, const Combine& combine) {
    Value total = identity;
    for_each_packet([&](Values& values, int, int count) {
      Value part = map(values[0]);
#pragma unroll
      for (int i = 1; i < kPacket; ++i) {
        if (i < count) part = combine(part, map(values[i]));
      }
      total = combine(total, part);
    });
    for (int distance = min(lanes_, 32) / 2; distance > 0; distance /= 2) {
      total = combine(total, __shfl_xor_sync(~0U, total, distance));
    }
    if (lanes_ <= 32) return total;
    __shared__ Value of_warp[kBlockThreads / 32];
    __syncthreads();
    if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = total;
    __syncthreads();
    const Value* group = of_warp + (threadIdx.x & -lanes_) / 32;
    total = group[0];
    for (int w = 1; w < lanes_ / 32; ++w) total = combine(total, group[w]);
    return total;
  }

  /// The packet at `position` of an array as long as a row.
  template <class Element>
  __device__ __forceinline__ Place place(const Element* row, int position) const {
    if (!Regular) return place_in_row<kPacket>(row, position, length_);
    return {reinterpret_cast<char*>(const_cast<Element*>(row + position)), sizeof(Element), kPacket,
            true};
  }

  __device__ __forceinline__ void store(T* output, int position, const Values& values) const {
    store_packet(place(output + index_ * length_, position), cast_packet<T>(values));
  }

 private:
  static constexpr int kHeld = kHeldPackets<T>;

  __device__ int span() const { return lanes_ * kHeld * kPacket; }
  __device__ int position(int base, int j) const {
    return base + (j * lanes_ + (static_cast<int>(threadIdx.x) & (lanes_ - 1))) * kPacket;
  }

  __device__ __forceinline__ void load(int base) {
    // Positions beyond the row read its last elements, so that no load sits behind a branch.
    if (length_ == 0) return;
    Packet<T, kPacket> packets[kHeld];
#pragma unroll
    for (int j = 0; j < kHeld; ++j) {
      if constexpr (Regular) {
        packets[j] =
            load_packet<T, kPacket>(place(input_, min(position(base, j), length_ - kPacket)));
      } else {
#pragma unroll
        for (int i = 0; i < kPacket; ++i)
          packets[j][i] = input_[min(position(base, j) + i, length_ - 1)];
      }
    }
#pragma unroll
    for (int j = 0; j < kHeld; ++j) held_[j] = cast_packet<Value>(packets[j]);
  }

  int64_t index_;
  int length_;
  int lanes_;
  const T* input_;
  Values held_[kHeld];
};

}  // namespace tensel::cuda
