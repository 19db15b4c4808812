// BERT's uncased tokenizer.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <unordered_map>
#include <vector>

namespace example {

class WordPiece {
 public:
  explicit WordPiece(const std::filesystem::path& vocabulary);

  /// The tokens of UTF-8 text, between [CLS] and [SEP], cut to `limit` in all.
  std::vector<int64_t> encode(const std::string& text, size_t limit) const;

 private:
  void append_pieces(const std::string& word, std::vector<int64_t>& tokens) const;

  std::unordered_map<std::string, int64_t> ids_;
};

}  // namespace example
