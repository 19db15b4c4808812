// The JSON of safetensors: a file's header, and the index of a sharded set.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "tensel/core/dtype.h"

namespace tensel::io {

struct SafetensorsEntry {
  std::string name;
  ScalarType dtype;
  std::vector<int64_t> sizes;
  /// Bytes from the end of the header.
  int64_t begin;
  int64_t end;
};

struct SafetensorsHeader {
  /// In the order of their data.
  std::vector<SafetensorsEntry> entries;
  std::map<std::string, std::string> metadata;
};

void check_safetensors_header_length(uint64_t length);
/// Throws unless the entries cover the `data_bytes` after the header exactly once.
SafetensorsHeader parse_safetensors_header(std::string_view text, int64_t data_bytes);
/// Only the metadata, which can be read whatever the dtypes are.
std::map<std::string, std::string> parse_safetensors_metadata(std::string_view text);
/// Padded so that the data is aligned.
std::string format_safetensors_header(const SafetensorsHeader& header);

/// The names of the tensors in each shard. A shard's path is relative and stays in its folder.
std::map<std::string, std::vector<std::string>> parse_shard_index(std::string_view text);

}  // namespace tensel::io
