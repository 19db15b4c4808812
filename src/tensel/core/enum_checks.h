// A cast can make an enum of any byte, and tables are indexed with these.
#pragma once

#include <optional>

#include "tensel/core/error.h"
#include "tensel/core/options.h"

namespace tensel {

inline void check_enum(ScalarType dtype) {
  TENSEL_CHECK(index_of(dtype) < kDtypeCount, index_of(dtype), " is not the number of a dtype");
}

inline void check_enum(MemoryFormat format) {
  TENSEL_CHECK(format <= MemoryFormat::ChannelsLast3d, static_cast<int>(format),
               " is not the number of a memory format");
}

inline void check_enum(TensorOptions options) { check_enum(options.dtype()); }

template <class Enum>
void check_enum(std::optional<Enum> value) {
  if (value) check_enum(*value);
}

}  // namespace tensel
