// Values spelled as Python spells them, whatever the locale.
#pragma once

#include <charconv>
#include <string>

#include "tensel/core/array_ref.h"
#include "tensel/core/scalar.h"

namespace tensel::io {

/// As format(value, ".4f") or format(value, ".4e").
std::string python_format(double value, std::chars_format format, int precision);
/// As repr(value): "True", "3", "0.1" or "1e-05".
std::string python_repr(const Scalar& value);
/// As repr(tuple(values)): "()", "(2,)" or "(2, 3)".
std::string python_tuple(IntList values);

}  // namespace tensel::io
