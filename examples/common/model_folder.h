// Reading a model's folder, as huggingface.co lays it out.
#pragma once

#include <tensel/tensel.h>

#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>

namespace example {

std::string read_file(const std::filesystem::path& path);
nlohmann::json read_json(const std::filesystem::path& path);

/// The folder's config.json. Throws unless `key` has the value that the caller's model needs.
nlohmann::json read_config(const std::filesystem::path& folder, const std::string& key,
                           const std::string& value);

/// A layer's parameters.
struct Affine {
  tensel::Tensor weight;
  tensel::Tensor bias;
};

/// The tensors in the folder's model.safetensors.
class Weights {
 public:
  Weights(const std::filesystem::path& folder, tensel::Device device);

  bool contains(const std::string& name) const { return tensors_.contains(name); }
  /// Hands a tensor over, as float32 on the device.
  tensel::Tensor take(const std::string& name);
  Affine take_affine(const std::string& layer) {
    return {take(layer + ".weight"), take(layer + ".bias")};
  }

 private:
  std::filesystem::path path_;
  tensel::Device device_;
  tensel::TensorMap tensors_;
};

}  // namespace example
