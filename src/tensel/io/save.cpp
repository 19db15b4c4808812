// Apart from save_tensors, so that a program that writes only .npy files does not load libzip.
#include "tensel/io/file_errors.h"
#include "tensel/io/formats.h"

namespace tensel {

void save(const Tensor& tensor, const FilePath& path) try {
  const io::Extension extension = io::extension_of(path);
  TENSEL_CHECK_VALUE(extension == io::Extension::Npy || extension == io::Extension::Other,
                     "save writes the .npy format, which this extension would hide; end the path ",
                     "with .npy, or write .safetensors or .npz with save_tensors");
  TENSEL_CHECK(tensor.defined(), "the tensor is undefined");
  io::OutputFile file(path.string());
  io::write_npy(tensor, file);
  file.commit();
} catch (...) {
  io::rethrow_for_file("save", path.string());
}

}  // namespace tensel
