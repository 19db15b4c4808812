// Exceptions, and the checks that throw them.
#pragma once

#include <cstdint>
#include <exception>
#include <initializer_list>
#include <iosfwd>
#include <string>
#include <string_view>
#include <type_traits>

#include "tensel/core/macros.h"

namespace tensel {

/// What every failure throws. The subclasses match PyTorch's Python exceptions.
class Error : public std::exception {
 public:
  explicit Error(std::string message);

  const char* what() const noexcept override { return text_.c_str(); }
  /// The message without the operator's name.
  std::string_view msg() const { return std::string_view(text_).substr(prefix_length_); }
  /// Starts the message with `name`, in place of any inner operator's.
  void set_operator(std::string_view name);

 private:
  std::string text_;
  size_t prefix_length_ = 0;
};

class IndexError : public Error {
  using Error::Error;
};
class ValueError : public Error {
  using Error::Error;
};
class TypeError : public Error {
  using Error::Error;
};
class NotImplementedError : public Error {
  using Error::Error;
};
class OutOfMemoryError : public Error {
  using Error::Error;
};

namespace detail {

void print_piece(std::ostream& out, int64_t value);
void print_piece(std::ostream& out, uint64_t value);
void print_piece(std::ostream& out, double value);
void print_piece(std::ostream& out, std::string_view value);

/// A borrowed part of a message. Erasing its type keeps <ostream> out of the headers.
struct Piece {
  template <class T>
  Piece(const T& part) : value(&part), print(print_as<T>) {}
  Piece(const char* text) : value(text), print(print_text) {}

  static void print_text(std::ostream& out, const void* text);

  template <class T>
  static void print_as(std::ostream& out, const void* pointer) {
    const T& part = *static_cast<const T*>(pointer);
    if constexpr (std::is_same_v<T, char>) {
      print_piece(out, std::string_view(&part, 1));
    } else if constexpr (std::is_unsigned_v<T>) {
      print_piece(out, static_cast<uint64_t>(part));
    } else if constexpr (std::is_integral_v<T>) {
      print_piece(out, static_cast<int64_t>(part));
    } else if constexpr (std::is_convertible_v<T, double>) {
      print_piece(out, static_cast<double>(part));
    } else if constexpr (std::is_convertible_v<T, std::string_view>) {
      print_piece(out, std::string_view(part));
    } else {
      out << part;
    }
  }

  const void* value;
  void (*print)(std::ostream&, const void*);
};

std::string join(std::initializer_list<Piece> pieces);

/// Takes small values in registers, so that a check that passes does not spill them.
template <class T>
using PieceArgument = std::conditional_t<std::is_trivially_copyable_v<std::decay_t<const T>>,
                                         std::decay_t<const T>, const T&>;

template <class Exception, class... Parts>
[[noreturn]] TENSEL_NOINLINE __attribute__((cold)) void throw_joined(Parts... parts) {
  throw Exception(join({parts...}));
}

template <class Exception, class... Parts>
[[noreturn]] TENSEL_ALWAYS_INLINE void fail(const Parts&... parts) {
  throw_joined<Exception, PieceArgument<Parts>...>(parts...);
}

/// Rethrows the exception being handled as an Error that names the operator.
[[noreturn]] void rethrow_from(const char* name);

}  // namespace detail

/// Prints the parts one after another.
template <class... Parts>
std::string str(const Parts&... parts) {
  return detail::join({parts...});
}

}  // namespace tensel

/// Throws `tensel::Exception` with the parts as its message.
#define TENSEL_FAIL_AS(Exception, ...) ::tensel::detail::fail<::tensel::Exception>(__VA_ARGS__)
#define TENSEL_FAIL(...) TENSEL_FAIL_AS(Error, __VA_ARGS__)

#define TENSEL_FIRST_OR_REST(first, ...) TENSEL_PICK##__VA_OPT__(_REST)(first, __VA_ARGS__)
#define TENSEL_PICK(first, ...) first
#define TENSEL_PICK_REST(first, ...) __VA_ARGS__

/// Throws unless the condition holds. The message's parts are evaluated only on failure.
#define TENSEL_CHECK_AS(Exception, condition, ...)      \
  (__builtin_expect(static_cast<bool>(condition), true) \
       ? void()                                         \
       : TENSEL_FAIL_AS(Exception, TENSEL_FIRST_OR_REST("expected " #condition, __VA_ARGS__)))
#define TENSEL_CHECK(condition, ...) TENSEL_CHECK_AS(Error, condition, __VA_ARGS__)
#define TENSEL_CHECK_INDEX(condition, ...) TENSEL_CHECK_AS(IndexError, condition, __VA_ARGS__)
#define TENSEL_CHECK_VALUE(condition, ...) TENSEL_CHECK_AS(ValueError, condition, __VA_ARGS__)
#define TENSEL_CHECK_TYPE(condition, ...) TENSEL_CHECK_AS(TypeError, condition, __VA_ARGS__)
