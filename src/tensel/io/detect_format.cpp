#include <algorithm>

#include "tensel/io/file_errors.h"
#include "tensel/io/formats.h"
#include "tensel/io/npy_header.h"

namespace tensel::io {
namespace {

using namespace std::string_view_literals;

/// The pickled number that the first torch.save format starts with.
constexpr std::string_view kOldTorchMagic = "\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19";

/// From the first character that is neither a byte order mark nor a space.
std::string_view text_in(std::string_view start) {
  if (start.starts_with("\xef\xbb\xbf")) start.remove_prefix(3);
  return start.substr(std::min(start.find_first_not_of(" \t\r\n"), start.size()));
}

[[noreturn]] void refuse(std::string_view start) {
  const std::string_view text = text_in(start);
  TENSEL_CHECK(!start.empty(), "the file is empty; download or save it again");
  TENSEL_CHECK(!text.starts_with("version https://git-lfs"),
               "this is a Git LFS pointer, not the file that it stands for; run 'git lfs pull'");
  TENSEL_CHECK(!text.starts_with('<'),
               "this is an HTML or XML page, probably a server's error message; check the "
               "address and your access to it, and download the file again");
  TENSEL_CHECK(!start.contains(kOldTorchMagic),
               "this is the old (legacy, non-zip) format of torch.save; load it in PyTorch 1.6 or "
               "later and save it again with the default options");
  TENSEL_CHECK(!start.starts_with('\x80'),
               "this is a plain Python pickle; write the tensors with torch.save or numpy.save");
  TENSEL_CHECK(!start.starts_with("\x1f\x8b"), "this is gzip data; decompress it first");
  TENSEL_CHECK(!start.starts_with("\x89HDF") && !start.starts_with("GGUF"),
               start[0] == 'G' ? "GGUF" : "HDF5", " is not supported; convert it to safetensors");
  TENSEL_FAIL(start.size() < 10 ? "the file is truncated, or is not " : "this is not ",
              "a .npy, .npz, safetensors or torch.save file: it starts with ", quote(start, 40));
}

}  // namespace

Format detect_format(const InputFile& file) {
  const std::string bytes = file.read(0, std::min<int64_t>(file.size(), 1024));
  const std::string_view start = bytes;
  // Safetensors has no signature: it starts with a length, whose low bytes can look like any.
  const bool json_follows = start.size() > 8 && text_in(start.substr(8)).starts_with('{');
  if (json_follows && start.substr(4, 4) == "\0\0\0\0"sv) return Format::Safetensors;
  if (start.starts_with(kNpyMagic)) return Format::Npy;
  if (start.starts_with("PK\3\4") || start.starts_with("PK\5\6")) return Format::Zip;
  if (text_in(start).starts_with('{')) return Format::ShardIndex;
  if (json_follows) return Format::Safetensors;
  refuse(start);
}

Extension extension_of(const FilePath& path) {
  std::string name = path.string();
  for (char& c : name) c = 'A' <= c && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  if (name.ends_with(".npy")) return Extension::Npy;
  if (name.ends_with(".npz")) return Extension::Npz;
  if (name.ends_with(".safetensors")) return Extension::Safetensors;
  return name.ends_with(".pt") || name.ends_with(".pth") ? Extension::Torch : Extension::Other;
}

}  // namespace tensel::io
