// GPU memory comes from a stream-ordered pool. Small blocks of the default stream are also kept in
// free lists, because a round trip to the pool costs as much as a launch.
#include "tensel/core/device_memory.h"

#include <bit>
#include <mutex>

#include "tensel/cuda/launch.cuh"

namespace tensel::cuda {
namespace {

constexpr int kSmallestShift = 9;
constexpr int kLargestShift = 20;
constexpr int kBlocksPerList = 32;

/// Small blocks are powers of two. Returns -1 for a large one.
int list_for(size_t nbytes) {
  if (nbytes > size_t{1} << kLargestShift) return -1;
  return std::max<int>(std::bit_width(nbytes - 1), kSmallestShift) - kSmallestShift;
}

class Pool {
 public:
  /// Never destroyed, so that static tensors can be freed at any time.
  static Pool& of(Device device) {
    static Pool* const pools = new Pool[static_cast<size_t>(device_count())];
    return pools[device.index()];
  }

  void* take(int list) {
    const std::lock_guard lock(mutex_);
    return counts_[list] > 0 ? blocks_[list][--counts_[list]] : nullptr;
  }

  bool give(int list, void* block) {
    const std::lock_guard lock(mutex_);
    if (counts_[list] == kBlocksPerList) return false;
    blocks_[list][counts_[list]++] = block;
    return true;
  }

  /// A pool of tensel's own, so that keeping freed memory changes nothing for other libraries.
  cudaMemPool_t handle(Device device) {
    const std::lock_guard lock(mutex_);
    if (handle_ == nullptr) {
      cudaMemPoolProps properties = {};
      properties.allocType = cudaMemAllocationTypePinned;
      properties.location = {cudaMemLocationTypeDevice, device.index()};
      check(cudaMemPoolCreate(&handle_, &properties));
      uint64_t keep_all = UINT64_MAX;
      check(cudaMemPoolSetAttribute(handle_, cudaMemPoolAttrReleaseThreshold, &keep_all));
    }
    return handle_;
  }

 private:
  static constexpr int kLists = kLargestShift - kSmallestShift + 1;

  std::mutex mutex_;
  cudaMemPool_t handle_ = nullptr;
  int counts_[kLists] = {};
  void* blocks_[kLists][kBlocksPerList];
};

}  // namespace

void* allocate(size_t nbytes, Device device) {
  const DeviceGuard guard(device);
  if (nbytes == 0) return nullptr;
  Pool& pool = Pool::of(device);
  const Stream stream = current_stream(device);
  const int list = list_for(nbytes);
  void* block = list >= 0 && stream == nullptr ? pool.take(list) : nullptr;
  if (block != nullptr) return block;

  const size_t rounded = list >= 0 ? size_t{1} << (list + kSmallestShift) : nbytes;
  for (const bool is_retry : {false, true}) {
    if (is_retry) empty_cache(device);
    const cudaError_t status =
        cudaMallocFromPoolAsync(&block, rounded, pool.handle(device), stream);
    if (status == cudaSuccess) return block;
    if (status != cudaErrorMemoryAllocation && status != cudaErrorInvalidValue) throw_error(status);
    cudaGetLastError();
  }
  empty_cache(device);  // The pool may have grown on the way to failing.
  TENSEL_FAIL_AS(OutOfMemoryError, "cannot allocate ", nbytes, " bytes on ", device);
}

void deallocate(void* data, size_t nbytes, Device device) noexcept {
  if (data == nullptr) return;
  const Stream stream = current_stream(device);
  const int list = list_for(nbytes);
  if (list >= 0 && stream == nullptr && Pool::of(device).give(list, data)) return;
  try {
    const DeviceGuard guard(device);
    check(cudaFreeAsync(data, stream));
  } catch (const Error&) {
    // The runtime is shutting down, and the memory goes with it.
  }
}

void empty_cache(Device device) {
  if (device_count() == 0) return;
  const DeviceGuard guard(device);
  Pool& pool = Pool::of(device);
  for (int list = 0; list <= kLargestShift - kSmallestShift; ++list) {
    while (void* block = pool.take(list)) check(cudaFreeAsync(block, nullptr));
  }
  check(cudaDeviceSynchronize());
  check(cudaMemPoolTrimTo(pool.handle(device), 0));
}

void copy_bytes(void* target, const void* source, size_t nbytes, Device device) {
  if (nbytes == 0) return;
  const DeviceGuard guard(device);
  check(cudaMemcpyAsync(target, source, nbytes, cudaMemcpyDefault, current_stream(device)));
  check(cudaStreamSynchronize(current_stream(device)));
}

}  // namespace tensel::cuda
