#include "tensel/io/element_reader.h"
#include "tensel/io/formats.h"
#include "tensel/io/npy_header.h"

namespace tensel::io {

Tensor read_npy(const InputFile& file, LoadOptions options) {
  int64_t position = 0;
  const auto next = [&](int64_t count) {
    return file.read(std::exchange(position, position + count), count);
  };
  const NpyHeader header = read_npy_header(next, file.size());
  ElementReader reader(file, options);
  const Storage storage =
      reader.request(header.data_offset, header.data_bytes, header.dtype, header.big_endian);
  reader.finish();
  return view_of(storage.impl(), header.dtype, 0, header.sizes, header.strides);
}

}  // namespace tensel::io
