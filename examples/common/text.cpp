#include "common/text.h"

#include <utf8proc.h>

#include <memory>
#include <sstream>

#include "common/model_folder.h"

namespace example {
namespace {

std::string transform(const std::string& text, utf8proc_option_t options,
                      const std::string& source) {
  utf8proc_uint8_t* result = nullptr;
  const auto length = utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                   std::ssize(text), &result, options);
  const std::unique_ptr<void, void (*)(void*)> owner(result, std::free);
  TENSEL_CHECK(length >= 0 && !text.contains('\0'), source,
               " is not UTF-8 text; save it with that encoding");
  return {reinterpret_cast<const char*>(result), static_cast<size_t>(length)};
}

}  // namespace

std::string decompose(const std::string& text) {
  return transform(text, UTF8PROC_DECOMPOSE, "the text");
}

std::vector<std::string> read_lines(const std::filesystem::path& path) {
  std::string text = transform(read_file(path), UTF8PROC_NLF2LF, path);
  if (text.starts_with("\uFEFF")) text.erase(0, 3);
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

}  // namespace example
