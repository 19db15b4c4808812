#include "tensel/io/safetensors_header.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "tensel/core/dims.h"
#include "tensel/io/file_errors.h"
#include "tensel/io/file_limits.h"

namespace tensel::io {
namespace {

using Json = nlohmann::json;

constexpr const char* kMetadataKey = "__metadata__";
constexpr std::string_view kDtypeNames[] = {"BOOL", "U8",  "I8",   "I16", "I32",
                                            "I64",  "F16", "BF16", "F32", "F64"};
static_assert(std::size(kDtypeNames) == kDtypeCount);

/// Refuses bad syntax, repeated keys and whatever passes the limits, before a tree is built.
class JsonChecker {
 public:
  bool null() { return count(); }
  bool boolean(bool /*value*/) { return count(); }
  bool number_integer(int64_t /*value*/) { return count(); }
  bool number_unsigned(uint64_t /*value*/) { return count(); }
  bool number_float(double /*value*/, const std::string& /*text*/) { return count(); }
  bool string(std::string& /*value*/) { return count(); }
  bool binary(Json::binary_t& /*value*/) { return count(); }
  bool start_object(size_t /*size*/) { return open(); }
  bool end_object() { return close(); }
  bool start_array(size_t /*size*/) { return open(); }
  bool end_array() { return close(); }
  bool key(std::string& name) {
    TENSEL_CHECK(keys_.back().insert(name).second, "the key ", quote(name), " appears twice");
    TENSEL_CHECK(std::ssize(keys_.back()) <= kMaxEntries,
                 "there are more entries than the limit of ", kMaxEntries);
    return true;
  }
  static bool parse_error(size_t /*position*/, const std::string& /*token*/,
                          const Json::exception& error) {
    TENSEL_FAIL("the JSON is truncated or damaged: ", quote(error.what()));
  }

 private:
  bool count() {
    TENSEL_CHECK(++values_ <= kMaxValues, "the JSON has more values than the limit of ",
                 kMaxValues);
    return true;
  }
  bool open() {
    TENSEL_CHECK(std::ssize(keys_) < kMaxNesting, "the JSON is nested deeper than the limit of ",
                 kMaxNesting);
    keys_.emplace_back();
    return count();
  }
  bool close() {
    keys_.pop_back();
    return true;
  }

