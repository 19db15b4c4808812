// Moving packets between memory of any dtype and layout and a thread's registers.
#pragma once

#include <cstdint>
#include <type_traits>

#include "tensel/cuda/launch.cuh"

namespace tensel::cuda {

template <class T, int N>
struct alignas(N * sizeof(T) < 16 ? N * sizeof(T) : 16) Packet {
  __device__ T& operator[](int i) { return values[i]; }
  __device__ const T& operator[](int i) const { return values[i]; }

  T values[N];
};

/// Bools are computed as bytes.
template <class T>
using Lane = std::conditional_t<std::is_same_v<T, bool>, uint8_t, T>;

/// tensel::convert, with the GPU's own instructions for half.
template <class To, class From>
__device__ __forceinline__ To device_cast(From value) {
  if constexpr (std::is_same_v<To, Half> && std::is_same_v<From, float>) {
    Half half;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half.x) : "f"(value));
    return half;
  } else if constexpr (std::is_same_v<From, Half> && !std::is_same_v<To, Half>) {
    float wide;
    asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(value.x));
    return convert<To>(wide);
  } else {
    return convert<To>(value);
  }
}

template <class To, class From, int N>
__device__ __forceinline__ Packet<To, N> cast_packet(const Packet<From, N>& packet) {
  Packet<To, N> result;
#pragma unroll
  for (int i = 0; i < N; ++i) result[i] = device_cast<To>(packet[i]);
  return result;
}

template <class T, int N>
__device__ __forceinline__ Packet<T, N> splat_packet(T value) {
  Packet<T, N> result;
#pragma unroll
  for (int i = 0; i < N; ++i) result[i] = value;
  return result;
}

/// Where one packet lies. The elements beyond `count` do not exist.
struct Place {
  char* data;
  int64_t stride;
  int count;
  bool is_whole_and_aligned;
};

/// Missing elements repeat the first.
template <class T, int N>
__device__ __forceinline__ Packet<T, N> load_packet(const Place& place) {
  if (place.is_whole_and_aligned) return *reinterpret_cast<const Packet<T, N>*>(place.data);
  Packet<T, N> packet;
#pragma unroll
  for (int i = 0; i < N; ++i) {
    packet[i] = *reinterpret_cast<const T*>(place.data + (i < place.count ? i : 0) * place.stride);
  }
  return packet;
}

template <class T, int N>
__device__ __forceinline__ void store_packet(const Place& place, const Packet<T, N>& packet) {
  if (place.is_whole_and_aligned) {
    *reinterpret_cast<Packet<T, N>*>(place.data) = packet;
    return;
  }
#pragma unroll
  for (int i = 0; i < N; ++i) {
    if (i < place.count) *reinterpret_cast<T*>(place.data + i * place.stride) = packet[i];
  }
}

// The next two are compiled once per file rather than once per kernel.

template <class T, int N>
__device__ __noinline__ Packet<T, N> load_any(Place place, ScalarType dtype) {
  switch (dtype) {
#define TENSEL_CASE(type, name, python_name) \
  case ScalarType::name: return cast_packet<T>(load_packet<type, N>(place));
    TENSEL_FOR_EACH_DTYPE(TENSEL_CASE)
#undef TENSEL_CASE
  }
  __builtin_unreachable();
}

template <class T, int N>
__device__ __noinline__ void store_any(Place place, ScalarType dtype, Packet<T, N> packet) {
  switch (dtype) {
#define TENSEL_CASE(type, name, python_name) \
  case ScalarType::name: return store_packet(place, cast_packet<type>(packet));
    TENSEL_FOR_EACH_DTYPE(TENSEL_CASE)
#undef TENSEL_CASE
  }
}

/// The formula of a copy, and the map of a reduction that has none.
struct Identity {
  static constexpr int kResults = 1, kInputs = 1;
  static constexpr uint32_t kMasks = 0;

  template <class L>
  static __device__ void apply(L* results, const L* inputs) {
    results[0] = inputs[0];
  }
};

