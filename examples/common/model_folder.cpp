#include "common/model_folder.h"

#include <cerrno>
#include <cstring>
#include <fstream>
#include <sstream>

namespace example {

std::string read_file(const std::filesystem::path& path) {
  TENSEL_CHECK(!std::filesystem::is_directory(path), path.string(), " is a folder, not a file");
  const std::ifstream file(path, std::ios::binary);
  TENSEL_CHECK(file.is_open(), "cannot read ", path.string(), ": ", std::strerror(errno));
  std::ostringstream contents;
  contents << file.rdbuf();
  return std::move(contents).str();
}

nlohmann::json read_json(const std::filesystem::path& path) try {
  return nlohmann::json::parse(read_file(path));
} catch (const nlohmann::json::exception& error) {
  TENSEL_FAIL(path.string(), " is not JSON: ", error.what());
}

nlohmann::json read_config(const std::filesystem::path& folder, const std::string& key,
                           const std::string& value) {
  nlohmann::json config = read_json(folder / "config.json");
  TENSEL_CHECK(config[key] == value, "this example runs models whose ", key, " is \"", value,
               "\", but in ", folder.string(), " it is ", config[key].dump());
  return config;
}

Weights::Weights(const std::filesystem::path& folder, tensel::Device device)
    : path_(folder / "model.safetensors"),
      device_(device),
      tensors_(tensel::load_safetensors(path_)) {}

tensel::Tensor Weights::take(const std::string& name) {
  const auto entry = tensors_.extract(name);
  TENSEL_CHECK(!entry.empty(), path_.string(), " has no tensor named ", name);
  return entry.mapped().to(device_, tensel::kFloat);
}

}  // namespace example
