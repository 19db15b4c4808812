// Where a tensor's elements live.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>
#include <string_view>

#include "tensel/core/error.h"

namespace tensel {

enum class DeviceType : uint8_t { CPU, CUDA };
inline constexpr DeviceType kCPU = DeviceType::CPU;
inline constexpr DeviceType kCUDA = DeviceType::CUDA;

/// The CPU or one GPU, in one byte. A GPU without an index is GPU 0.
class Device {
 public:
  constexpr Device(DeviceType type = kCPU, int64_t index = -1) {
    TENSEL_CHECK(-1 <= index && index <= (type == kCPU ? 0 : INT8_MAX), "device index ", index,
                 " is out of range");
    if (type == kCUDA) index_ = static_cast<int8_t>(index < 0 ? 0 : index);
  }
  /// Parses "cpu", "cuda" or "cuda:1".
  Device(std::string_view name);
  Device(const std::string& name) : Device(std::string_view(name)) {}
  template <size_t N>
  Device(const char (&name)[N]) : Device(std::string_view(name)) {}

  constexpr DeviceType type() const { return is_cpu() ? kCPU : kCUDA; }
  /// -1 for the CPU.
  constexpr int index() const { return index_; }
  constexpr bool is_cpu() const { return index_ < 0; }
  constexpr bool is_cuda() const { return index_ >= 0; }
  constexpr bool operator==(const Device&) const = default;
  std::string str() const;

 private:
  int8_t index_ = -1;
};

std::ostream& operator<<(std::ostream& out, Device device);

}  // namespace tensel
