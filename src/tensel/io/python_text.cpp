#include "tensel/io/python_text.h"

#include <cmath>

namespace tensel::io {
namespace {

/// Enough for any double in fixed notation, apart from the digits after the point.
constexpr size_t kLongestWholePart = 320;

template <class... Format>
std::string double_text(double value, size_t room, Format... format) {
  if (std::isnan(value)) return "nan";
  std::string text(room, '\0');
  text.resize(std::to_chars(text.data(), text.data() + room, value, format...).ptr - text.data());
  return text;
}

}  // namespace

std::string python_format(double value, std::chars_format format, int precision) {
  return double_text(value, kLongestWholePart + precision, format, precision);
}

std::string python_repr(const Scalar& value) {
  if (value.isBoolean()) return value.toBool() ? "True" : "False";
  if (!value.isFloatingPoint()) return std::to_string(value.toLong());
  const double number = value.toDouble();
  const bool fixed = number == 0 || (1e-4 <= std::abs(number) && std::abs(number) < 1e16);
  const std::string text = double_text(
      number, kLongestWholePart, fixed ? std::chars_format::fixed : std::chars_format::scientific);
  return fixed && number == std::trunc(number) ? text + ".0" : text;
}

std::string python_tuple(IntList values) {
  std::string text = "(";
  for (const int64_t value : values) text += (text.size() > 1 ? ", " : "") + std::to_string(value);
  return text + (values.size() == 1 ? ",)" : ")");
}

}  // namespace tensel::io
