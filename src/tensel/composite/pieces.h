#pragma once

#include <vector>

#include "tensel/core/machine.h"
#include "tensel/ops/tensor.h"

namespace tensel::composite {

/// Room for `count` views, so that an absurd count fails before any is made.
inline std::vector<Tensor> room_for_pieces(int64_t count) {
  constexpr int64_t kSurelyFit = 1 << 20;
  TENSEL_CHECK_AS(OutOfMemoryError,
                  count <= kSurelyFit || count <= memory_ceiling() / int64_t{sizeof(TensorImpl)},
                  count, " pieces are too many for the memory of the machine or container");
  std::vector<Tensor> pieces;
  pieces.reserve(static_cast<size_t>(count));
  return pieces;
}

}  // namespace tensel::composite
