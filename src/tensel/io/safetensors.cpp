// A safetensors file: the header's length in 8 bytes, the header in JSON, and then the data.
#include <algorithm>

#include "tensel/io/element_reader.h"
#include "tensel/io/element_stream.h"
#include "tensel/io/file_errors.h"
#include "tensel/io/file_limits.h"
#include "tensel/io/formats.h"
#include "tensel/io/safetensors_header.h"

namespace tensel::io {
namespace {

constexpr int64_t kLengthBytes = sizeof(uint64_t);

void check_header_length(uint64_t length) {
  TENSEL_CHECK(length <= kMaxHeaderBytes, "the safetensors header has ", length,
               " bytes, more than the limit of ", kMaxHeaderBytes);
}

std::string read_header_text(const InputFile& file) {
  uint64_t length = 0;
  file.read(0, kLengthBytes, &length);
  check_header_length(length);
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

Metadata read_safetensors_metadata(const InputFile& file) {
  return parse_safetensors_metadata(read_header_text(file));
}

void write_safetensors(const TensorMap& tensors, const Metadata& metadata, OutputFile& file) {
  // The format allows no padding, so wide elements go first to keep every tensor aligned.
  SafetensorsHeader header{{}, metadata};
  int64_t end = 0;
  for (const int64_t width : {8, 4, 2, 1}) {
    for (const auto& [name, tensor] : tensors) {
      if (tensor.element_size() != width) continue;
      const int64_t begin = std::exchange(end, checked_add(end, tensor.nbytes()));
      header.entries.push_back({name, tensor.dtype(), tensor.sizes().vec(), begin, end});
    }
  }
  const std::string text = format_safetensors_header(header);
  const uint64_t length = text.size();
  check_header_length(length);
  file.write({reinterpret_cast<const char*>(&length), kLengthBytes});
  file.write(text);
  for (const SafetensorsEntry& entry : header.entries) {
    ElementStream(tensors.at(entry.name)).write_to(file);
  }
}

}  // namespace tensel::io
