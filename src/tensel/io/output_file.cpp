#include "tensel/io/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <random>

#include "tensel/io/files.h"

namespace tensel::io {
namespace {

namespace fs = std::filesystem;

/// The file to replace. Links are followed, so that they stay links.
std::string target_of(const std::string& path) {
  TENSEL_CHECK_VALUE(!path.contains('\0'), "the path holds a null character");
  struct stat status{};
  if (::stat(path.c_str(), &status) == 0) {
    if (S_ISDIR(status.st_mode)) throw FileError("this is a directory; name a file in it", EISDIR);
    TENSEL_CHECK(S_ISREG(status.st_mode), "this is a pipe or device, not a regular file");
    check_system(::access(path.c_str(), W_OK) == 0, "replace the file");
  } else {
    check_system(errno == ENOENT && !path.empty(), "create the file");
  }
  for (fs::path target = path;;) {
    std::error_code not_a_link;
    const fs::path next = fs::read_symlink(target, not_a_link);
    if (not_a_link) return target;
    target = target.parent_path() / next;
  }
}

std::string draft_beside(const std::string& target) {
  const std::string name = str(".tensel-", ::getpid(), "-", std::random_device()(), ".tmp");
  return fs::path(target).replace_filename(name);
}

}  // namespace

OutputFile::OutputFile(const std::string& path)
    : target_(target_of(path)),
      draft_(draft_beside(target_)),
      descriptor_(draft_, O_WRONLY | O_CREAT | O_EXCL) {
  // Keeping the permissions is best effort, as some file systems have none.
  struct stat old{};
  if (::stat(target_.c_str(), &old) == 0) ::fchmod(descriptor_.number(), old.st_mode & 0777);
}

OutputFile::~OutputFile() {
  if (!committed_) ::unlink(draft_.c_str());
}

void OutputFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_.number(), bytes.data(), bytes.size());
    if (written < 0 && errno == EINTR) continue;
    check_system(written >= 0, "write the file");
    bytes.remove_prefix(written);
  }
}

int64_t OutputFile::seek(int64_t offset, int whence) {
  const int64_t position = ::lseek(descriptor_.number(), offset, whence);
  check_system(position >= 0, "seek in the file");
  return position;
}

void OutputFile::commit() {
  // The contents must be on the disk before the name points to them.
  check_system(::fsync(descriptor_.number()) == 0, "write the file");
  check_system(std::rename(draft_.c_str(), target_.c_str()) == 0, "replace the file");
  committed_ = true;
}

}  // namespace tensel::io
