#include "tensel/cpu/images.h"

#include <algorithm>

namespace tensel::cpu {

void convert_box(const Box& target, const Box& source, const std::array<int64_t, 3>& sizes) {
  const auto are_flat = [&](const Box& box) { return box.strides[1] == sizes[2] * box.strides[2]; };
  if (sizes[1] > 1 && are_flat(target) && are_flat(source)) {
    return convert_box(target, source, {sizes[0], 1, sizes[1] * sizes[2]});
  }
  // One dimension is looped over: a short one, along which neither side is contiguous.
  const auto worth = [&](int d) {
    const bool contiguous = target.strides[d] == 1 || source.strides[d] == 1;
    return contiguous && sizes[d] > 1 ? INT64_MAX / 2 + sizes[d] : sizes[d];
  };
  int outer = 0;
  for (int d = 1; d < 3; ++d) {
    if (worth(d) < worth(outer)) outer = d;
  }
  // But tiles of a few elements would be all overhead.
  constexpr int64_t kFewElements = 32;
  if (sizes[outer] > kFewElements &&
      sizes[(outer + 1) % 3] * sizes[(outer + 2) % 3] < kFewElements) {
    outer = static_cast<int>(std::ranges::min_element(sizes) - sizes.begin());
  }
  int rows = outer == 0 ? 1 : 0;
  int columns = outer == 2 ? 1 : 2;
  if (sizes[columns] == 1 || (sizes[rows] > 1 && target.strides[rows] < target.strides[columns])) {
    std::swap(rows, columns);
  }
  const auto slice = [&](const Box& box, int64_t index) {
    return Matrix{
        static_cast<char*>(box.data) + index * box.strides[outer] * element_size(box.dtype),
        box.strides[rows], box.strides[columns]};
  };
  for (int64_t i = 0; i < sizes[outer]; ++i) {
    convert_matrix(slice(target, i), target.dtype, slice(source, i), source.dtype, sizes[rows],
                   sizes[columns]);
  }
}

}  // namespace tensel::cpu
