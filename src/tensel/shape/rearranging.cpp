#include "tensel/ops/kernels/rearranging.h"

namespace tensel::shape {
namespace {

__extension__ using Wide = __int128;

/// The positions of a matrix where column - row < bound: a staircase, less what sticks out.
Wide count_below(int64_t rows, int64_t columns, Wide bound) {
  __extension__ using Unsigned = unsigned __int128;
  const auto steps = [](Wide n) { return n > 0 ? Unsigned(n) * Unsigned(n - 1) / 2 : 0; };
  return static_cast<Wide>(steps(rows + bound) - steps(bound) - steps(rows + bound - columns) +
                           steps(bound - columns));
}

}  // namespace

Spec band_coordinates_shape(int64_t rows, int64_t columns, int64_t lowest, int64_t highest,
                            TensorOptions options) {
  const Wide count =
      count_below(rows, columns, Wide{highest} + 1) - count_below(rows, columns, lowest);
  TENSEL_CHECK(count <= INT64_MAX, "a matrix of ", rows, " by ", columns, " has too many elements");
  return {{2, static_cast<int64_t>(count)}, options.dtype()};
}

Spec flip_shape(const TensorBase& self, DimSet /*dims*/) {
  if (self.is_contiguous()) return {self.sizes(), self.dtype()};
  return {self.sizes(), self.dtype(), strides_like(self.impl())};
}

}  // namespace tensel::shape
