#pragma once

#include "tensel/cuda/launch.cuh"

namespace tensel::cuda {

/// For each row of unsigned keys, writes the positions of its keys in rising order, with equal
/// keys as they come. Keys use their lowest `bits` bits. They are overwritten.
template <class Key>
void order_rows(uint32_t* order, Key* keys, int64_t rows, int64_t length, int bits, Device device);

/// Calls a CUB algorithm twice, as `run(working_memory, bytes)`: to size its memory, then to work.
template <class Run>
void run_cub(Device device, const Run& run) {
  size_t bytes = 0;
  check(run(nullptr, bytes));
  const DeviceScratch<char> memory(static_cast<int64_t>(bytes) + 1, device);
  check(run(memory.data(), bytes));
}

}  // namespace tensel::cuda
