#pragma once

#include "tensel/cuda/packets.cuh"
#include "tensel/cuda/staging.cuh"

namespace tensel::cuda {

template <class Value>
__global__ void __launch_bounds__(kBlockThreads)
    generate_kernel(char* data, ScalarType dtype, int width, int64_t count, Value value) {
  constexpr int kPacket = 4;
  const int64_t first = thread_index() * kPacket;
  if (first >= count) return;
  Packet<decltype(value(first)), kPacket> packet;
#pragma unroll
  for (int i = 0; i < kPacket; ++i) packet[i] = value(first + i);
  const int size = static_cast<int>(min(count - first, int64_t{kPacket}));
  const bool aligned = reinterpret_cast<uintptr_t>(data) % 16 == 0 && size == kPacket;
  store_any({data + first * width, width, size, aligned}, dtype, packet);
}

/// Sets the i-th element in memory of a dense tensor to the device functor's `value(i)`.
template <class Value>
void generate(const TensorBase& result, const Value& value) {
  launch(generate_kernel<Value>, blocks_for(result.numel(), 4 * kBlockThreads), result.device(),
         result.impl().data(), result.dtype(), static_cast<int>(result.element_size()),
         result.numel(), value);
}

}  // namespace tensel::cuda
