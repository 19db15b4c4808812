#include "tensel/io/element_reader.h"
#include "tensel/io/file_errors.h"
#include "tensel/io/formats.h"
#include "tensel/io/npy_header.h"
#include "tensel/io/zip_reader.h"

namespace tensel::io {
namespace {

Tensor read_entry(ZipReader& archive, const std::string& name, const ZipEntry& entry) try {
  TENSEL_CHECK(entry.size >= std::ssize(kNpyMagic), "this is not a .npy array");
  ZipReader::Stream stream(archive, entry);
  const NpyHeader header =
      read_npy_header([&](int64_t count) { return stream.read(count); }, entry.size);
  Tensor tensor = allocate(header.sizes, header.strides, header.dtype);
  stream.read(header.data_bytes, tensor.data_ptr());
  stream.finish();
  normalize_elements(tensor.impl().data(), header.data_bytes, header.dtype, header.big_endian);
  return tensor;
} catch (...) {
  rethrow_at("zip entry " + quote(name));
}

}  // namespace

TensorMap read_npz(ZipReader& archive) {
  TensorMap tensors;
  for (const auto& [name, entry] : archive.entries()) {
    const std::string key = name.substr(0, name.size() - (name.ends_with(".npy") ? 4 : 0));
    TENSEL_CHECK(tensors.emplace(key, read_entry(archive, name, entry)).second, "the array ",
                 quote(key), " appears twice");
  }
  return tensors;
}

}  // namespace tensel::io
