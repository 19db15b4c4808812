#include "tensel/ops/kernels/ranges.h"

#include <cmath>

#include "tensel/cpu/generate.h"

namespace tensel::cpu {
namespace {

/// Sets element i to `origin + step * (first + i)`. A 32-bit `i` lets the loop vectorise.
template <class T>
void write_steps(T* out, int64_t count, T origin, T step, int64_t first) {
  const auto end = static_cast<int32_t>(count);
  const auto base = static_cast<T>(first);
#pragma omp simd
  for (int32_t i = 0; i < end; ++i) out[i] = origin + step * (base + static_cast<T>(i));
}

/// Narrow lanes multiply and convert several times as fast.
bool fits_int32(double start, double step, int64_t count) {
  return std::abs(start) + std::abs(step) * static_cast<double>(count) < 0x1p31;
}

}  // namespace

void progression(const TensorBase& result, int64_t count, const Scalar& start, const Scalar& step,
                 TensorOptions /*options*/) {
  if (start.isFloatingPoint() || step.isFloatingPoint()) {
    generate<double>(result, 1, [&](double* block, int64_t first, int64_t length) {
      write_steps(block, length, start.cast<double>(), step.cast<double>(), first);
    });
  } else if (fits_int32(start.cast<double>(), step.cast<double>(), count)) {
    generate<int32_t>(result, 1, [&](int32_t* block, int64_t first, int64_t length) {
      write_steps(block, length, start.cast<int32_t>(), step.cast<int32_t>(), first);
    });
  } else {
    // Unsigned, because a product may wrap on the way to a value that fits.
    generate<int64_t>(result, 1, [&](int64_t* block, int64_t first, int64_t length) {
      write_steps(reinterpret_cast<uint64_t*>(block), length, start.cast<uint64_t>(),
                  step.cast<uint64_t>(), first);
    });
  }
}

void progression_between(const TensorBase& result, int64_t count, double start, double end,
                         double step, TensorOptions /*options*/) {
  generate<double>(result, 1, [&](double* block, int64_t first, int64_t length) {
    const int64_t early = std::clamp<int64_t>(count / 2 - first, 0, length);
    write_steps(block, early, start, step, first);
    write_steps(block + early, length - early, end, step, first + early - (count - 1));
  });
}

}  // namespace tensel::cpu
