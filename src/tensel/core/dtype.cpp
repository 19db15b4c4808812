#include "tensel/core/dtype.h"

#include <ostream>
#include <string>

#include "tensel/core/visit_dtype.h"

namespace tensel {

std::ostream& operator<<(std::ostream& out, ScalarType dtype) { return out << name_of(dtype); }

void refuse_dtype(ScalarType dtype, DtypeSet supported) {
  std::string names;
  for (int i = 0; i < kDtypeCount; ++i) {
    const auto candidate = static_cast<ScalarType>(i);
    if (!supported.contains(candidate)) continue;
    if (!names.empty()) names += ", ";
    names += name_of(candidate);
  }
  TENSEL_FAIL_AS(NotImplementedError, "dtype ", dtype, " is not supported; use one of ", names);
}

}  // namespace tensel
