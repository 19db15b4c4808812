#pragma once

#include <map>
#include <memory>
#include <string>

#include "tensel/io/input_file.h"
#include "tensel/io/zip_callbacks.h"

namespace tensel::io {

struct ZipEntry {
  uint64_t index;
  /// Once decompressed.
  int64_t size;
  bool compressed;
};

/// A zip archive whose entries' sizes have been checked against the file.
class ZipReader {
 public:
  /// An entry's bytes, in order.
  class Stream {
   public:
    Stream(ZipReader& archive, const ZipEntry& entry);

    void read(int64_t count, void* destination);
    std::string read(int64_t count);
    /// Throws unless all has been read and its checksum is right.
    void finish();

   private:
    int64_t read_some(int64_t count, void* destination);

    ZipReader& archive_;
    std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> handle_;
  };

  explicit ZipReader(const InputFile& file);

  const InputFile& file() const { return file_; }
  /// By name, without folders' own entries.
  const std::map<std::string, ZipEntry>& entries() const { return entries_; }
  /// Where in the file an entry that is not compressed starts.
  int64_t offset_of(const ZipEntry& entry);

 private:
  zip_int64_t serve(zip_source_cmd_t command, void* data, zip_uint64_t length);
  void list_entries();
  [[noreturn]] void fail(const char* reason) const;

  const InputFile& file_;
  int64_t position_ = 0;
  ZipErrors errors_;
  std::unique_ptr<zip_t, void (*)(zip_t*)> archive_;
  std::map<std::string, ZipEntry> entries_;
};

}  // namespace tensel::io
