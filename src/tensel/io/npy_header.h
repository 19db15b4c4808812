// The header of NumPy's .npy format, versions 1 to 3.
#pragma once

#include <string>
#include <string_view>

#include "tensel/core/dims.h"
#include "tensel/core/dtype.h"
#include "tensel/core/function_ref.h"

namespace tensel::io {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";

struct NpyHeader {
  ScalarType dtype = kFloat;
  bool big_endian = false;
  DimVector sizes;
  /// Column-major if the file is in Fortran order.
  DimVector strides;
  int64_t data_offset = 0;
  int64_t data_bytes = 0;
};

/// `read(count)` gives the next bytes of a file of `file_bytes`. Throws unless the data fits too.
NpyHeader read_npy_header(FunctionRef<std::string(int64_t)> read, int64_t file_bytes);

/// Everything that comes before row-major data.
std::string format_npy_header(ScalarType dtype, IntList sizes);

}  // namespace tensel::io
