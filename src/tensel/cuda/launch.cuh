// Error checks, launches and working memory for CUDA code.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cstdint>

#include "tensel/core/device_memory.h"
#include "tensel/core/tensor_base.h"
#include "tensel/core/visit_dtype.h"
#include "tensel/cuda/launch_plan.h"
#include "tensel/cuda/runtime.h"

namespace tensel::cuda {

[[noreturn]] void throw_error(cudaError_t status);

inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw_error(status);
}

/// For __launch_bounds__. Only the data-centre GPUs hold eight blocks at once.
__host__ __device__ constexpr int resident_blocks(int wanted) {
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
  return wanted;
#else
  return wanted < 4 ? wanted : 4;
#endif
}

/// Queues a kernel of kBlockThreads threads a block on the device's current stream.
template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), dim3 blocks, Device device,
            const Arguments&... arguments) {
  kernel<<<blocks, kBlockThreads, 0, current_stream(device)>>>(arguments...);
  check(cudaPeekAtLastError());
}

/// The blocks for `count` items of a grid-stride loop, at `per_block` items a block.
inline uint32_t blocks_for(int64_t count, int64_t per_block = kBlockThreads) {
  return static_cast<uint32_t>(std::clamp<int64_t>(ceil_div(count, per_block), 1, INT32_MAX));
}

template <class Body>
__global__ void for_each_index_kernel(int64_t count, const __grid_constant__ Body body) {
  const int64_t step = int64_t{gridDim.x} * kBlockThreads;
  for (int64_t i = int64_t{blockIdx.x} * kBlockThreads + threadIdx.x; i < count; i += step) body(i);
}

/// Calls the device functor `body(i)` for each i below `count`.
template <class Body>
void for_each_index(int64_t count, Device device, const Body& body) {
  if (count > 0)
    launch(for_each_index_kernel<Body>,
           blocks_for(count, count > (1 << 20) ? 4 * kBlockThreads : kBlockThreads), device, count,
           body);
}

/// Marks the work that a stream holds now.
class Event {
 public:
  explicit Event(Stream stream) : Event() { check(cudaEventRecord(handle_, stream)); }
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;
  ~Event() { cudaEventDestroy(handle_); }

  cudaEvent_t handle() const { return handle_; }

 private:
  Event() { check(cudaEventCreateWithFlags(&handle_, cudaEventDisableTiming)); }

  cudaEvent_t handle_ = nullptr;
};

/// Uninitialised GPU memory for the kernels queued while it lives.
template <class T>
class DeviceScratch {
 public:
  DeviceScratch(int64_t count, Device device)
      : bytes_(static_cast<size_t>(checked_mul(count, sizeof(T)))),
        device_(device),
        data_(static_cast<T*>(allocate(bytes_, device))) {}
  DeviceScratch(const DeviceScratch&) = delete;
  DeviceScratch& operator=(const DeviceScratch&) = delete;
  ~DeviceScratch() { deallocate(data_, bytes_, device_); }

  T* data() const { return data_; }
  /// Waits for the queued kernels, then reads one element.
  T read(int64_t i) const {
    T value;
    copy_bytes(&value, data_ + i, sizeof(T), device_);
    return value;
  }

 private:
  size_t bytes_;
  Device device_;
  T* data_;
};

/// visit_dtype for a set given by its bits, which nvcc can pass between templates.
template <uint32_t Bits, class Body>
void visit_dtypes(ScalarType dtype, const Body& body) {
  switch (dtype) {
#define TENSEL_CASE(type, name, python_name)                                                 \
  case k##name:                                                                              \
    if constexpr (DtypeSet{Bits}.contains(k##name)) return body(std::type_identity<type>()); \
    break;
    TENSEL_FOR_EACH_DTYPE(TENSEL_CASE)
#undef TENSEL_CASE
  }
  refuse_dtype(dtype, DtypeSet{Bits});
}

}  // namespace tensel::cuda
