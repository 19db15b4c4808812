// Brings a file's elements into storages.
#pragma once

#include <bit>
#include <memory>
#include <vector>

#include "tensel/io/files.h"
#include "tensel/io/input_file.h"

namespace tensel::io {

static_assert(std::endian::native == std::endian::little);

/// Turns bytes from a file into valid elements, in place: byte order, and bools of 0 or 1.
void normalize_elements(char* bytes, int64_t nbytes, ScalarType dtype, bool big_endian);

/// Collects the storages that a file holds, and then fills them all on all threads.
class ElementReader {
 public:
  ElementReader(const InputFile& file, LoadOptions options)
      : file_(file), mapping_(options.mmap ? file.map() : nullptr) {}

  /// A storage for the `nbytes` at `offset`. Its elements are valid after finish().
  Storage request(int64_t offset, int64_t nbytes, ScalarType dtype, bool big_endian = false);
  void finish();

 private:
  struct Request {
    Storage storage;
    int64_t offset;
    bool big_endian;
    /// The bytes of all requests up to and with this one, each rounded up to whole words.
    int64_t end;
  };

  const InputFile& file_;
  std::shared_ptr<char> mapping_;
  std::vector<Request> requests_;
};

}  // namespace tensel::io
