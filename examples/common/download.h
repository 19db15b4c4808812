#pragma once

#include <filesystem>
#include <string>

namespace example {

/// Shows progress on standard error. The file appears only once it is complete.
void download(const std::string& url, const std::filesystem::path& path);

}  // namespace example
