#include "common/hub.h"

#include <tensel/tensel.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>

#include "common/download.h"

namespace example {
namespace {

namespace fs = std::filesystem;

std::string environment(const char* name, const std::string& fallback) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : fallback;
}

bool is_hub_name(const std::string& name) {
  const auto allowed = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.' || c == '/';
  };
  return std::ranges::all_of(name, allowed) && std::ranges::count(name, '/') == 1 &&
         std::isalnum(name.front()) != 0 && std::isalnum(name.back()) != 0;
}

}  // namespace

fs::path find_model(const std::string& model, const std::vector<std::string>& files) {
  if (fs::is_directory(model)) return model;
  TENSEL_CHECK(is_hub_name(model), "the model '", model,
               "' is neither a folder nor a name of the form owner/model");
  const fs::path cache = environment("XDG_CACHE_HOME", environment("HOME", ".") + "/.cache");
  fs::path folder = cache / "tensel" / model;
  for (const std::string& file : files) {
    if (fs::exists(folder / file)) continue;
#ifdef EXAMPLE_DOWNLOADS
    const std::string endpoint = environment("HF_ENDPOINT", "https://huggingface.co");
    download(tensel::str(endpoint, "/", model, "/resolve/main/", file), folder / file);
#else
    TENSEL_FAIL("this build cannot download ", model, "; give --model a folder with its ", file);
#endif
  }
  return folder;
}

}  // namespace example
