#include "tensel/io/npy_header.h"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <optional>

#include "tensel/core/geometry.h"
#include "tensel/io/file_errors.h"
#include "tensel/io/file_limits.h"
#include "tensel/io/python_text.h"

namespace tensel::io {
namespace {

/// Without the byte order. NumPy has no bfloat16.
constexpr std::string_view kTypeCodes[] = {"b1", "u1", "i1", "i2", "i4",
                                           "i8", "f2", "",   "f4", "f8"};
static_assert(std::size(kTypeCodes) == kDtypeCount);

/// Reads the few Python literals that a header holds.
class Literals {
 public:
  explicit Literals(std::string_view text) : rest_(text) {}

  bool accept(std::string_view token) {
    skip_spaces();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }
  void expect(std::string_view token) { require(accept(token), quote(token)); }
  void expect_end() {
    skip_spaces();
    require(rest_.empty(), "its end");
  }

  /// Calls `item` for each of the items, separated by commas, between the brackets.
  void sequence(std::string_view open, std::string_view close, FunctionRef<void()> item) {
    expect(open);
    while (!accept(close)) {
      item();
      if (!accept(",")) return expect(close);
    }
  }

  std::string_view string() {
    const bool single = accept("'");
    require(single || accept("\""), "a string");
    const size_t length = rest_.find(single ? '\'' : '"');
    require(length != std::string_view::npos, "a closing quote");
    const std::string_view text = rest_.substr(0, length);
    rest_.remove_prefix(length + 1);
    return text;
  }

  bool boolean() {
    if (accept("True")) return true;
    require(accept("False"), "True or False");
    return false;
  }

  int64_t integer() {
    skip_spaces();
    int64_t value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    require(error == std::errc(), "a 64-bit integer");
    rest_.remove_prefix(end - rest_.data());
    accept("L");  // As Python 2 wrote it.
    return value;
  }

 private:
  void skip_spaces() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }
  void require(bool found, std::string_view wanted) const {
    TENSEL_CHECK(found, "the .npy header is damaged: expected ", wanted, " at ", quote(rest_, 30));
  }

  std::string_view rest_;
};

const char* kind_of(std::string_view code) {
  switch (code.empty() ? ' ' : code[0]) {
    case 'c': return " (complex)";
    case 'O': return " (object)";
    case 'u': return " (unsigned)";
    case 'S':
    case 'U': return " (string)";
    case 'm':
    case 'M': return " (date or time)";
    default: return "";
  }
}

void parse_dtype(Literals& literals, NpyHeader& header) {
  TENSEL_CHECK(!literals.accept("["),
               "a structured dtype is not supported; save each field as an array of its own");
  const std::string_view descr = literals.string();
  const std::string_view code = descr.substr(descr.find_first_of("<>|=") == 0 ? 1 : 0);
  const auto* found = std::find(std::begin(kTypeCodes), std::end(kTypeCodes), code);
  if (code.empty() || found == std::end(kTypeCodes)) {
    refuse_stored_dtype(quote(descr) + kind_of(code));
  }
  header.dtype = static_cast<ScalarType>(found - kTypeCodes);
  header.big_endian = descr[0] == '>';
}

NpyHeader parse_dictionary(std::string_view text) {
  NpyHeader header;
  bool has_dtype = false;
  bool has_shape = false;
  std::optional<bool> fortran_order;
  Literals literals(text);
  literals.sequence("{", "}", [&] {
    const std::string_view key = literals.string();
    literals.expect(":");
    if (key == "descr" && !has_dtype) {
      parse_dtype(literals, header);
      has_dtype = true;
    } else if (key == "shape" && !has_shape) {
      literals.sequence("(", ")", [&] { header.sizes.push_back(literals.integer()); });
      has_shape = true;
    } else {
      TENSEL_CHECK(key == "fortran_order" && !fortran_order.has_value(),
                   "the .npy header has the unknown or repeated key ", quote(key));
      fortran_order = literals.boolean();
    }
  });
  literals.expect_end();
  TENSEL_CHECK(has_dtype && has_shape && fortran_order.has_value(),
               "the .npy header lacks one of 'descr', 'fortran_order' and 'shape'");

  DimVector innermost_first = DimSet::all(header.sizes.ssize()).list();
  if (!*fortran_order) std::reverse(innermost_first.begin(), innermost_first.end());
  header.strides = packed_strides(header.sizes, innermost_first);
  header.data_bytes = checked_mul(checked_numel(header.sizes), element_size(header.dtype));
  return header;
}

}  // namespace

NpyHeader read_npy_header(FunctionRef<std::string(int64_t)> read, int64_t file_bytes) {
  int64_t position = 0;
  const auto next = [&](int64_t count) {
    check_room("the .npy header", count, file_bytes - position);
    position += count;
    return read(count);
  };
  TENSEL_CHECK(next(kNpyMagic.size()) == kNpyMagic, "this is not a .npy array");
  const std::string version = next(2);
  const auto major = static_cast<uint8_t>(version[0]);
  const auto minor = static_cast<uint8_t>(version[1]);
  TENSEL_CHECK(1 <= major && major <= 3 && minor == 0, ".npy version ", major, ".", minor,
               " is not supported; versions 1.0 to 3.0 are");
  const std::string length_bytes = next(major == 1 ? 2 : 4);
  uint32_t length = 0;
  std::memcpy(&length, length_bytes.data(), length_bytes.size());
  TENSEL_CHECK(length <= kMaxNpyHeaderBytes, "the .npy header has ", length,
               " bytes, more than the limit of ", kMaxNpyHeaderBytes);

  NpyHeader header = parse_dictionary(next(length));
  header.data_offset = position;
  check_room("the data", header.data_bytes, file_bytes - position);
  return header;
}

std::string format_npy_header(ScalarType dtype, IntList sizes) {
  const std::string_view code = kTypeCodes[index_of(dtype)];
  TENSEL_CHECK_TYPE(!code.empty(), "NumPy has no ", name_of(dtype),
                    "; convert to float32, or write a .safetensors file with save_tensors");
  std::string text = str("{'descr': '", element_size(dtype) == 1 ? '|' : '<', code,
                         "', 'fortran_order': False, 'shape': ", python_tuple(sizes), ", }");
  // The data starts on a multiple of 64: after 10 bytes, the text and a newline.
  text.append(63 - (10 + text.size()) % 64, ' ').append("\n");
  const std::string version_and_length{1, 0, static_cast<char>(text.size() % 256),
                                       static_cast<char>(text.size() / 256)};
  return str(kNpyMagic, version_and_length, text);
}

}  // namespace tensel::io
