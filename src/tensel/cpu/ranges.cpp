#include "tensel/ops/kernels/ranges.h"

#include <algorithm>

#include "tensel/cpu/convert.h"
#include "tensel/runtime/parallel.h"

namespace tensel::cpu {
namespace {

/// Sets element i of `result` to `value(i)`, converted from `Wide`.
template <class Wide, class Value>
void generate(const TensorBase& result, const Value& value) {
  constexpr int32_t kBlock = 512;
  const ConvertLoop convert = convert_loop(result.dtype(), dtype_of<Wide>);
  parallel_for(0, result.numel(), kGrainSize, [&](int64_t first, int64_t last) {
    Wide block[kBlock];
    for (; first < last; first += kBlock) {
      const auto count = static_cast<int32_t>(std::min<int64_t>(kBlock, last - first));
#pragma omp simd
      for (int32_t i = 0; i < count; ++i) block[i] = value(static_cast<Wide>(first), i);
      convert(result.impl().data() + first * result.element_size(), block, count);
    }
  });
}

}  // namespace

void progression(const TensorBase& result, int64_t /*count*/, const Scalar& start,
                 const Scalar& step, TensorOptions /*options*/) {
  if (start.isFloatingPoint() || step.isFloatingPoint()) {
    generate<double>(result, [a = start.cast<double>(), d = step.cast<double>()](
                                 double base, int32_t i) { return a + d * (base + i); });
  } else {
    // Unsigned, because a product may wrap on the way to a value that fits.
    generate<int64_t>(
        result, [a = start.cast<uint64_t>(), d = step.cast<uint64_t>()](int64_t base, int32_t i) {
          return static_cast<int64_t>(a + d * static_cast<uint64_t>(base + i));
        });
  }
}

}  // namespace tensel::cpu