/// A thread's packets of a formula's operands. Tensors are expected to hold `Stored`, and anything
/// else takes a slower way in. Values are `Computed` in registers.
template <class Op, class Stored, class Computed>
struct PacketFormula {
  static constexpr int kPacket = packet_size(sizeof(Stored));
  static constexpr int kOperands = Op::kResults + Op::kInputs;
  using Values = Packet<Computed, kPacket>;

  static constexpr __host__ __device__ bool is_mask(int k) { return ((Op::kMasks >> k) & 1U) != 0; }

  /// Whether operand k can use plain vector loads or stores.
  template <class Operand>
  static bool is_direct(const Operand& operand, int k) {
    return operand.is_constant || (operand.has_aligned_packets &&
                                   operand.dtype == (is_mask(k) ? kBool : dtype_of<Stored>));
  }

  /// Starts the loads of whole, direct packets. `offset(k)` is where operand k's begins.
  template <class Operand, class Offset>
  __device__ __forceinline__ void fetch(const Operand* operands, const Offset& offset) {
#pragma unroll
    for (int k = Op::kResults; k < kOperands; ++k) {
      if (is_constant(operands[k])) continue;
      const char* data = operands[k].data + offset(k);
      if (is_mask(k)) {
        masks_[k] = *reinterpret_cast<const Words<uint8_t>*>(data);
      } else {
        stored_[k] = *reinterpret_cast<const Words<Stored>*>(data);
      }
    }
  }

  /// Waits for fetch(), and sets the inputs' values.
  template <class Operand>
  __device__ __forceinline__ void widen(const Operand* operands) {
#pragma unroll
    for (int k = Op::kResults; k < kOperands; ++k) {
      if (is_constant(operands[k])) {
        set_constant(k, operands[k].constant_bits);
      } else if (is_mask(k)) {
        values[k] = cast_packet<Computed>(detail::bit_cast<Packet<uint8_t, kPacket>>(masks_[k]));
      } else {
        values[k] = cast_packet<Computed>(detail::bit_cast<Packet<Stored, kPacket>>(stored_[k]));
      }
    }
  }

  /// Sets the inputs' values from packets of any kind.
  template <class Operand, class Offset>
  __device__ __forceinline__ void load(const Operand* operands, const Offset& offset,
                                       int packet_dim, int count, bool direct) {
    if (direct && count == kPacket) {
      fetch(operands, offset);
      return widen(operands);
    }
#pragma unroll
    for (int k = Op::kResults; k < kOperands; ++k) {
      const Operand& operand = operands[k];
      if (operand.is_constant) {
        set_constant(k, operand.constant_bits);
      } else {
        const bool aligned = operand.has_aligned_packets && count == kPacket;
        values[k] = load_any<Computed, kPacket>(
            {operand.data + offset(k), operand.strides[packet_dim], count, aligned}, operand.dtype);
      }
    }
  }

  __device__ __forceinline__ void apply() {
#pragma unroll
    for (int i = 0; i < kPacket; ++i) {
      Lane<Computed> lanes[kOperands];
#pragma unroll
      for (int k = Op::kResults; k < kOperands; ++k) lanes[k] = values[k][i];
      Op::apply(lanes, lanes + Op::kResults);
#pragma unroll
      for (int k = 0; k < Op::kResults; ++k) values[k][i] = device_cast<Computed>(lanes[k]);
    }
  }

  Values values[kOperands];

 private:
  /// A packet as whole registers, which nothing touches until it has arrived.
  template <class T>
  using Words = Packet<uint32_t, kPacket * sizeof(T) / 4>;

  /// A formula's only input is a tensor, unless it fills.
  template <class Operand>
  static __device__ bool is_constant(const Operand& operand) {
    return (Op::kInputs > 1 || std::is_same_v<Op, Identity>) && operand.is_constant;
  }

  __device__ __forceinline__ void set_constant(int k, int64_t bits) {
    Computed value = device_cast<Computed>(static_cast<uint8_t>(bits));
    if (!is_mask(k)) memcpy(&value, &bits, sizeof(value));
    values[k] = splat_packet<Computed, kPacket>(value);
  }

  Words<Stored> stored_[kOperands];
  Words<uint8_t> masks_[kOperands];
};

}  // namespace tensel::cuda
