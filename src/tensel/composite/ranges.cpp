#include "tensel/ops/composite/ranges.h"

#include <cmath>
#include <numbers>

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

/// The largest int64 values would round up to a double that int64 does not hold.
double whole_double(const Scalar& value) {
  return std::fmin(std::trunc(value.toDouble()), 0x1.fffffffffffffp62);
}

double end_point(const Tensor& point) {
  TENSEL_CHECK(point.dim() == 0, "start and end must be 0-dim tensors, not size ", point.sizes());
  return point.item<double>();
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

Tensor linspace(const Scalar& start, const Scalar& end, int64_t steps, TensorOptions options) {
  TENSEL_CHECK(steps >= 0, "steps must not be negative, but is ", steps);
  if (steps <= 1) return tensel::full({steps}, start, options.dtype(options.dtype()));
  start.check_fits(options.dtype());
  end.check_fits(options.dtype());
  // As in PyTorch, an integer result has whole ends.
  const bool whole = !is_floating(options.dtype());
  const double first = whole ? whole_double(start) : start.toDouble();
  const double last = whole ? whole_double(end) : end.toDouble();
  const auto gaps = static_cast<double>(steps - 1);
  double step = (last - first) / gaps;
  if (std::isinf(step)) step = steps == 2 ? 0 : last / gaps - first / gaps;
  return internal::progression_between(steps, first, last, step, options);
}

Tensor linspace(const Tensor& start, const Tensor& end, int64_t steps, TensorOptions options) {
  return composite::linspace(end_point(start), end_point(end), steps, options);
}

Tensor linspace(const Tensor& start, const Scalar& end, int64_t steps, TensorOptions options) {
  return composite::linspace(end_point(start), end, steps, options);
}

Tensor linspace(const Scalar& start, const Tensor& end, int64_t steps, TensorOptions options) {
  return composite::linspace(start, end_point(end), steps, options);
}

Tensor logspace(const Scalar& start, const Scalar& end, int64_t steps, double base,
                TensorOptions options) {
  // As in PyTorch, an integer result has whole exponents at its ends.
  const bool whole = !is_floating(options.dtype()) && steps > 1;
  const Tensor powers = composite::linspace(
      whole ? start.toLong() : start, whole ? end.toLong() : end, steps, options.dtype(kDouble));
  return tensel::pow_out(powers, base, powers).to(options.dtype());
}

Tensor logspace(const Tensor& start, const Tensor& end, int64_t steps, double base,
                TensorOptions options) {
  return composite::logspace(end_point(start), end_point(end), steps, base, options);
}

Tensor logspace(const Tensor& start, const Scalar& end, int64_t steps, double base,
                TensorOptions options) {
  return composite::logspace(end_point(start), end, steps, base, options);
}

Tensor logspace(const Scalar& start, const Tensor& end, int64_t steps, double base,
                TensorOptions options) {
  return composite::logspace(start, end_point(end), steps, base, options);
}

Tensor hann_window(int64_t window_length, TensorOptions options) {
  return composite::hann_window(window_length, true, options);
}

Tensor hann_window(int64_t window_length, bool periodic, TensorOptions options) {
  return composite::hamming_window(window_length, periodic, 0.5, 0.5, options);
}

Tensor hamming_window(int64_t window_length, TensorOptions options) {
  return composite::hamming_window(window_length, true, options);
}

Tensor hamming_window(int64_t window_length, bool periodic, TensorOptions options) {
  return composite::hamming_window(window_length, periodic, 0.54, options);
}

Tensor hamming_window(int64_t window_length, bool periodic, double alpha, TensorOptions options) {
  return composite::hamming_window(window_length, periodic, alpha, 0.46, options);
}

Tensor hamming_window(int64_t window_length, bool periodic, double alpha, double beta,
                      TensorOptions options) {
  const ScalarType dtype = options.dtype();
  TENSEL_CHECK(is_floating(dtype), "a window needs a floating dtype, not ", dtype);
  TENSEL_CHECK(window_length >= 0, "window_length must not be negative, but is ", window_length);
  if (window_length <= 1) return tensel::ones({window_length}, options);
  const auto period = static_cast<double>(periodic ? window_length : window_length - 1);
  const Tensor window = internal::progression(window_length, 0.0, 2 * std::numbers::pi / period,
                                              options.dtype(math_dtype(dtype)));
  return window.cos_().mul_(-beta).add_(alpha).to(dtype);
}

}  // namespace tensel::composite
