#include "tensel/ops/kernels/ranges.h"

#include "tensel/cpu/generate.h"

namespace tensel::cpu {
namespace {

/// Sets the element at `base + i` to `value(base, i)`. A 32-bit `i` lets the loop vectorise.
template <class Wide, class Value>
void tabulate(const TensorBase& result, const Value& value) {
  generate<Wide>(result, 1, [&](Wide* block, int64_t first, int64_t count) {
    const Value local = value;
    const auto end = static_cast<int32_t>(count);
#pragma omp simd
    for (int32_t i = 0; i < end; ++i) block[i] = local(static_cast<Wide>(first), i);
  });
}

}  // namespace

void progression(const TensorBase& result, int64_t /*count*/, const Scalar& start,
                 const Scalar& step, TensorOptions /*options*/) {
  if (start.isFloatingPoint() || step.isFloatingPoint()) {
    tabulate<double>(result, [a = start.cast<double>(), d = step.cast<double>()](
                                 double base, int32_t i) { return a + d * (base + i); });
  } else {
    // Unsigned, because a product may wrap on the way to a value that fits.
    tabulate<int64_t>(
        result, [a = start.cast<uint64_t>(), d = step.cast<uint64_t>()](int64_t base, int32_t i) {
          return static_cast<int64_t>(a + d * static_cast<uint64_t>(base + i));
        });
  }
}

void progression_between(const TensorBase& result, int64_t count, double start, double end,
                         double step, TensorOptions /*options*/) {
  const auto last = static_cast<double>(count - 1);
  const int64_t half = count / 2;
  tabulate<double>(result, [=, middle = static_cast<double>(half)](double base, int32_t i) {
    const bool early = base + i < middle;
    return (early ? start : end) + step * (base + i - (early ? 0 : last));
  });
}

}  // namespace tensel::cpu
