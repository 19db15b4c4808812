#include "tensel/ops/kernels/ranges.h"

#include "tensel/cuda/generate.cuh"
#include "tensel/math/scalar_arithmetic.h"

namespace tensel::cuda {
namespace {

/// Counts up from `start` below `turn`, and from there on back from `end`, which is at `last`.
template <class T>
struct Progression {
  __device__ T operator()(int64_t i) const {
    const auto steps = static_cast<T>(i < turn ? i : i - last);
    return math::scalar::add(i < turn ? start : end, math::scalar::mul(step, steps));
  }

  T start, step;
  int64_t turn = INT64_MAX;
  T end = 0;
  int64_t last = 0;
};

}  // namespace

void progression(const TensorBase& result, int64_t /*count*/, const Scalar& start,
                 const Scalar& step, TensorOptions /*options*/) {
  if (start.isFloatingPoint() || step.isFloatingPoint()) {
    generate(result, Progression<double>{start.cast<double>(), step.cast<double>()});
  } else {
    generate(result, Progression<int64_t>{start.cast<int64_t>(), step.cast<int64_t>()});
  }
}

void progression_between(const TensorBase& result, int64_t count, double start, double end,
                         double step, TensorOptions /*options*/) {
  generate(result, Progression<double>{start, step, count / 2, end, count - 1});
}

}  // namespace tensel::cuda
