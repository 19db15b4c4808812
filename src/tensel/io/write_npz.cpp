#include <algorithm>
#include <cstdio>
#include <deque>
#include <memory>

#include "tensel/io/element_stream.h"
#include "tensel/io/file_errors.h"
#include "tensel/io/formats.h"
#include "tensel/io/npy_header.h"
#include "tensel/io/zip_callbacks.h"

namespace tensel::io {
namespace {

using namespace std::string_view_literals;

/// libzip writes nothing for an archive without entries, but NumPy needs its last record.
constexpr std::string_view kEmptyArchive = "PK\5\6\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"sv;
/// A date that zip can hold in any time zone. Fixing it makes saving repeatable.
constexpr time_t kEntryTime = 347'155'200;

/// Feeds libzip one tensor as a .npy file.
struct EntrySource {
  EntrySource(const Tensor& tensor, ZipErrors& errors)
      : errors(errors),
        header(format_npy_header(tensor.dtype(), tensor.sizes())),
        size(header.size() + tensor.nbytes()),
        elements(tensor),
        piece(header) {}

  zip_int64_t serve(zip_source_cmd_t command, void* data, zip_uint64_t length) {
    switch (command) {
      case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_READABLE;
      case ZIP_SOURCE_READ: {
        if (piece.empty()) piece = elements.next();
        const size_t count = piece.copy(static_cast<char*>(data), length);
        piece.remove_prefix(count);
        return static_cast<zip_int64_t>(count);
      }
      case ZIP_SOURCE_STAT: {
        auto& status = *static_cast<zip_stat_t*>(data);
        status.size = size;
        status.mtime = kEntryTime;
        status.valid |= ZIP_STAT_SIZE | ZIP_STAT_MTIME;
        return sizeof(status);
      }
      default: return 0;
    }
  }

  ZipErrors& errors;
  std::string header;
  uint64_t size;
  ElementStream elements;
  std::string_view piece;
};

/// Takes the archive from libzip, which writes in pieces too small to pass on one by one.
struct ArchiveSink {
  static constexpr size_t kBufferBytes = 256 << 10;

  zip_int64_t serve(zip_source_cmd_t command, void* data, zip_uint64_t length) {
    if (command != ZIP_SOURCE_WRITE || buffer.size() >= kBufferBytes) {
      file.write(buffer);
      buffer.clear();
    }
    switch (command) {
      case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_WRITABLE;
      case ZIP_SOURCE_TELL_WRITE: return file.seek(0, SEEK_CUR);
      case ZIP_SOURCE_WRITE:
        buffer.append(static_cast<const char*>(data), length);
        return static_cast<zip_int64_t>(length);
      case ZIP_SOURCE_SEEK_WRITE: {
        const auto& target = *static_cast<const zip_source_args_seek_t*>(data);
        file.seek(target.offset, target.whence);
        return 0;
      }
      default: return 0;
    }
  }

  ZipErrors& errors;
  OutputFile& file;
  std::string buffer;
};

template <class Source>
zip_int64_t callback(void* context, void* data, zip_uint64_t length, zip_source_cmd_t command) {
  auto& source = *static_cast<Source*>(context);
  return source.errors.answer(command, data, length,
                              [&] { return source.serve(command, data, length); });
}

void add_entry(zip_t* archive, const std::string& name, EntrySource& entry) {
  const std::string entry_name = name + ".npy";
  TENSEL_CHECK_VALUE(!name.contains('\0') && entry_name.size() <= UINT16_MAX,
                     "a name in a .npz file has no null character and at most 65531 bytes");
  zip_source_t* source = zip_source_function(archive, callback<EntrySource>, &entry);
  const int64_t index =
      source != nullptr ? zip_file_add(archive, entry_name.c_str(), source, ZIP_FL_ENC_UTF_8) : -1;
  if (index < 0) zip_source_free(source);
  TENSEL_CHECK(index >= 0 && zip_set_file_compression(archive, index, ZIP_CM_STORE, 0) == 0,
               "cannot add it to the archive, whose names must be UTF-8: ", zip_strerror(archive));
}

}  // namespace

void write_npz(const TensorMap& tensors, OutputFile& file) {
  if (tensors.empty()) return file.write(kEmptyArchive);
  ZipErrors errors;
  ArchiveSink sink{errors, file, {}};
  std::deque<EntrySource> sources;
  std::unique_ptr<zip_t, void (*)(zip_t*)> archive(
      open_zip(callback<ArchiveSink>, &sink, ZIP_CREATE | ZIP_TRUNCATE, errors,
               "cannot start a zip archive"),
      zip_discard);
  for (const auto& [name, tensor] : tensors) {
    try {
      add_entry(archive.get(), name, sources.emplace_back(tensor, errors));
    } catch (...) {
      rethrow_at("tensor " + quote(name));
    }
  }
  const bool closed = zip_close(archive.get()) == 0;
  if (closed) [[maybe_unused]]
    const zip_t* freed = archive.release();
  errors.rethrow();
  TENSEL_CHECK(closed, "cannot write the zip archive: ", zip_strerror(archive.get()));
}

}  // namespace tensel::io
