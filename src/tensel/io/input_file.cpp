#include "tensel/io/input_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "tensel/io/file_errors.h"
#include "tensel/io/files.h"

namespace tensel::io {

void check_system(bool succeeded, const char* action) {
  if (succeeded) return;
  const int code = errno;
  throw FileError(str("cannot ", action, ": ", std::generic_category().message(code)), code);
}

Descriptor::Descriptor(const std::string& path, int flags) {
  TENSEL_CHECK_VALUE(!path.contains('\0'), "the path holds a null character");
  number_ = ::open(path.c_str(), flags | O_CLOEXEC, 0666);
  check_system(number_ >= 0, (flags & O_CREAT) != 0 ? "create the file" : "open the file");
}

Descriptor::~Descriptor() { ::close(number_); }

// Without O_NONBLOCK, opening a pipe would wait for a writer.
InputFile::InputFile(const std::string& path)
    : path_(path), descriptor_(path, O_RDONLY | O_NONBLOCK) {
  struct stat status{};
  check_system(::fstat(descriptor_.number(), &status) == 0, "examine the file");
  if (S_ISDIR(status.st_mode)) throw FileError("this is a directory; name a file in it", EISDIR);
  TENSEL_CHECK(S_ISREG(status.st_mode), "this is a pipe or device; copy it to a regular file");
  size_ = status.st_size;
}

void InputFile::read(int64_t offset, int64_t count, void* destination) const {
  for (int64_t done = 0; done < count;) {
    const ssize_t got = ::pread(descriptor_.number(), static_cast<char*>(destination) + done,
                                count - done, offset + done);
    if (got < 0 && errno == EINTR) continue;
    check_system(got >= 0, "read the file");
    TENSEL_CHECK(got > 0, "the file is truncated: it ends before byte ", offset + count);
    done += got;
  }
}

std::string InputFile::read(int64_t offset, int64_t count) const {
  check_room("a part of it", count, size_ - offset);
  std::string bytes(count, '\0');
  read(offset, count, bytes.data());
  return bytes;
}

std::shared_ptr<char> InputFile::map() const {
  void* address = ::mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE,
                         descriptor_.number(), 0);
  check_system(address != MAP_FAILED, "map the file");
  return {static_cast<char*>(address), [size = size_](char* start) { ::munmap(start, size); }};
}

}  // namespace tensel::io
