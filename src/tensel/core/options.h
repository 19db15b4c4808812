// What a factory needs beside a shape.
#pragma once

#include <optional>

#include "tensel/core/device.h"
#include "tensel/core/dtype.h"

namespace tensel {

enum class MemoryFormat : uint8_t { Contiguous, Preserve, ChannelsLast, ChannelsLast3d };

/// ATen's name for the one layout that there is.
inline constexpr struct Strided {
} kStrided;

/// A dtype and a device, either of which may be left for the operator to choose.
class TensorOptions {
 public:
  constexpr TensorOptions() = default;
  constexpr TensorOptions(ScalarType dtype) : dtype_(dtype) {}
  constexpr TensorOptions(Device device) : device_(device) {}
  constexpr TensorOptions(DeviceType type) : device_(type) {}

  [[nodiscard]] constexpr TensorOptions dtype(std::optional<ScalarType> dtype) const {
    TensorOptions changed = *this;
    changed.dtype_ = dtype;
    return changed;
  }
  template <class T>
  [[nodiscard]] constexpr TensorOptions dtype() const {
    return dtype(dtype_of<T>);
  }
  [[nodiscard]] constexpr TensorOptions device(std::optional<Device> device) const {
    TensorOptions changed = *this;
    changed.device_ = device;
    return changed;
  }
  [[nodiscard]] constexpr TensorOptions device(DeviceType type, int64_t index) const {
    return device(Device(type, index));
  }

  // ATen's other options, which have one value here.
  [[nodiscard]] constexpr TensorOptions layout(Strided /*layout*/) const { return *this; }
  [[nodiscard]] constexpr TensorOptions requires_grad(bool wanted) const {
    TENSEL_CHECK(!wanted, "requires_grad must be false: there is no autograd");
    return *this;
  }

  constexpr ScalarType dtype() const { return dtype_.value_or(kDefaultFloat); }
  constexpr Device device() const { return device_.value_or(Device()); }
  constexpr bool has_dtype() const { return dtype_.has_value(); }
  constexpr bool has_device() const { return device_.has_value(); }

  /// These options, with what they leave open taken from `defaults`.
  [[nodiscard]] constexpr TensorOptions or_else(TensorOptions defaults) const {
    return dtype(dtype_ ? dtype_ : defaults.dtype_).device(device_ ? device_ : defaults.device_);
  }

 private:
  std::optional<ScalarType> dtype_;
  std::optional<Device> device_;
};

constexpr TensorOptions dtype(ScalarType dtype) { return dtype; }
constexpr TensorOptions device(Device device) { return device; }

}  // namespace tensel
