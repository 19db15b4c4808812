// A torch.save file: a zip archive with one folder, which holds data.pkl and data/<storage key>.
// Like PyTorch, this reads stored entries without their checksums, which torch.save may leave out.
#include "tensel/io/element_reader.h"
#include "tensel/io/file_errors.h"
#include "tensel/io/file_limits.h"
#include "tensel/io/formats.h"
#include "tensel/io/torch_pickle.h"
#include "tensel/io/zip_reader.h"

namespace tensel::io {
namespace {

const ZipEntry& entry_named(const ZipReader& archive, const std::string& name) {
  const auto found = archive.entries().find(name);
  TENSEL_CHECK(found != archive.entries().end(), "the zip entry ", quote(name), " is missing");
  return found->second;
}

void read_whole(ZipReader& archive, const ZipEntry& entry, void* destination) {
  if (!entry.compressed)
    return archive.file().read(archive.offset_of(entry), entry.size, destination);
  ZipReader::Stream stream(archive, entry);
  stream.read(entry.size, destination);
  stream.finish();
}

std::string read_record(ZipReader& archive, const std::string& name) {
  const ZipEntry& entry = entry_named(archive, name);
  TENSEL_CHECK(entry.size <= kMaxHeaderBytes, quote(name), " has ", entry.size,
               " bytes, more than the limit of ", kMaxHeaderBytes);
  std::string bytes(entry.size, '\0');
  read_whole(archive, entry, bytes.data());
  return bytes;
}

bool is_big_endian(ZipReader& archive, const std::string& folder) {
  if (!archive.entries().contains(folder + "byteorder")) return false;
  const std::string order = read_record(archive, folder + "byteorder");
  TENSEL_CHECK(order == "little" || order == "big", "the byte order ", quote(order), " is unknown");
  return order == "big";
}

}  // namespace

std::optional<std::string> torch_folder(const ZipReader& archive) {
  for (const auto& [name, entry] : archive.entries()) {
    std::string folder = name.substr(0, name.find('/') + 1);
    const std::string_view rest = std::string_view(name).substr(folder.size());
    // In the order of the names, both come before any data.pkl.
    TENSEL_CHECK(rest != "constants.pkl" && rest != "archive_format", "this is a ",
                 rest == "constants.pkl" ? "TorchScript" : "torch.export",
                 " archive, which holds code; load it in PyTorch and save its weights with ",
                 "torch.save(model.state_dict(), path)");
    if (rest == "data.pkl") return folder;
  }
  return std::nullopt;
}

Contents read_torch(ZipReader& archive, const std::string& folder, LoadOptions options) {
  const Checkpoint checkpoint = parse_torch_pickle(read_record(archive, folder + "data.pkl"));
  const bool big_endian = is_big_endian(archive, folder);
  ElementReader reader(archive.file(), options);
  std::map<std::string, Storage> storages;
  const std::string data_folder = folder + "data/";
  for (const auto& [key, pickled] : checkpoint.storages) {
    const std::string name = data_folder + key;
    const ZipEntry& entry = entry_named(archive, name);
    TENSEL_CHECK(entry.size == pickled.nbytes, "storage ", quote(key), " should have ",
                 pickled.nbytes, " bytes, but its zip entry has ", entry.size);
    if (entry.compressed) {
      const Storage storage(entry.size / element_size(pickled.dtype), pickled.dtype);
      read_whole(archive, entry, storage.data());
      normalize_elements(storage.impl().data(), entry.size, pickled.dtype, big_endian);
      storages.emplace(key, storage);
    } else {
      storages.emplace(
          key, reader.request(archive.offset_of(entry), entry.size, pickled.dtype, big_endian));
    }
  }
  reader.finish();

  TensorMap tensors;
  for (const auto& [name, view] : checkpoint.tensors) {
    tensors.emplace(name, view_of(storages.at(view.storage_key).impl(), view.dtype, view.offset,
                                  view.sizes, view.strides));
  }
  if (checkpoint.is_bare_tensor) return tensors.at("");
  return tensors;
}

}  // namespace tensel::io
