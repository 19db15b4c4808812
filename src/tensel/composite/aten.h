// Names that programs written for ATen expect beside the operators.
#pragma once

#include <optional>
#include <vector>

#include "tensel/cuda/runtime.h"
#include "tensel/ops/functions.h"
#include "tensel/runtime/parallel.h"
#include "tensel/shape/promotion.h"

namespace tensel {

using std::nullopt;
using std::optional;

// There is no autograd, so these have nothing to turn off.
struct [[maybe_unused]] NoGradGuard {};
struct [[maybe_unused]] InferenceMode {
  explicit InferenceMode(bool /*enabled*/ = true) {}
};
struct [[maybe_unused]] AutoGradMode {
  explicit AutoGradMode(bool /*enabled*/) {}
};
struct GradMode {
  static bool is_enabled() { return false; }
  static void set_enabled(bool /*enabled*/) {}
};

inline int64_t numel(const Tensor& tensor) { return tensor.numel(); }
inline int64_t size(const Tensor& tensor, int64_t dim) { return tensor.size(dim); }
inline int64_t stride(const Tensor& tensor, int64_t dim) { return tensor.stride(dim); }
inline bool is_floating_point(const Tensor& tensor) { return tensor.is_floating_point(); }
inline int64_t maybe_wrap_dim(int64_t dim, int64_t rank) { return wrap_dim(dim, rank); }
inline bool hasCUDA() { return cuda::is_available(); }

inline ScalarType result_type(const Tensor& a, const Scalar& b) { return common_dtype({a, b}); }
inline ScalarType result_type(const Scalar& a, const Tensor& b) { return common_dtype({a, b}); }

template <class T>
constexpr TensorOptions dtype() {
  return dtype_of<T>;
}
template <class T>
using CppTypeToScalarType = detail::DtypeOf<T>;
template <class T>
using opmath_type = MathType<T>;

namespace internal {
inline constexpr int64_t GRAIN_SIZE = kGrainSize;
}  // namespace internal

/// Joins `body(first, last, identity)` over ranges that cover [begin, end), in order. The ranges do
/// not depend on the thread count, so neither does the result.
template <class T, class Body, class Combine>
T parallel_reduce(int64_t begin, int64_t end, int64_t grain_size, const T& identity,
                  const Body& body, const Combine& combine) {
  constexpr int64_t kMostRanges = 256;
  if (begin >= end) return identity;
  const int64_t shortest = ceil_div(end - begin, kMostRanges);
  const int64_t length = grain_size > shortest ? grain_size : shortest;
  std::vector<std::optional<T>> parts(ceil_div(end - begin, length));
  parallel_for(0, std::ssize(parts), 1, [&](int64_t part, int64_t last_part) {
    for (; part < last_part; ++part) {
      const int64_t first = begin + part * length;
      parts[part] = body(first, end - first > length ? first + length : end, identity);
    }
  });
  T total = identity;
  for (const std::optional<T>& part : parts) total = combine(total, part.value_or(identity));
  return total;
}

}  // namespace tensel
