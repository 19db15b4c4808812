#include "tensel/core/device.h"

#include <charconv>
#include <ostream>

namespace tensel {

Device::Device(std::string_view name) {
  const size_t colon = name.find(':');
  const std::string_view type = name.substr(0, colon);
  bool valid = type == "cpu" || type == "cuda";
  uint32_t index = 0;
  if (colon != std::string_view::npos) {
    const char* end = name.data() + name.size();
    const auto parsed = std::from_chars(name.data() + colon + 1, end, index);
    valid = valid && parsed.ec == std::errc() && parsed.ptr == end;
  }
  TENSEL_CHECK(valid, "unknown device '", name, "'; use cpu, cuda or cuda:<index>");
  *this = Device(type == "cpu" ? kCPU : kCUDA, index);
}

std::string Device::str() const { return is_cpu() ? "cpu" : "cuda:" + std::to_string(index()); }

std::ostream& operator<<(std::ostream& out, Device device) { return out << device.str(); }

}  // namespace tensel
