#include "tensel/io/element_stream.h"
#include "tensel/io/formats.h"
#include "tensel/io/safetensors_header.h"

namespace tensel::io {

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
  check_safetensors_header_length(length);
  file.write({reinterpret_cast<const char*>(&length), sizeof(length)});
  file.write(text);
  for (const SafetensorsEntry& entry : header.entries) {
    ElementStream(tensors.at(entry.name)).write_to(file);
  }
}

}  // namespace tensel::io
