#include "tensel/core/error.h"

#include <locale>
#include <new>
#include <sstream>
#include <stdexcept>
#include <utility>

namespace tensel {

Error::Error(std::string message) : text_(std::move(message)) {}

void Error::set_operator(std::string_view name) {
  const std::string prefix = std::string(name) + ": ";
  text_.replace(0, prefix_length_, prefix);
  prefix_length_ = prefix.size();
}

namespace detail {

void print_piece(std::ostream& out, int64_t value) { out << value; }
void print_piece(std::ostream& out, uint64_t value) { out << value; }
void print_piece(std::ostream& out, double value) { out << value; }
void print_piece(std::ostream& out, std::string_view value) { out << value; }

void Piece::print_text(std::ostream& out, const void* text) {
  out << static_cast<const char*>(text);
}

std::string join(std::initializer_list<Piece> pieces) {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  for (const Piece& piece : pieces) piece.print(out, piece.value);
  return std::move(out).str();
}

void rethrow_from(const char* name) {
  try {
    try {
      throw;
    } catch (const std::bad_alloc&) {
      throw OutOfMemoryError("out of memory");
    } catch (const std::length_error&) {
      throw OutOfMemoryError("out of memory");
    }
  } catch (Error& error) {
    error.set_operator(name);
    throw;
  }
}

}  // namespace detail
}  // namespace tensel
