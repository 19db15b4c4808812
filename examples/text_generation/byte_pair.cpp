#include "byte_pair.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <memory>
#include <sstream>

#include "common/model_folder.h"

namespace example {
namespace {

/// How GPT-2 cuts text into words, which merges never cross.
constexpr std::string_view kWord =
    R"('(?:[sdmt]|ll|ve|re)| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+)";

std::vector<std::string_view> words_in(std::string_view text) {
  int error = 0;
  size_t error_offset = 0;
  const std::unique_ptr<pcre2_code, void (*)(pcre2_code*)> pattern(
      pcre2_compile(reinterpret_cast<PCRE2_SPTR>(kWord.data()), kWord.size(), PCRE2_UTF | PCRE2_UCP,
                    &error, &error_offset, nullptr),
      pcre2_code_free);
  const std::unique_ptr<pcre2_match_data, void (*)(pcre2_match_data*)> match(
      pcre2_match_data_create(1, nullptr), pcre2_match_data_free);
  std::vector<std::string_view> words;
  for (size_t start = 0; start < text.size(); start += words.back().size()) {
    TENSEL_CHECK(pcre2_match(pattern.get(), reinterpret_cast<PCRE2_SPTR>(text.data()), text.size(),
                             start, start > 0 ? PCRE2_NO_UTF_CHECK : 0, match.get(), nullptr) > 0,
                 "the text is not UTF-8");
    words.push_back(text.substr(start, pcre2_get_ovector_pointer(match.get())[1] - start));
  }
  return words;
}

/// The vocabulary spells a byte as the Latin-1 character with that code, if that one is visible.
/// The other bytes (0 to 32, 127 to 160, and 173) are U+0100 onwards.
std::string bytes_spelled_by(std::string_view piece) {
  std::string bytes;
  for (size_t i = 0; i < piece.size(); ++i) {
    int code = static_cast<unsigned char>(piece[i]);
    if (code >= 0x80) code = (code & 0x1f) << 6 | (piece.at(++i) & 0x3f);
    if (const int hidden = code - 256; hidden >= 0) {
      code = hidden <= 32 ? hidden : hidden < 67 ? hidden - 33 + 127 : 173;
    }
    bytes += static_cast<char>(code);
  }
  return bytes;
}

int64_t pair_of(int64_t first, int64_t second) { return first << 32 | second; }

}  // namespace

BytePairEncoding::BytePairEncoding(const std::filesystem::path& folder) {
  const nlohmann::json vocabulary = read_json(folder / "vocab.json");
  pieces_.resize(vocabulary.size());
  for (const auto& [piece, id] : vocabulary.items()) {
    pieces_.at(id) = bytes_spelled_by(piece);
    ids_[pieces_[id]] = id;
  }
  std::istringstream merges(read_file(folder / "merges.txt"));
  std::string first;
  std::string second;
  std::getline(merges, first);  // The version.
  for (int64_t rank = 0; merges >> first >> second; ++rank) {
    merge_ranks_[pair_of(ids_.at(bytes_spelled_by(first)), ids_.at(bytes_spelled_by(second)))] =
        rank;
  }
}

std::vector<int64_t> BytePairEncoding::encode(std::string_view text) const {
  std::vector<int64_t> tokens;
  while (true) {
    const size_t end = text.find(kEndOfText);
    for (const std::string_view word : words_in(text.substr(0, end))) append_word(word, tokens);
    if (end == std::string_view::npos) return tokens;
    tokens.push_back(end_of_text());
    text.remove_prefix(end + kEndOfText.size());
  }
}

/// Starts from single bytes, and merges the neighbours of the lowest rank until none is left.
void BytePairEncoding::append_word(std::string_view word, std::vector<int64_t>& tokens) const {
  const int64_t start = std::ssize(tokens);
  for (const char byte : word) tokens.push_back(ids_.at({byte}));
  while (true) {
    int64_t best = -1;
    int64_t best_rank = INT64_MAX;
    for (int64_t i = start; i + 1 < std::ssize(tokens); ++i) {
      const auto merge = merge_ranks_.find(pair_of(tokens[i], tokens[i + 1]));
      if (merge == merge_ranks_.end() || merge->second >= best_rank) continue;
      best = i;
      best_rank = merge->second;
    }
    if (best < 0) return;
    tokens[best] = ids_.at(pieces_[tokens[best]] + pieces_[tokens[best + 1]]);
    tokens.erase(tokens.begin() + best + 1);
  }
}

}  // namespace example
