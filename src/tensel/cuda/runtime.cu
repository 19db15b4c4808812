#include "tensel/cuda/runtime.h"

#include <atomic>

#include "tensel/cuda/launch.cuh"

namespace tensel::cuda {
namespace {

constinit thread_local Stream current_streams[INT8_MAX + 1] = {};
std::atomic<bool> tf32_allowed = false;

int index_of(Device device) {
  TENSEL_CHECK(device.is_cuda(), "expected a GPU, not ", device);
  return device.index();
}

}  // namespace

void throw_error(cudaError_t status) {
  cudaGetLastError();  // So that the next launch does not report it again.
  TENSEL_CHECK_AS(OutOfMemoryError, status != cudaErrorMemoryAllocation,
                  "the GPU is out of memory");
  TENSEL_FAIL("CUDA error: ", cudaGetErrorString(status));
}

int device_count() {
  static const int count = [] {
    int found = 0;
    if (cudaGetDeviceCount(&found) == cudaSuccess) return found;
    cudaGetLastError();
    return 0;
  }();
  return count;
}

DeviceGuard::DeviceGuard(Device device) {
  TENSEL_CHECK(index_of(device) < device_count(), device, " is not available: this machine has ",
               device_count(), " usable GPUs");
  if (device_count() == 1) return;
  int current = 0;
  check(cudaGetDevice(&current));
  if (current == device.index()) return;
  check(cudaSetDevice(device.index()));
  previous_ = current;
}

DeviceGuard::~DeviceGuard() {
  if (previous_ >= 0) cudaSetDevice(previous_);
}

void synchronize(Device device) {
  const DeviceGuard guard(device);
  check(cudaDeviceSynchronize());
}

Stream current_stream(Device device) { return current_streams[index_of(device)]; }

void set_current_stream(Stream stream, Device device) {
  make_stream_wait(stream, device);
  current_streams[device.index()] = stream;
}

void make_stream_wait(Stream consumer, Device device) {
  const DeviceGuard guard(device);
  const Stream producer = current_stream(device);
  if (consumer == producer || (consumer == cudaStreamLegacy && producer == nullptr)) return;
  check(cudaStreamWaitEvent(consumer, Event(producer).handle()));
}

void set_allow_tf32(bool allowed) { tf32_allowed = allowed; }
bool allow_tf32() { return tf32_allowed; }

}  // namespace tensel::cuda
