#include "tensel/ops/composite/ranges.h"

#include <cmath>

namespace tensel::composite {
namespace {

template <class T>
void check_direction(T start, T end, T step) {
  TENSEL_CHECK(step > 0 || step < 0, "step must be nonzero, not ", step);
  TENSEL_CHECK(step > 0 ? start <= end : start >= end, "a step of ", step, " does not lead from ",
               start, " to ", end);
}

int64_t count_steps(int64_t start, int64_t end, int64_t step) {
  check_direction(start, end, step);
  if (start == end) return 0;
  const auto distance = [](int64_t a, int64_t b) {
    return a < b ? static_cast<uint64_t>(b) - a : static_cast<uint64_t>(a) - b;
  };
  const uint64_t count = (distance(start, end) - 1) / distance(0, step) + 1;
  TENSEL_CHECK(count <= INT64_MAX, "the range has too many elements");
  return static_cast<int64_t>(count);
}

int64_t count_steps(double start, double end, double step) {
  TENSEL_CHECK(std::isfinite(start) && std::isfinite(end), "the range from ", start, " to ", end,
               " is not finite");
  check_direction(start, end, step);
  const double count = std::ceil((end - start) / step);
  TENSEL_CHECK(count < 0x1p63, "the range has too many elements");
  return static_cast<int64_t>(count);
}

}  // namespace

Tensor arange(const Scalar& end, TensorOptions options) {
  return composite::arange(0, end, 1, options);
}

Tensor arange(const Scalar& start, const Scalar& end, TensorOptions options) {
  return composite::arange(start, end, 1, options);
}

Tensor arange(const Scalar& start, const Scalar& end, const Scalar& step, TensorOptions options) {
  const bool real = start.isFloatingPoint() || end.isFloatingPoint() || step.isFloatingPoint();
  options = options.or_else(real ? kDefaultFloat : kLong);
  const int64_t count = real ? count_steps(start.toDouble(), end.toDouble(), step.toDouble())
                             : count_steps(start.toLong(), end.toLong(), step.toLong());
  // As in PyTorch, an integer result steps by whole numbers.
  if (is_floating(options.dtype())) return internal::progression(count, start, step, options);
  return internal::progression(count, start.toLong(), step.toLong(), options);
}

}  // namespace tensel::composite
