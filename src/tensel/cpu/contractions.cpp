#include "tensel/ops/kernels/contractions.h"

#include "tensel/cpu/matrices.h"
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

/// The cross products of vectors [first, last). Integers are unsigned here, so that they wrap.
template <class T>
void cross_products(const Matrices& out, const Matrices& a, const Matrices& b, int64_t first,
                    int64_t last) {
  using Wide = std::conditional_t<std::is_integral_v<T>, uint64_t, MathType<T>>;
  const int64_t run = std::min({out.run_length(), a.run_length(), b.run_length()});
  const int64_t steps[] = {a.run_stride(), b.run_stride(), out.run_stride()};
  const int64_t gaps[] = {a.row_stride, b.row_stride, out.row_stride};
  for (int64_t end = first == 0 ? run : (first / run + 1) * run; first < last; end += run) {
    const T* u = a.at<T>(first);
    const T* v = b.at<T>(first);
    T* w = out.at<T>(first);
    for (; first < std::min(end, last); ++first, u += steps[0], v += steps[1], w += steps[2]) {
      const Wide x[] = {convert<Wide>(u[0]), convert<Wide>(u[gaps[0]]),
                        convert<Wide>(u[2 * gaps[0]])};
      const Wide y[] = {convert<Wide>(v[0]), convert<Wide>(v[gaps[1]]),
                        convert<Wide>(v[2 * gaps[1]])};
      w[0] = convert<T>(x[1] * y[2] - x[2] * y[1]);
      w[gaps[2]] = convert<T>(x[2] * y[0] - x[0] * y[2]);
      w[2 * gaps[2]] = convert<T>(x[0] * y[1] - x[1] * y[0]);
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
