#include "tensel/io/file_errors.h"

#include <bit>

namespace tensel::io {
namespace {

constexpr size_t kLongestPath = 4096;

/// The bytes in the printable character that `text` starts with, or 0 if there is none.
size_t printable_length(std::string_view text) {
  const auto lead = static_cast<uint8_t>(text[0]);
  if (lead < 0x80) return lead >= ' ' && lead != 0x7f ? 1 : 0;
  const size_t length = std::countl_one(lead);
  if (length < 2 || length > 4 || length > text.size()) return 0;
  uint32_t point = lead & (0x7fU >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if ((byte & 0xc0) != 0x80) return 0;
    point = point << 6 | (byte & 0x3f);
  }
  constexpr uint32_t kLowest[] = {0xa0, 0x800, 0x10000};
  const bool surrogate = 0xd800 <= point && point <= 0xdfff;
  return kLowest[length - 2] <= point && point <= 0x10ffff && !surrogate ? length : 0;
}

}  // namespace

std::string quote(std::string_view text, size_t longest) {
  constexpr char kDigits[] = "0123456789abcdef";
  std::string quoted = "'";
  while (!text.empty() && quoted.size() <= longest) {
    const size_t length = printable_length(text);
    const auto byte = static_cast<uint8_t>(text[0]);
    quoted += length > 0 ? std::string(text.substr(0, length))
                         : std::string{'\\', 'x', kDigits[byte / 16], kDigits[byte % 16]};
    text.remove_prefix(length > 0 ? length : 1);
  }
  return quoted + (text.empty() ? "'" : "...'");
}

void rethrow_at(const std::string& place) {
  try {
    detail::rethrow_from("");
  } catch (Error& error) {
    error = Error(str(place, ": ", error.msg()));
    throw;
  }
}

void rethrow_for_file(const char* function, std::string_view path) {
  try {
    rethrow_at(quote(path, kLongestPath));
  } catch (...) {
    detail::rethrow_from(function);
  }
}

void check_room(const char* what, uint64_t needed, int64_t left) {
  TENSEL_CHECK(needed <= static_cast<uint64_t>(left), "the file is truncated or damaged: ", what,
               " needs ", needed, " bytes but only ", left, " are left; download or save it again");
}

void refuse_stored_dtype(std::string_view name) {
  TENSEL_FAIL("dtype ", name, " is not supported; before saving, convert to bool, uint8, a signed ",
              "integer type, or a real floating-point type of 16 to 64 bits");
}

}  // namespace tensel::io
