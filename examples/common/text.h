// UTF-8 text. Anything else is refused.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace example {

/// A file's lines, whichever line endings it has.
std::vector<std::string> read_lines(const std::filesystem::path& path);
/// Unicode's normal form D, in which accents are characters of their own.
std::string decompose(const std::string& text);

}  // namespace example