  int64_t values_ = 0;
  std::vector<std::set<std::string>> keys_;
};

Json parse_object(std::string_view text) {
  JsonChecker checker;
  Json::sax_parse(text, &checker);
  Json json = Json::parse(text);
  TENSEL_CHECK(json.is_object(), "the JSON is not an object");
  return json;
}

const Json& field(const Json& object, const char* key, Json::value_t type) {
  const auto found = object.find(key);
  TENSEL_CHECK(found != object.end(), "'", key, "' is missing");
  TENSEL_CHECK(found->type() == type, "'", key, "' is a JSON ", found->type_name(),
               " but must be a JSON ", Json(type).type_name());
  return *found;
}

std::vector<int64_t> counts_in(const Json& object, const char* key) {
  std::vector<int64_t> counts;
  for (const Json& item : field(object, key, Json::value_t::array)) {
    TENSEL_CHECK(item.is_number_unsigned() && item.get<uint64_t>() <= INT64_MAX, "'", key,
                 "' holds ", quote(item.dump()), ", which is not a size");
    counts.push_back(item.get<int64_t>());
  }
  return counts;
}

ScalarType dtype_named(const std::string& name) {
  const auto* found = std::find(std::begin(kDtypeNames), std::end(kDtypeNames), name);
  if (found == std::end(kDtypeNames)) {
    refuse_stored_dtype(quote(name) + (name == "C64" ? " (complex)" : ""));
  }
  return static_cast<ScalarType>(found - kDtypeNames);
}

SafetensorsEntry parse_entry(const std::string& name, const Json& json) try {
  const ScalarType dtype = dtype_named(field(json, "dtype", Json::value_t::string));
  std::vector<int64_t> sizes = counts_in(json, "shape");
  check_rank(std::ssize(sizes));
  const int64_t nbytes = checked_mul(checked_numel(sizes), element_size(dtype));
  const std::vector<int64_t> offsets = counts_in(json, "data_offsets");
  TENSEL_CHECK(offsets.size() == 2, "'data_offsets' has ", offsets.size(), " values, not 2");
  TENSEL_CHECK(offsets[1] - offsets[0] == nbytes, "shape ", IntList(sizes), " of ", name_of(dtype),
               " takes ", nbytes, " bytes, but 'data_offsets' is ", IntList(offsets));
  return {name, dtype, std::move(sizes), offsets[0], offsets[1]};
} catch (...) {
  rethrow_at("tensor " + quote(name));
}

std::map<std::string, std::string> metadata_in(const Json& header) {
  std::map<std::string, std::string> metadata;
  if (!header.contains(kMetadataKey) || header[kMetadataKey].is_null()) return metadata;
  for (const auto& [key, value] : field(header, kMetadataKey, Json::value_t::object).items()) {
    TENSEL_CHECK(value.is_string(), "the metadata ", quote(key), " is not a string");
    metadata.emplace(key, value);
  }
  return metadata;
}

bool stays_in_folder(const std::string& path) {
  return !path.empty() && !path.starts_with('/') && !("/" + path + "/").contains("/../");
}

}  // namespace

void check_safetensors_header_length(uint64_t length) {
  TENSEL_CHECK(length <= kMaxHeaderBytes, "the safetensors header has ", length,
               " bytes, more than the limit of ", kMaxHeaderBytes);
}

SafetensorsHeader parse_safetensors_header(std::string_view text, int64_t data_bytes) {
  const Json json = parse_object(text);
  SafetensorsHeader header{{}, metadata_in(json)};
  for (const auto& [name, entry] : json.items()) {
    if (name != kMetadataKey) header.entries.push_back(parse_entry(name, entry));
  }
  std::sort(header.entries.begin(), header.entries.end(), [](const auto& a, const auto& b) {
    return std::pair(a.begin, a.end) < std::pair(b.begin, b.end);
  });
  int64_t end = 0;
  for (const SafetensorsEntry& entry : header.entries) {
    TENSEL_CHECK(entry.begin == end, "tensor ", quote(entry.name), " starts at offset ",
                 entry.begin, entry.begin < end ? " and overlaps" : " and leaves a gap after",
                 " the data before it, which ends at ", end);
    end = entry.end;
  }
  check_room("the data", end, data_bytes);
  TENSEL_CHECK(end == data_bytes, "the header accounts for ", end, " bytes of data, but ",
               data_bytes, " follow it");
  return header;
}

std::map<std::string, std::string> parse_safetensors_metadata(std::string_view text) {
  return metadata_in(parse_object(text));
}

std::string format_safetensors_header(const SafetensorsHeader& header) try {
  Json json = Json::object();
  if (!header.metadata.empty()) json[kMetadataKey] = header.metadata;
  for (const SafetensorsEntry& entry : header.entries) {
    TENSEL_CHECK_VALUE(entry.name != kMetadataKey, "safetensors reserves the name ", kMetadataKey);
    Json& item = json[entry.name];
    item["dtype"] = kDtypeNames[index_of(entry.dtype)];
    item["shape"] = entry.sizes;
    item["data_offsets"] = std::vector{entry.begin, entry.end};
  }
  // With the 8 bytes of its length, the header ends on a cache line.
  std::string text = json.dump();
  text.append((64 - (8 + text.size()) % 64) % 64, ' ');
  return text;
} catch (const Json::type_error& error) {
  TENSEL_FAIL_AS(ValueError, "names and metadata must be UTF-8: ", error.what());
}

std::map<std::string, std::vector<std::string>> parse_shard_index(std::string_view text) {
  const Json json = parse_object(text);
  TENSEL_CHECK(json.contains("weight_map"),
               "this JSON has no 'weight_map', so it is not the index ",
               "of a sharded set; it may be a configuration or a server's error message");
  std::map<std::string, std::vector<std::string>> shards;
  for (const auto& [name, shard] : field(json, "weight_map", Json::value_t::object).items()) {
    TENSEL_CHECK(shard.is_string() && stays_in_folder(shard), "the shard of tensor ", quote(name),
                 " is ", quote(shard.dump()), ", which is not a file in the index's folder");
    shards[shard].push_back(name);
  }
  return shards;
}

}  // namespace tensel::io
