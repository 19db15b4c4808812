#include "tensel/io/file_errors.h"
#include "tensel/io/formats.h"

namespace tensel {

void save_tensors(const TensorMap& tensors, const FilePath& path, const Metadata& metadata) try {
  using io::Extension;
  const Extension extension = io::extension_of(path);
  TENSEL_CHECK_VALUE(extension != Extension::Npy && extension != Extension::Torch,
                     "save_tensors cannot write the format of this extension; end the path with ",
                     ".safetensors or .npz, or write one tensor to .npy with save");
  TENSEL_CHECK_VALUE(extension != Extension::Npz || metadata.empty(),
                     "a .npz file cannot hold metadata; a .safetensors file can");
  io::check_savable(tensors);
  io::OutputFile file(path.string());
  if (extension == Extension::Npz) {
    io::write_npz(tensors, file);
  } else {
    io::write_safetensors(tensors, metadata, file);
  }
  file.commit();
} catch (...) {
  io::rethrow_for_file("save_tensors", path.string());
}

}  // namespace tensel
