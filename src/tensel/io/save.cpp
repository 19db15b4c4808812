// The writers that need no libzip, apart from save_tensors so that their users do not load it.
#include "tensel/io/element_stream.h"
#include "tensel/io/file_errors.h"
#include "tensel/io/file_limits.h"
#include "tensel/io/formats.h"
#include "tensel/io/npy_header.h"

namespace tensel {

void io::check_savable(const TensorMap& tensors) {
  TENSEL_CHECK_VALUE(std::ssize(tensors) < kMaxEntries, "a file holds fewer than ", kMaxEntries,
                     " tensors, not ", tensors.size());
  for (const auto& [name, tensor] : tensors) {
    TENSEL_CHECK(tensor.defined(), "tensor ", quote(name), " is undefined");
  }
}

void save(const Tensor& tensor, const FilePath& path) try {
  const io::Extension extension = io::extension_of(path);
  TENSEL_CHECK_VALUE(extension == io::Extension::Npy || extension == io::Extension::Other,
                     "save writes the .npy format, which this extension would hide; end the path ",
                     "with .npy, or write .safetensors or .npz with save_tensors");
  TENSEL_CHECK(tensor.defined(), "the tensor is undefined");
  io::OutputFile file(path.string());
  file.write(io::format_npy_header(tensor.dtype(), tensor.sizes()));
  io::ElementStream(tensor).write_to(file);
  file.commit();
} catch (...) {
  io::rethrow_for_file("save", path.string());
}

void save_safetensors(const TensorMap& tensors, const FilePath& path,
                      const Metadata& metadata) try {
  io::check_savable(tensors);
  io::OutputFile file(path.string());
  io::write_safetensors(tensors, metadata, file);
  file.commit();
} catch (...) {
  io::rethrow_for_file("save_safetensors", path.string());
}

}  // namespace tensel
