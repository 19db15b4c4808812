// GPT-2's tokenizer: byte-pair encoding of UTF-8 bytes.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace example {

class BytePairEncoding {
 public:
  explicit BytePairEncoding(const std::filesystem::path& folder);

  std::vector<int64_t> encode(std::string_view text) const;
  /// A token's bytes, which may be only part of a character.
  const std::string& decode(int64_t token) const { return pieces_.at(token); }
  int64_t end_of_text() const { return ids_.at(std::string(kEndOfText)); }

 private:
  static constexpr std::string_view kEndOfText = "<|endoftext|>";

  void append_word(std::string_view word, std::vector<int64_t>& tokens) const;

  std::vector<std::string> pieces_;
  std::unordered_map<std::string, int64_t> ids_;
  /// For two tokens, the first in the high half: how early they merge.
  std::unordered_map<int64_t, int64_t> merge_ranks_;
};

}  // namespace example
