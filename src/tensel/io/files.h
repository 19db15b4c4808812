// Tensors in files: NumPy's .npy and .npz, safetensors, and what torch.save writes.
// Reading goes by content. Saving is atomic: a failure leaves any old file whole.
#pragma once

#include <concepts>
#include <map>
#include <string>
#include <string_view>

#include "tensel/ops/tensor.h"

namespace tensel {

/// A path argument: any string, or a std::filesystem::path.
class FilePath {
 public:
  FilePath(const char* text) : text_(text != nullptr ? text : "") {}
  FilePath(const char8_t* text) : FilePath(reinterpret_cast<const char*>(text)) {}
  FilePath(std::string_view text) : text_(text) {}
  FilePath(std::string text) : text_(std::move(text)) {}
  template <class Path>
    requires std::same_as<typename Path::string_type, std::string>
  FilePath(const Path& path) : text_(path.native()) {}

  const std::string& string() const { return text_; }

 private:
  std::string text_;
};

/// The operating system refused to open, read or write a file.
class FileError : public Error {
 public:
  FileError(std::string message, int code) : Error(std::move(message)), code_(code) {}
  /// The value of errno, such as ENOENT.
  int code() const { return code_; }

 private:
  int code_;
};

using TensorMap = std::map<std::string, Tensor>;
using Metadata = std::map<std::string, std::string>;

struct LoadOptions {
  /// Maps the file privately instead of reading it, where the format allows. No other program may
  /// then truncate or rewrite it in place while the tensors live.
  bool mmap = false;
};

/// Reads one tensor from a .npy or torch.save file.
Tensor load(const FilePath& path, LoadOptions options = {});
/// Reads tensors by name from a safetensors, .npz or torch.save file, or a sharded set's index.
TensorMap load_tensors(const FilePath& path, LoadOptions options = {});
/// Reads the metadata of a safetensors file.
Metadata load_metadata(const FilePath& path);

/// Writes a .npy file.
void save(const Tensor& tensor, const FilePath& path);
/// Writes a .npz file if the path ends so, and otherwise safetensors, which can hold metadata.
void save_tensors(const TensorMap& tensors, const FilePath& path, const Metadata& metadata = {});

// For one safetensors file only. A program that needs no other format then does not load libzip.
TensorMap load_safetensors(const FilePath& path, LoadOptions options = {});
void save_safetensors(const TensorMap& tensors, const FilePath& path,
                      const Metadata& metadata = {});

}  // namespace tensel
