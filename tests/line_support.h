// Inputs and plain references for operators that work on the lines along a dimension.
#pragma once

#include <algorithm>
#include <functional>
#include <numeric>
#include <random>

#include "support.h"

namespace tensel::test {

using Line = std::vector<double>;

/// Draws from `distinct` values around zero. With `specials`, some are NaN, infinite or -0.
inline Tensor drawn(IntList sizes, ScalarType dtype, int64_t distinct, bool specials = false) {
  static std::mt19937_64 random(7);
  const Tensor result = empty(sizes, kDouble);
  for (int64_t i = 0; i < result.numel(); ++i) {
    const int64_t whole = static_cast<int64_t>(random() % distinct) - distinct / 2;
    auto value = static_cast<double>(whole);
    if (is_floating(dtype)) {
      const double rare[] = {kNan, -kNan, kInf, -kInf, -0.0};
      value = specials && random() % 40 == 0 ? rare[random() % 5] : value / 4;
    }
    result.data_ptr<double>()[i] = value;
  }
  return result.to(dtype);
}

inline std::vector<Line> lines_of(const Tensor& tensor, int64_t dim) {
  const std::vector<double> values = values_of(tensor.transpose(dim, -1));
  std::vector<Line> lines;
  for (auto at = values.begin(); at != values.end(); at += tensor.size(dim)) {
    lines.emplace_back(at, at + tensor.size(dim));
  }
  return lines;
}

/// Whether each line of `result` is `reference` of the same line of `input`.
inline testing::AssertionResult maps_lines(const Tensor& input, int64_t dim, const Tensor& result,
                                           const std::function<Line(const Line&)>& reference,
                                           double tolerance = 0) {
  std::vector<double> expected;
  for (const Line& line : lines_of(input, dim)) {
    for (const double value : reference(line)) expected.push_back(value);
  }
  const Tensor moved = result.transpose(dim, -1);
  return holds(moved, moved.sizes(), expected, tolerance);
}

/// Whether `values` are the elements of `input` at `indices`, all three having the dimension.
inline testing::AssertionResult picks(const Tensor& input, int64_t dim, const Tensor& values,
                                      const Tensor& indices) {
  const std::vector<Line> positions = lines_of(indices, dim);
  size_t next = 0;
  return maps_lines(input, dim, values, [&](const Line& line) {
    Line picked;
    for (const double i : positions[next++]) picked.push_back(line.at(static_cast<size_t>(i)));
    return picked;
  });
}

inline bool precedes(double a, double b) { return a < b || (std::isnan(b) && !std::isnan(a)); }

inline Line stable_order(const Line& line, bool descending = false) {
  std::vector<size_t> order(line.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](size_t a, size_t b) {
    return descending ? precedes(line[b], line[a]) : precedes(line[a], line[b]);
  });
  return {order.begin(), order.end()};
}

/// Calls `body(input, dim)` on every target, for shapes and layouts that reach each kind of loop.
inline void for_line_cases(std::initializer_list<ScalarType> dtypes, int64_t distinct,
                           bool specials, const std::function<void(const Tensor&, int64_t)>& body) {
  const std::vector<int64_t> shapes[] = {
      {1, 1, 5}, {3, 17, 2}, {2, 130, 9}, {1, 70, 4}, {1, 2, 2100}};
  for (const ScalarType dtype : dtypes) {
    for (const std::vector<int64_t>& shape : shapes) {
      const Tensor base = drawn(shape, dtype, distinct, specials);
      for (const Tensor& input : {base, base.permute({2, 0, 1}), base.slice(2, 0, shape[2], 2),
                                  base.narrow(0, 0, 1).expand({2, -1, -1})}) {
        for (int64_t dim = 0; dim < 3; ++dim) {
          if (input.size(dim) <= 2 && input.numel() > 1000) continue;
          SCOPED_TRACE(str(dtype, " ", input.sizes(), " ", input.strides(), " dim ", dim));
          on_every_target([&] { body(input, dim); });
        }
      }
    }
  }
}

}  // namespace tensel::test
