// Benchmark inputs that are the same for every library.
#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <numbers>
#include <numeric>
#include <stdexcept>
#include <utility>
#include <vector>

#include "at.h"

namespace bench {

using Shape = std::vector<int64_t>;

inline int64_t element_count(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies<>());
}

/// A tensor that owns a copy of `values`.
template <class T>
at::Tensor to_tensor(std::vector<T> values, const Shape& shape) {
  if (std::ssize(values) != element_count(shape)) throw std::invalid_argument("wrong shape");
  return at::from_blob(values.data(), shape, at::TensorOptions().dtype<T>()).clone();
}

/// A tensor whose i-th element in row-major order is f(i); f is called in that order.
template <class T = float, class F>
at::Tensor generate(const Shape& shape, F f) {
  std::vector<T> values(element_count(shape));
  for (int64_t i = 0; i < std::ssize(values); ++i) values[i] = static_cast<T>(f(i));
  return to_tensor(std::move(values), shape);
}

/// splitmix64. Draw at most once per expression: C++ leaves the order of operands unspecified.
class Rng {
 public:
  explicit Rng(uint64_t seed) : state_(seed) {}

  uint64_t next() {
    uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }
  int64_t below(int64_t n) { return static_cast<int64_t>(next() % static_cast<uint64_t>(n)); }
  double between(double lo, double hi) { return lo + (hi - lo) * ((next() >> 11) * 0x1p-53); }
  double gaussian() {
    const double radius = std::sqrt(-2 * std::log(1 - between(0, 1)));
    return radius * std::cos(between(0, 2 * std::numbers::pi));
  }
  std::vector<int64_t> permutation(int64_t n) {
    std::vector<int64_t> p(n);
    std::iota(p.begin(), p.end(), int64_t{0});
    for (int64_t i = n - 1; i > 0; --i) std::swap(p[i], p[below(i + 1)]);
    return p;
  }

  template <class T = float>
  at::Tensor uniform(const Shape& shape, double lo = 0, double hi = 1) {
    return generate<T>(shape, [&](int64_t) { return between(lo, hi); });
  }
  template <class T = float>
  at::Tensor normal(const Shape& shape, double stddev = 1) {
    return generate<T>(shape, [&](int64_t) { return stddev * gaussian(); });
  }
  template <class T = int64_t>
  at::Tensor integers(const Shape& shape, int64_t lo, int64_t hi) {  // in [lo, hi)
    return generate<T>(shape, [&](int64_t) { return lo + below(hi - lo); });
  }

 private:
  uint64_t state_;
};

}  // namespace bench
