// Inputs that reach each path of the CPU's drivers, built without the kernels under test.
#pragma once

#include <cstring>

#include "tests/support.h"

namespace tensel::test {

using Sizes = std::vector<int64_t>;

inline constexpr ScalarType kFloats[] = {kHalf, kBFloat16, kFloat, kDouble};
inline constexpr ScalarType kSignedIntegers[] = {kChar, kShort, kInt, kLong};

/// A function, with its text for messages.
template <class Signature>
struct Named {
  const char* name;
  Signature* call;
};
/// NAMED((parameters), expression) for an expression that gives a tensor.
#define NAMED(parameters, ...) {#__VA_ARGS__, [] parameters -> Tensor { return __VA_ARGS__; }}

/// Sets the number of threads until the end of the scope.
class ScopedThreads {
 public:
  explicit ScopedThreads(int count) { set_num_threads(count); }
  ScopedThreads(const ScopedThreads&) = delete;
  ScopedThreads& operator=(const ScopedThreads&) = delete;
  ~ScopedThreads() { set_num_threads(before_); }

 private:
  int before_ = get_num_threads();
};

/// A contiguous tensor whose i-th element is `value(i)`.
inline Tensor filled(IntList sizes, ScalarType dtype, FunctionRef<double(int64_t)> value) {
  Tensor result = empty(sizes, dtype);
  char* data = result.impl().data();
  const int64_t count = result.numel();
  const int64_t width = result.element_size();
  for (int64_t i = 0; i < count; ++i) Scalar(value(i)).store(data + i * width, dtype);
  return result;
}

/// Scattered whole numbers in [0, end).
inline Tensor scattered(IntList sizes, ScalarType dtype, uint32_t end, uint32_t seed = 0) {
  return filled(sizes, dtype, [&](int64_t i) {
    const uint32_t hash = static_cast<uint32_t>(i + 1 + seed * 7919) * 2654435761U;
    return static_cast<double>((hash ^ hash >> 15U) % end);
  });
}

/// The value as `dtype` holds it.
inline double rounded_to(ScalarType dtype, double value) {
  int64_t element = 0;
  Scalar(value).store(&element, dtype);
  return Scalar::load(&element, dtype).toDouble();
}

enum class Layout : uint8_t { Contiguous, Reversed, Stepped, Padded, SameRows, SameColumns };
inline constexpr Layout kLayouts[] = {Layout::Contiguous, Layout::Reversed, Layout::Stepped,
                                      Layout::Padded,     Layout::SameRows, Layout::SameColumns};

/// Like scattered(), with these strides. `sizes` is not empty.
inline Tensor laid_out(Layout layout, Sizes sizes, ScalarType dtype, uint32_t end,
                       uint32_t seed = 0) {
  const Sizes wanted = sizes;
  const int64_t columns = sizes.back();
  Sizes order(sizes.size());
  switch (layout) {
    case Layout::Contiguous: break;
    case Layout::Reversed:
      for (size_t d = 0; d < order.size(); ++d) order[d] = -1 - static_cast<int64_t>(d);
      return scattered(Sizes(sizes.rbegin(), sizes.rend()), dtype, end, seed).permute(order);
    case Layout::Stepped:
      sizes.back() *= 2;
      return scattered(sizes, dtype, end, seed).slice(-1, 1, 2 * columns, 2);
    case Layout::Padded:
      sizes.back() += 3;
      return scattered(sizes, dtype, end, seed).narrow(-1, 1, columns);
    case Layout::SameRows: sizes.front() = 1; break;
    case Layout::SameColumns: sizes.back() = 1; break;
  }
  return scattered(sizes, dtype, end, seed).expand(wanted);
}

/// For each position of `sizes` in row-major order, its offset under `strides`.
inline Sizes offsets_of(IntList sizes, IntList strides) {
  Sizes offsets(product(sizes));
  int64_t* const data = offsets.data();
  int64_t known = 1;
  for (int64_t d = sizes.ssize() - 1; d >= 0 && !offsets.empty(); known *= sizes[d--]) {
    const int64_t stride = strides[d];
    for (int64_t i = known, end = known * sizes[d]; i < end; ++i)
      data[i] = data[i - known] + stride;
  }
  return offsets;
}

/// values_of() for large tensors.
inline std::vector<double> elements_of(const Tensor& tensor) {
  const Sizes offsets = offsets_of(tensor.sizes(), tensor.strides());
  std::vector<double> values(offsets.size());
  visit_dtype<kAllDtypes>(tensor.dtype(), [&]<class T>() {
    const T* data = tensor.data_ptr<T>();
    double* value = values.data();
    for (const int64_t offset : offsets) *value++ = static_cast<MathType<T>>(data[offset]);
  });
  return values;
}

/// Whether there are elements, and each is `value` within `tolerance` times 1 + |value|.
inline testing::AssertionResult all_are(const Tensor& tensor, double value, double tolerance = 0) {
  if (tensor.numel() == 0) return testing::AssertionFailure() << "there are no elements";
  return holds(tensor, tensor.sizes(), std::vector<double>(tensor.numel(), value), tolerance);
}

/// Whether two dense tensors have one layout and the same bytes.
inline bool same_bits(const Tensor& a, const Tensor& b) {
  return a.dtype() == b.dtype() && a.sizes() == b.sizes() && a.strides() == b.strides() &&
         std::memcmp(a.data_ptr(), b.data_ptr(), a.nbytes()) == 0;
}

}  // namespace tensel::test
