// Comparisons and loops that the test programs share.
#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "tensel/tensel.h"

namespace tensel::test {

inline constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
inline constexpr double kInf = std::numeric_limits<double>::infinity();
inline constexpr ScalarType kDtypes[] = {kBool, kByte, kChar,     kShort, kInt,
                                         kLong, kHalf, kBFloat16, kFloat, kDouble};

#ifdef TENSEL_TEST_SANITIZED
inline constexpr bool kIsSanitized = true;
#else
inline constexpr bool kIsSanitized = false;
#endif

/// The elements in row-major order, read one by one rather than through the kernels under test.
inline std::vector<double> values_of(const Tensor& tensor) {
  const Tensor host = tensor.cpu();
  std::vector<double> values;
  for (int64_t i = 0; i < host.numel(); ++i) {
    int64_t offset = 0;
    for (int64_t d = host.dim() - 1, rest = i; d >= 0; rest /= host.size(d--)) {
      offset += rest % host.size(d) * host.stride(d);
    }
    const char* element = host.impl().data() + offset * host.element_size();
    values.push_back(Scalar::load(element, host.dtype()).toDouble());
  }
  return values;
}

/// Whether `tensor` has these sizes and values, within `tolerance` times 1 + |value|. NaN matches.
inline testing::AssertionResult holds(const Tensor& tensor, IntList sizes,
                                      const std::vector<double>& expected, double tolerance = 0) {
  if (tensor.sizes() != sizes) {
    return testing::AssertionFailure() << str("size ", tensor.sizes(), " is not ", sizes);
  }
  const std::vector<double> actual = values_of(tensor);
  if (actual.size() != expected.size()) return testing::AssertionFailure() << "wrong count";
  for (size_t i = 0; i < actual.size(); ++i) {
    const double a = actual[i];
    const double e = expected[i];
    const bool near = std::isfinite(e) && std::abs(a - e) <= tolerance * (1 + std::abs(e));
    if (a == e || near || (std::isnan(a) && std::isnan(e))) continue;
    return testing::AssertionFailure() << "element " << i << " is " << a << ", not " << e;
  }
  return testing::AssertionSuccess();
}

/// Whether `call` throws an Error whose message contains `text`.
inline testing::AssertionResult fails_with(const std::string& text, FunctionRef<void()> call) {
  try {
    call();
  } catch (const Error& error) {
    if (std::string(error.what()).contains(text)) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "the message is: " << error.what();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

/// Runs `body` on each vector target that the processor supports.
inline void on_every_target(FunctionRef<void()> body) {
  const CpuTarget before = cpu_target();
  for (const CpuTarget target : supported_cpu_targets()) {
    SCOPED_TRACE(name_of(target));
    set_cpu_target(target);
    body();
  }
  set_cpu_target(before);
}

}  // namespace tensel::test
