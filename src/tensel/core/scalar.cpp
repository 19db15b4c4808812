#include "tensel/core/scalar.h"

#include <cstring>
#include <ostream>

#include "tensel/core/visit_dtype.h"

namespace tensel {

bool Scalar::fits(ScalarType dtype) const {
  return visit_dtype(dtype, [&]<class T>() { return fits<T>(); });
}

Scalar Scalar::load(const void* element, ScalarType dtype) {
  // Foreign memory may hold any byte where a bool is expected.
  if (dtype == kBool) return *static_cast<const uint8_t*>(element) != 0;
  return visit_dtype(dtype, [&]<class T>() {
    T value;
    std::memcpy(&value, element, sizeof(T));
    return Scalar(value);
  });
}

void Scalar::store(void* element, ScalarType dtype) const {
  visit_dtype(dtype, [&]<class T>() {
    const T value = cast<T>();
    std::memcpy(element, &value, sizeof(T));
  });
}

std::ostream& operator<<(std::ostream& out, const Scalar& value) {
  if (value.isBoolean()) return out << (value.cast<bool>() ? "true" : "false");
  if (value.isFloatingPoint()) return out << value.cast<double>();
  return out << value.cast<int64_t>();
}

}  // namespace tensel
