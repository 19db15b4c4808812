#pragma once

#include <string>
#include <string_view>

#include "tensel/io/input_file.h"

namespace tensel::io {

/// A file that is written beside its path and takes that path's place, whole, on commit().
class OutputFile {
 public:
  explicit OutputFile(const std::string& path);
  /// Removes what was not committed.
  ~OutputFile();

  void write(std::string_view bytes);
  /// As lseek.
  int64_t seek(int64_t offset, int whence);
  void commit();

 private:
  std::string target_;
  std::string draft_;
  Descriptor descriptor_;
  bool committed_ = false;
};

}  // namespace tensel::io
