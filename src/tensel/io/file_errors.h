// What the readers and writers share to word their errors.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "tensel/core/error.h"

namespace tensel::io {

/// Text from a file, made fit for a message: in quotes, shortened, and with what is not printable
/// UTF-8 escaped.
std::string quote(std::string_view text, size_t longest = 200);

/// Rethrows the exception being handled with `place` before its message and its class kept.
[[noreturn]] void rethrow_at(const std::string& place);
/// The same with the public function's name and its file.
[[noreturn]] void rethrow_for_file(const char* function, std::string_view path);

/// Throws unless the `needed` bytes of `what` fit in those that the file has `left`.
void check_room(const char* what, uint64_t needed, int64_t left);

[[noreturn]] void refuse_stored_dtype(std::string_view name);

}  // namespace tensel::io
