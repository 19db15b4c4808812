#include "tensel/core/error.h"

#include <locale>
#include <new>
#include <sstream>
#include <stdexcept>
#include <utility>

#include "tensel/core/failure.h"

namespace tensel {

Error::Error(std::string message) : text_(std::move(message)) {}

void Error::set_operator(std::string_view name) {
  const std::string prefix = std::string(name) + ": ";
  text_.replace(0, prefix_length_, prefix);
  prefix_length_ = prefix.size();
}

namespace detail {

// Short enough to need no allocation.
constexpr const char* kOutOfMemory = "out of memory";

void print_piece(std::ostream& out, int64_t value) { out << value; }
void print_piece(std::ostream& out, uint64_t value) { out << value; }
void print_piece(std::ostream& out, double value) { out << value; }
void print_piece(std::ostream& out, std::string_view value) { out << value; }

void Piece::print_text(std::ostream& out, const void* text) {
  out << static_cast<const char*>(text);
}

std::string join(std::initializer_list<Piece> pieces) try {
  std::ostringstream out;
  out.exceptions(std::ios::badbit);  // Or running out of memory would cut the text short.
  out.imbue(std::locale::classic());
  for (const Piece& piece : pieces) piece.print(out, piece.value);
  return std::move(out).str();
} catch (const std::bad_alloc&) {
  throw OutOfMemoryError(kOutOfMemory);
}

void rethrow_from(const char* name) {
  rethrow_from(name, [] { return std::string(); });
}

void rethrow_from(const char* name, FunctionRef<std::string()> describe) {
  constexpr std::string_view kSecondLine = "\n  with ";
  try {
    try {
      throw;
    } catch (const std::bad_alloc&) {
      throw OutOfMemoryError(kOutOfMemory);
    } catch (const std::length_error&) {
      throw OutOfMemoryError(kOutOfMemory);
    }
  } catch (Error& error) {
    try {
      // What an inner operator was given means nothing to the caller.
      std::string message(error.msg().substr(0, error.msg().find(kSecondLine)));
      if (const std::string arguments = describe(); !arguments.empty()) {
        message.append(kSecondLine).append(arguments);
      }
      error = Error(std::move(message));
      error.set_operator(name);
    } catch (const std::exception&) {
      // Without memory for a better message, the error goes on with the one that it has.
    }
    throw;
  }
}

}  // namespace detail
}  // namespace tensel
