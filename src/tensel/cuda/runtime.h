// GPUs and their streams. This header needs no CUDA toolkit.
#pragma once

#include "tensel/core/device.h"

struct CUstream_st;

namespace tensel::cuda {

/// A cudaStream_t. Null is the default stream.
using Stream = CUstream_st*;

/// Zero in a build without CUDA, and on a machine without a driver or a GPU.
int device_count();
inline bool is_available() { return device_count() > 0; }

/// Waits for all work on the GPU.
void synchronize(Device device = kCUDA);

/// Where the calling thread's operators, allocations and frees on the GPU are queued.
Stream current_stream(Device device = kCUDA);
/// Queues the calling thread's later work on `stream`, after what it has queued so far. Set
/// another before destroying `stream`.
void set_current_stream(Stream stream, Device device = kCUDA);
/// Makes later work on `consumer` wait for what the current stream holds now.
void make_stream_wait(Stream consumer, Device device = kCUDA);

/// Returns the GPU's unused pooled memory to the driver.
void empty_cache(Device device = kCUDA);

/// Whether float32 matrix products may round their inputs to 10 bits for speed. Off by default.
void set_allow_tf32(bool allowed);
bool allow_tf32();

/// Makes a GPU the thread's current one for a scope.
class DeviceGuard {
 public:
  explicit DeviceGuard(Device device);
  DeviceGuard(const DeviceGuard&) = delete;
  DeviceGuard& operator=(const DeviceGuard&) = delete;
  ~DeviceGuard();

 private:
  [[maybe_unused]] int previous_ = -1;  // Negative if nothing changed.
};

}  // namespace tensel::cuda
