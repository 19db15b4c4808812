#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace example {

/// `model` itself if it is a folder. Otherwise it is a name on huggingface.co (or HF_ENDPOINT),
/// whose `files` are downloaded once into a folder under ~/.cache/tensel (or XDG_CACHE_HOME).
std::filesystem::path find_model(const std::string& model, const std::vector<std::string>& files);

}  // namespace example
