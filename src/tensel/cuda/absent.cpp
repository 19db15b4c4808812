// The CUDA entry points of a build without CUDA, in which no tensor can reach a GPU.
#include "tensel/core/device_memory.h"
#include "tensel/cuda/copy.h"
#include "tensel/cuda/runtime.h"

namespace tensel::cuda {
namespace {

[[noreturn]] void refuse() {
  TENSEL_FAIL("this tensel was built without CUDA; build it with -DTENSEL_CUDA=ON");
}

}  // namespace

int device_count() { return 0; }
void synchronize(Device /*device*/) { refuse(); }
Stream current_stream(Device /*device*/) { refuse(); }
void set_current_stream(Stream /*stream*/, Device /*device*/) { refuse(); }
void make_stream_wait(Stream /*consumer*/, Device /*device*/) { refuse(); }
void empty_cache(Device /*device*/) {}
void set_allow_tf32(bool /*allowed*/) { refuse(); }
bool allow_tf32() { return false; }
DeviceGuard::DeviceGuard(Device /*device*/) { refuse(); }
DeviceGuard::~DeviceGuard() = default;

void* allocate(size_t /*nbytes*/, Device /*device*/) { refuse(); }
void deallocate(void* /*data*/, size_t /*nbytes*/, Device /*device*/) noexcept {}
void copy_bytes(void* /*target*/, const void* /*source*/, size_t /*nbytes*/, Device /*device*/) {
  refuse();
}
void copy(const TensorBase& /*target*/, const TensorBase& /*source*/) { refuse(); }
void fill(const TensorBase& /*target*/, const Scalar& /*value*/) { refuse(); }

}  // namespace tensel::cuda
