#pragma once

#include "tensel/cuda/launch.cuh"

namespace tensel::cuda {

/// Rows of keys, and the position that each had in its first row.
template <class Key>
struct Ranked {
  Key* keys;
  uint32_t* positions;
};

/// Writes the `kept` smallest of each row of unsigned keys in rising order, with equal keys as they
/// come. Keys use their lowest `bits` bits. Rows of `ranked` are `kept` long if the function
/// returns that, and otherwise `length`, for which it has room.
template <class Key>
int64_t rank_rows(Ranked<Key> ranked, Key* keys, int64_t rows, int64_t length, int64_t kept,
                  int bits, Device device);

/// Calls a CUB algorithm twice, as `run(working_memory, bytes)`: to size its memory, then to work.
template <class Run>
void run_cub(Device device, const Run& run) {
  size_t bytes = 0;
  check(run(nullptr, bytes));
  const DeviceScratch<char> memory(static_cast<int64_t>(bytes) + 1, device);
  check(run(memory.data(), bytes));
}

}  // namespace tensel::cuda
