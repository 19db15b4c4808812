// Brings blocks of any dtype and strides to kernels that want contiguous rows of float or double.
#pragma once

#include "tensel/core/tensor_base.h"
#include "tensel/cpu/gemm_kernels.h"

namespace tensel::cpu {

/// The most elements of a math dtype in any target's vector.
inline constexpr int64_t kMostLanes = 16;

/// Copies and converts between matrices that do not overlap, on the calling thread.
void convert_matrix(const Matrix& target, ScalarType to, const Matrix& source, ScalarType from,
                    int64_t rows, int64_t columns);

/// Starts to load a matrix whose rows are contiguous, but too short or many for the processor to
/// foresee.
inline void prefetch_rows(const Matrix& matrix, int64_t width, int64_t rows, int64_t columns) {
  if (matrix.column_stride != 1) return;
  for (int64_t r = 0; r < rows; ++r) {
    const char* row = static_cast<const char*>(matrix.data) + r * matrix.row_stride * width;
    for (int64_t i = 0; i < columns * width; i += 64) __builtin_prefetch(row + i, 0, 2);
  }
}

/// Contiguous rows, `stride` elements apart. `out` may be `in`.
struct Block {
  void* out;
  const void* in;
  int64_t rows;
  int64_t columns;
  int64_t stride;
};

namespace detail {
void transform_staged(const Matrix& out, const void* in, ScalarType dtype, int64_t rows,
                      int64_t columns, FunctionRef<void(const Block&)> kernel);
}

/// Runs `kernel` from `in` to `out`, which have the same strides: directly if it can, and otherwise
/// on a copy.
template <class Kernel>
void transform(const Matrix& out, const void* in, ScalarType dtype, int64_t rows, int64_t columns,
               const Kernel& kernel) {
  if (out.column_stride == 1 && !is_float16(dtype)) {
    kernel(Block{out.data, in, rows, columns, out.row_stride});
  } else {
    detail::transform_staged(out, in, dtype, rows, columns, kernel);
  }
}

/// The elements of `input`, laid out and typed as `result`: its own if they are so already, and
/// otherwise a copy in `result`, which a kernel then transforms in place.
const char* elements_like(const TensorBase& result, const TensorBase& input);

/// A small tensor's elements as a contiguous array of a dtype. Null for an undefined tensor.
class Parameters {
 public:
  Parameters(const TensorBase& tensor, ScalarType dtype) {
    if (!tensor.defined()) return;
    const bool ready = tensor.is_contiguous() && tensor.dtype() == dtype;
    data_ = ready ? tensor.data_ptr() : convert(tensor, dtype);
  }

  void* data() const { return data_; }

 private:
  void* convert(const TensorBase& tensor, ScalarType dtype);

  TensorBase copy_;
  void* data_ = nullptr;
};

}  // namespace tensel::cpu
