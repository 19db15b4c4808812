#include "word_piece.h"

#include <tensel/tensel.h>
#include <utf8proc.h>

#include <algorithm>
#include <cctype>
#include <utility>

#include "common/text.h"

namespace example {
namespace {

/// In characters. Longer words are unknown.
constexpr int64_t kLongestWord = 100;

bool is_ideograph(int32_t c) {
  constexpr std::pair<int32_t, int32_t> kBlocks[] = {
      {0x3400, 0x4dbf},   {0x4e00, 0x9fff},   {0xf900, 0xfaff},  {0x20000, 0x2a6df},
      {0x2a700, 0x2b81f}, {0x2b920, 0x2ceaf}, {0x2f800, 0x2fa1f}};
  return std::ranges::any_of(kBlocks,
                             [c](auto block) { return block.first <= c && c <= block.second; });
}

enum class Role : uint8_t { Dropped, Space, OwnWord, Letter };

Role role_of(int32_t c) {
  if (c == '\t' || c == '\n' || c == '\r') return Role::Space;
  if (c == 0xfffd) return Role::Dropped;
  if ((c < 128 && std::ispunct(c) != 0) || is_ideograph(c)) return Role::OwnWord;
  const std::string_view category = utf8proc_category_string(c);
  if (category[0] == 'Z') return Role::Space;
  if (category[0] == 'P') return Role::OwnWord;
  const bool dropped = category == "Mn" || (category[0] == 'C' && category != "Cn");
  return dropped ? Role::Dropped : Role::Letter;
}

/// In lower case and without accents. Some may be empty.
std::vector<std::string> words_in(const std::string& text) {
  const std::string decomposed = decompose(text);
  const auto* bytes = reinterpret_cast<const utf8proc_uint8_t*>(decomposed.data());
  std::vector<std::string> words(1);
  for (size_t at = 0; at < decomposed.size();) {
    int32_t c = 0;
    at += utf8proc_iterate(bytes + at, -1, &c);
    const Role role = role_of(c);
    if (role == Role::Space || role == Role::OwnWord) words.emplace_back();
    if (role == Role::Space || role == Role::Dropped) continue;
    utf8proc_uint8_t lower[4];
    words.back().append(lower, lower + utf8proc_encode_char(utf8proc_tolower(c), lower));
    if (role == Role::OwnWord) words.emplace_back();
  }
  return words;
}

}  // namespace

WordPiece::WordPiece(const std::filesystem::path& vocabulary) {
  int64_t id = 0;
  for (std::string& piece : read_lines(vocabulary)) ids_[std::move(piece)] = id++;
  for (const char* special : {"[CLS]", "[SEP]", "[UNK]"}) {
    TENSEL_CHECK(ids_.contains(special), vocabulary.string(), " lacks ", special);
  }
}

std::vector<int64_t> WordPiece::encode(const std::string& text, size_t limit) const {
  std::vector<int64_t> tokens = {ids_.at("[CLS]")};
  for (const std::string& word : words_in(text)) append_pieces(word, tokens);
  tokens.resize(std::min(tokens.size(), limit - 1));
  tokens.push_back(ids_.at("[SEP]"));
  return tokens;
}

/// Takes the longest known piece again and again. If none fits, the whole word is unknown.
void WordPiece::append_pieces(const std::string& word, std::vector<int64_t>& tokens) const {
  const size_t before = tokens.size();
  const auto characters = std::ranges::count_if(word, [](char c) { return (c & 0xc0) != 0x80; });
  size_t start = 0;
  for (size_t end = word.size(); characters <= kLongestWord && start < end;) {
    const auto piece = ids_.find((start > 0 ? "##" : "") + word.substr(start, end - start));
    if (piece == ids_.end()) {
      --end;
    } else {
      tokens.push_back(piece->second);
      start = std::exchange(end, word.size());
    }
  }
  if (start == word.size()) return;
  tokens.resize(before);
  tokens.push_back(ids_.at("[UNK]"));
}

}  // namespace example
