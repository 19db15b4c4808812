// A safetensors file: the header's length in 8 bytes, the header in JSON, and then the data.
#include "tensel/io/element_reader.h"
#include "tensel/io/file_errors.h"
#include "tensel/io/formats.h"
#include "tensel/io/safetensors_header.h"

namespace tensel {
namespace io {
namespace {

constexpr int64_t kLengthBytes = sizeof(uint64_t);

std::string read_header_text(const InputFile& file) {
  uint64_t length = 0;
  file.read(0, kLengthBytes, &length);
  check_safetensors_header_length(length);
  check_room("the safetensors header", length, file.size() - kLengthBytes);
  return file.read(kLengthBytes, static_cast<int64_t>(length));
}

}  // namespace

TensorMap read_safetensors(const InputFile& file, LoadOptions options) {
  const std::string text = read_header_text(file);
  const int64_t data_offset = kLengthBytes + std::ssize(text);
  const SafetensorsHeader header = parse_safetensors_header(text, file.size() - data_offset);
  ElementReader reader(file, options);
  TensorMap tensors;
  for (const SafetensorsEntry& entry : header.entries) {
    const Storage storage =
        reader.request(data_offset + entry.begin, entry.end - entry.begin, entry.dtype);
    tensors.emplace(entry.name, view_of(storage.impl(), entry.dtype, 0, entry.sizes, {}));
  }
  reader.finish();
  return tensors;
}

}  // namespace io

TensorMap load_safetensors(const FilePath& path, LoadOptions options) try {
  const io::InputFile file(path.string());
  TENSEL_CHECK(io::detect_format(file) == io::Format::Safetensors,
               "this is not a safetensors file; read it with load or load_tensors");
  return io::read_safetensors(file, options);
} catch (...) {
  io::rethrow_for_file("load_safetensors", path.string());
}

Metadata load_metadata(const FilePath& path) try {
  const io::InputFile file(path.string());
  TENSEL_CHECK(io::detect_format(file) == io::Format::Safetensors,
               "only a safetensors file has metadata");
  return io::parse_safetensors_metadata(io::read_header_text(file));
} catch (...) {
  io::rethrow_for_file("load_metadata", path.string());
}

}  // namespace tensel
