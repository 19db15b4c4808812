#include "tensel/io/zip_reader.h"

#include <algorithm>

#include "tensel/io/file_errors.h"
#include "tensel/io/file_limits.h"

namespace tensel::io {
namespace {

constexpr const char* kDamaged =
    "the zip archive is truncated or damaged; download or save it again";
/// Small enough to be in cache still when libzip takes its checksum.
constexpr int64_t kPieceBytes = 256 << 10;

}  // namespace

ZipReader::ZipReader(const InputFile& file) : file_(file), archive_(nullptr, zip_discard) {
  const auto callback = [](void* context, void* data, zip_uint64_t length,
                           zip_source_cmd_t command) {
    auto& self = *static_cast<ZipReader*>(context);
    return self.errors_.answer(command, data, length,
                               [&] { return self.serve(command, data, length); });
  };
  archive_.reset(open_zip(callback, this, ZIP_RDONLY, errors_, kDamaged));
  list_entries();
}

/// libzip reads through our descriptor: no buffer lies between, and offset_of() sees where.
zip_int64_t ZipReader::serve(zip_source_cmd_t command, void* data, zip_uint64_t length) {
  switch (command) {
    case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_SEEKABLE;
    case ZIP_SOURCE_TELL: return position_;
    case ZIP_SOURCE_READ: {
      const auto count = static_cast<int64_t>(std::min<uint64_t>(length, file_.size() - position_));
      file_.read(position_, count, data);
      position_ += count;
      return count;
    }
    case ZIP_SOURCE_SEEK: {
      const int64_t target =
          zip_source_seek_compute_offset(position_, file_.size(), data, length, nullptr);
      if (target < 0) return -1;
      position_ = target;
      return 0;
    }
    case ZIP_SOURCE_STAT: {
      auto& status = *static_cast<zip_stat_t*>(data);
      status.size = file_.size();
      status.valid |= ZIP_STAT_SIZE;
      return sizeof(status);
    }
    default: return 0;
  }
}

void ZipReader::list_entries() {
  const int64_t count = zip_get_num_entries(archive_.get(), 0);
  TENSEL_CHECK(count <= kMaxEntries, "the zip archive has ", count,
               " entries, more than the limit of ", kMaxEntries);
  // Entries that share bytes could expand without bound, so together they must fit in the file.
  int64_t left = file_.size();
  for (int64_t i = 0; i < count; ++i) {
    zip_stat_t status;
    if (zip_stat_index(archive_.get(), i, 0, &status) != 0) fail(zip_strerror(archive_.get()));
    const std::string name = status.name;
    if (name.ends_with('/')) continue;
    const bool compressed = status.comp_method != ZIP_CM_STORE;
    TENSEL_CHECK(status.encryption_method == ZIP_EM_NONE, "entry ", quote(name), " is encrypted");
    TENSEL_CHECK(!compressed || status.comp_method == ZIP_CM_DEFLATE, "entry ", quote(name),
                 " uses compression method ", status.comp_method,
                 "; only deflate is supported, so unpack and zip it again");
    check_room("a zip entry", status.comp_size, left);
    left -= static_cast<int64_t>(status.comp_size);
    const uint64_t expansion = compressed ? kMaxExpansion : 1;
    TENSEL_CHECK(status.size <= status.comp_size * expansion, "entry ", quote(name), " claims ",
                 status.size, " bytes from ", status.comp_size, " in the file, more than the ",
                 "expansion limit of ", expansion, " times");
    const ZipEntry entry{status.index, static_cast<int64_t>(status.size), compressed};
    TENSEL_CHECK(entries_.emplace(name, entry).second, "entry ", quote(name), " appears twice");
  }
}

int64_t ZipReader::offset_of(const ZipEntry& entry) {
  if (entry.size == 0) return 0;
  Stream(*this, entry).read(1);
  return position_ - 1;
}

void ZipReader::fail(const char* reason) const {
  errors_.rethrow();
  TENSEL_FAIL(kDamaged, " (", reason, ")");
}

ZipReader::Stream::Stream(ZipReader& archive, const ZipEntry& entry)
    : archive_(archive),
      handle_(zip_fopen_index(archive.archive_.get(), entry.index, 0), zip_fclose) {
  if (!handle_) archive.fail(zip_strerror(archive.archive_.get()));
}

int64_t ZipReader::Stream::read_some(int64_t count, void* destination) {
  const int64_t got = zip_fread(handle_.get(), destination, std::min(count, kPieceBytes));
  if (got < 0) archive_.fail(zip_file_strerror(handle_.get()));
  return got;
}

void ZipReader::Stream::read(int64_t count, void* destination) {
  for (int64_t done = 0; done < count;) {
    const int64_t got = read_some(count - done, static_cast<char*>(destination) + done);
    if (got == 0) archive_.fail("an entry is shorter than it claims");
    done += got;
  }
}

std::string ZipReader::Stream::read(int64_t count) {
  std::string bytes(count, '\0');
  read(count, bytes.data());
  return bytes;
}

void ZipReader::Stream::finish() {
  char extra = 0;
  if (read_some(1, &extra) != 0) archive_.fail("an entry is longer than its contents");
}

}  // namespace tensel::io
