// Each file format's reader and writer. Their errors do not name the file; the callers' do.
#pragma once

#include <optional>
#include <variant>

#include "tensel/io/files.h"
#include "tensel/io/input_file.h"
#include "tensel/io/output_file.h"

namespace tensel::io {

class ZipReader;

/// One tensor without a name, or tensors by name.
using Contents = std::variant<Tensor, TensorMap>;

enum class Format : uint8_t { Npy, Safetensors, ShardIndex, Zip };

/// Tells by the first bytes. For any other file, throws with what it appears to be.
Format detect_format(const InputFile& file);

Tensor read_npy(const InputFile& file, LoadOptions options);

TensorMap read_safetensors(const InputFile& file, LoadOptions options);
void write_safetensors(const TensorMap& tensors, const Metadata& metadata, OutputFile& file);

TensorMap read_npz(ZipReader& archive);
void write_npz(const TensorMap& tensors, OutputFile& file);

/// The folder, with its slash, in which torch.save put the entries, if it wrote this archive.
std::optional<std::string> torch_folder(const ZipReader& archive);
Contents read_torch(ZipReader& archive, const std::string& folder, LoadOptions options);

/// Refuses undefined tensors, and more than a reader would accept.
void check_savable(const TensorMap& tensors);

/// The format that a path's extension promises. Only writers go by it.
enum class Extension : uint8_t { Npy, Npz, Safetensors, Torch, Other };
Extension extension_of(const FilePath& path);

}  // namespace tensel::io
