// The loop of kernels that make elements from their positions.
#pragma once

#include <algorithm>

#include "tensel/core/tensor_base.h"
#include "tensel/cpu/convert.h"
#include "tensel/runtime/parallel.h"

namespace tensel::cpu {

inline constexpr int64_t kGeneratedBlock = 512;

/// Fills a dense tensor in memory order. `make(block, first, count)` computes `count` elements from
/// position `first`, a multiple of kGeneratedBlock, and may write the whole block. `cost` is an
/// element's, in elements of cheap work.
template <class Wide, class Make>
void generate(const TensorBase& result, int64_t cost, const Make& make) {
  const ConvertLoop convert = convert_loop(result.dtype(), dtype_of<Wide>);
  const int64_t total = result.numel();
  const int64_t grain = grain_for(cost * kGeneratedBlock);
  parallel_for(0, ceil_div(total, kGeneratedBlock), grain, [&](int64_t begin, int64_t end) {
    alignas(64) Wide block[kGeneratedBlock];
    for (int64_t first = begin * kGeneratedBlock; begin < end; ++begin, first += kGeneratedBlock) {
      const int64_t count = std::min(kGeneratedBlock, total - first);
      char* target = result.impl().data() + first * result.element_size();
      const bool direct = count == kGeneratedBlock && result.dtype() == dtype_of<Wide>;
      make(direct ? reinterpret_cast<Wide*>(target) : block, first, count);
      if (!direct) convert(target, block, count);
    }
  });
}

}  // namespace tensel::cpu
