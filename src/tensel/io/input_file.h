#pragma once

#include <cstdint>
#include <memory>
#include <string>

namespace tensel::io {

/// An open descriptor, closed on destruction.
class Descriptor {
 public:
  /// Throws FileError if it cannot.
  Descriptor(const std::string& path, int flags);
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  int number() const { return number_; }

 private:
  int number_;
};

/// Throws FileError with errno's meaning unless the call that does `action` succeeded.
void check_system(bool succeeded, const char* action);

/// A regular file, read at any offset from any thread.
class InputFile {
 public:
  explicit InputFile(const std::string& path);

  const std::string& path() const { return path_; }
  int64_t size() const { return size_; }

  /// Reads exactly `count` bytes.
  void read(int64_t offset, int64_t count, void* destination) const;
  std::string read(int64_t offset, int64_t count) const;
  /// The whole file, mapped so that writes stay in this process. It outlives this object.
  std::shared_ptr<char> map() const;

 private:
  std::string path_;
  Descriptor descriptor_;
  int64_t size_ = 0;
};

}  // namespace tensel::io
