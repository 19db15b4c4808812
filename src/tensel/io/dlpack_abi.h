// The layout of DLPack 1.x, under names that cannot clash with a user's dlpack.h.
#pragma once

#include <cstdint>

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
  Array array;
  void* context;
  void (*deleter)(Managed* self);
};

/// DLManagedTensorVersioned.
struct ManagedVersioned {
  uint32_t major;
  uint32_t minor;
  void* context;
  void (*deleter)(ManagedVersioned* self);
  uint64_t flags;
  Array array;
};

}  // namespace tensel::dlpack
