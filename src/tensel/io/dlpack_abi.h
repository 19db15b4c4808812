// The layout of DLPack 1.x, under names that cannot clash with a user's dlpack.h.
#pragma once

#include <cstdint>

struct DLManagedTensor;
struct DLManagedTensorVersioned;

namespace tensel::dlpack {

enum class DeviceKind : int32_t { Cpu = 1, Cuda = 2, CudaHost = 3, CudaManaged = 13 };
enum class TypeCode : uint8_t { Int = 0, UInt = 1, Float = 2, BFloat = 4, Complex = 5, Bool = 6 };

inline constexpr uint32_t kMajorVersion = 1;
inline constexpr uint64_t kReadOnlyFlag = 1;
inline constexpr uint64_t kCopiedFlag = 2;

/// DLTensor.
struct Array {
  void* data;
  DeviceKind device_kind;
  int32_t device_index;
  int32_t rank;
  TypeCode code;
  uint8_t bits;
  uint16_t lanes;
  const int64_t* sizes;
  const int64_t* strides;
  uint64_t byte_offset;
};

/// DLManagedTensor.
struct Managed {
  using Public = DLManagedTensor;
  Array array;
  void* context;
  void (*deleter)(Public* self);
};

/// DLManagedTensorVersioned.
struct ManagedVersioned {
  using Public = DLManagedTensorVersioned;
  uint32_t major;
  uint32_t minor;
  void* context;
  void (*deleter)(Public* self);
  uint64_t flags;
  Array array;
};

/// Runs the deleter, if there is one. It has the type that other libraries call it as.
template <class Layout>
void release(Layout* managed) {
  if (managed->deleter != nullptr)
    managed->deleter(reinterpret_cast<typename Layout::Public*>(managed));
}

}  // namespace tensel::dlpack
