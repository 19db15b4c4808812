// Raw memory on a GPU. The CUDA back end defines these; a build without it refuses the device.
#pragma once

#include <cstddef>

#include "tensel/core/device.h"

namespace tensel::cuda {

void* allocate(size_t nbytes, Device device);
void deallocate(void* data, size_t nbytes, Device device) noexcept;
/// Copies between any two of the host and `device`. Host memory is ready or reusable on return.
void copy_bytes(void* target, const void* source, size_t nbytes, Device device);

}  // namespace tensel::cuda
