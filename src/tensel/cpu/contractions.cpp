#include "tensel/ops/kernels/contractions.h"

#include "tensel/cpu/matrices.h"
#include "tensel/cpu/staging.h"
#include "tensel/runtime/parallel.h"

namespace tensel::cpu {
namespace {

TensorBase with_dim_last(const TensorBase& tensor, int64_t dim) {
  if (dim == tensor.dim() - 1) return tensor;
  TensorBase view = alias_of(tensor);
  view.impl().erase_dim(dim);
  view.impl().insert_dim(view.dim(), tensor.size(dim), tensor.stride(dim));
  view.impl().refresh();
  return view;
}

/// The cross products of `count` pairs of rows. Integers are unsigned here, so that they wrap.
template <class T>
void cross_rows(const Matrix& out, const Matrix& a, const Matrix& b, int64_t count) {
  using Wide = std::conditional_t<std::is_integral_v<T>, uint64_t, T>;
  const int64_t steps[] = {a.row_stride, b.row_stride, out.row_stride};
  const int64_t gaps[] = {a.column_stride, b.column_stride, out.column_stride};
  const T* u = static_cast<const T*>(a.data);
  const T* v = static_cast<const T*>(b.data);
  T* w = static_cast<T*>(out.data);
  for (; count > 0; --count, u += steps[0], v += steps[1], w += steps[2]) {
    const Wide x[] = {u[0], u[gaps[0]], u[2 * gaps[0]]};
    const Wide y[] = {v[0], v[gaps[1]], v[2 * gaps[1]]};
    w[0] = static_cast<T>(x[1] * y[2] - x[2] * y[1]);
    w[gaps[2]] = static_cast<T>(x[2] * y[0] - x[0] * y[2]);
    w[2 * gaps[2]] = static_cast<T>(x[0] * y[1] - x[1] * y[0]);
  }
}

/// The same for 16-bit floats, which are widened a block at a time.
void cross_narrow_rows(ScalarType dtype, const Matrix& out, const Matrix& a, const Matrix& b,
                       int64_t count) {
  constexpr int64_t kRows = 256;
  float memory[3][3 * kRows];
  const Matrix wide[] = {{memory[0], 3, 1}, {memory[1], 3, 1}, {memory[2], 3, 1}};
  for (int64_t first = 0; first < count; first += kRows) {
    const int64_t rows = std::min(kRows, count - first);
    convert_matrix(wide[1], kFloat, part_of(a, sizeof(Half), 0, first, 0), dtype, rows, 3);
    convert_matrix(wide[2], kFloat, part_of(b, sizeof(Half), 0, first, 0), dtype, rows, 3);
    cross_rows<float>(wide[0], wide[1], wide[2], rows);
    convert_matrix(part_of(out, sizeof(Half), 0, first, 0), dtype, wide[0], kFloat, rows, 3);
  }
}

/// The cross products of vectors [first, last).
template <class T>
void cross_products(const Matrices& out, const Matrices& a, const Matrices& b, int64_t first,
                    int64_t last) {
  const int64_t run = std::min({out.run_length(), a.run_length(), b.run_length()});
  for (int64_t end = first == 0 ? run : (first / run + 1) * run; first < last;
       first = end, end += run) {
    const auto rows = [&](const Matrices& all) {
      return Matrix{all.at<T>(first), all.run_stride(), all.row_stride};
    };
    const int64_t count = std::min(end, last) - first;
    if constexpr (is_float16_v<T>) {
      cross_narrow_rows(out.dtype, rows(out), rows(a), rows(b), count);
    } else {
      cross_rows<T>(rows(out), rows(a), rows(b), count);
    }
  }
}

}  // namespace

void linalg_cross(const TensorBase& result, const TensorBase& self, const TensorBase& other,
                  int64_t dim) {
  const TensorBase target = with_dim_last(result, dim);
  const IntList batch = batch_sizes(target, 1);
  const Matrices out(target, batch, 1);
  const Matrices a(with_dim_last(self, dim), batch, 1);
  const Matrices b(with_dim_last(other, dim), batch, 1);
  const auto choose = []<class T>() { return &cross_products<T>; };
  const auto loop = is_floating(out.dtype) ? visit_dtype<kFloatingDtypes>(out.dtype, choose)
                                           : visit_width(result.element_size(), choose);
  parallel_for(0, out.count, grain_for(8),
               [&](int64_t first, int64_t last) { loop(out, a, b, first, last); });
}

}  // namespace tensel::cpu
