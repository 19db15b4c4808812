#include "tensel/io/file_errors.h"
#include "tensel/io/file_limits.h"
#include "tensel/io/formats.h"
#include "tensel/io/safetensors_header.h"
#include "tensel/io/zip_reader.h"

namespace tensel {
namespace io {
namespace {

Contents read_one_file(const InputFile& file, Format format, LoadOptions options) {
  if (format == Format::Npy) return read_npy(file, options);
  if (format == Format::Safetensors) return read_safetensors(file, options);
  TENSEL_CHECK(format == Format::Zip, "this is JSON, not a file of tensors");
  ZipReader archive(file);
  if (const auto folder = torch_folder(archive)) return read_torch(archive, *folder, options);
  return read_npz(archive);
}

TensorMap by_name(Contents contents) {
  TENSEL_CHECK(std::holds_alternative<TensorMap>(contents),
               "the file holds one tensor without a name; read it with load");
  return std::get<TensorMap>(std::move(contents));
}

TensorMap read_shard(const std::string& path, const std::vector<std::string>& names,
                     LoadOptions options) try {
  const InputFile file(path);
  TensorMap present = by_name(read_one_file(file, detect_format(file), options));
  TensorMap listed;
  for (const std::string& name : names) {
    TENSEL_CHECK(listed.insert(present.extract(name)).inserted, "it lacks the tensor ", quote(name),
                 ", which the index puts there");
  }
  TENSEL_CHECK(present.empty(), "it holds the tensor ", quote(present.begin()->first),
               ", which the index does not put there");
  return listed;
} catch (...) {
  rethrow_at("shard " + quote(path, path.size()));
}

TensorMap read_shards(const InputFile& index, LoadOptions options) {
  TENSEL_CHECK(index.size() <= kMaxHeaderBytes, "the index has ", index.size(),
               " bytes, more than the limit of ", kMaxHeaderBytes);
  const std::string folder = index.path().substr(0, index.path().rfind('/') + 1);
  TensorMap tensors;
  for (const auto& [shard, names] : parse_shard_index(index.read(0, index.size()))) {
    tensors.merge(read_shard(folder + shard, names, options));
  }
  return tensors;
}

Contents read_contents(const FilePath& path, LoadOptions options) {
  const InputFile file(path.string());
  const Format format = detect_format(file);
  if (format == Format::ShardIndex) return read_shards(file, options);
  return read_one_file(file, format, options);
}

}  // namespace
}  // namespace io

Tensor load(const FilePath& path, LoadOptions options) try {
  io::Contents contents = io::read_contents(path, options);
  TENSEL_CHECK(std::holds_alternative<Tensor>(contents),
               "the file holds tensors by name; read it with load_tensors");
  return std::get<Tensor>(std::move(contents));
} catch (...) {
  io::rethrow_for_file("load", path.string());
}

TensorMap load_tensors(const FilePath& path, LoadOptions options) try {
  return io::by_name(io::read_contents(path, options));
} catch (...) {
  io::rethrow_for_file("load_tensors", path.string());
}

}  // namespace tensel
