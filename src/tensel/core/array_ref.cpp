#include "tensel/core/array_ref.h"

#include <ostream>

namespace tensel {

std::ostream& operator<<(std::ostream& out, IntList values) {
  out << '[';
  for (size_t i = 0; i < values.size(); ++i) out << (i == 0 ? "" : ", ") << values[i];
  return out << ']';
}

}  // namespace tensel
