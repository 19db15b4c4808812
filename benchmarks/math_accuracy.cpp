// Measures the worst error of each vector math function, on every target that this machine runs.
//
//   math_accuracy [stride [samples [function]]]
//
// Functions of one float see every stride-th bit pattern (1 tries all 2^32). Every function also
// sees `samples` seeded random arguments. The exit status is 1 if an error exceeds 3.5 ulp.
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "../tests/math_reference.h"
#include "tensel/runtime/highway_targets.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "../benchmarks/math_accuracy.cpp"
#include <hwy/foreach_target.h>

#include "../tests/math_kernels.h"

#if HWY_ONCE
namespace tensel {
namespace {

constexpr size_t kBlock = 4096;

template <class T>
struct Worst {
  double error = 0;
  T x = 0;
  T y = 0;
};

/// Raises `worst`, which has an entry per target, to the errors on one block of arguments.
template <class T>
void measure(size_t function, const std::vector<T>& x, const std::vector<T>& y,
             std::vector<Worst<T>>& worst) {
  const auto& reference = reference::kFunctions[function];
  std::vector<std::vector<T>> results;
  for (const CpuTarget target : supported_cpu_targets()) {
    set_cpu_target(target);
    results.emplace_back(kBlock);
    TENSEL_FOR_TARGET(kMathKernels<T>)[function](x.data(), y.data(), results.back().data(), kBlock);
  }
  for (size_t i = 0; i < kBlock; ++i) {
    const reference::Real expected = reference.value(x[i], y[i]);
    const reference::Real floor = reference::error_floor(reference.name, x[i]);
    for (size_t target = 0; target < results.size(); ++target) {
      const double error = reference::ulp_error(results[target][i], expected, floor);
      if (error > worst[target].error) worst[target] = {error, x[i], y[i]};
    }
  }
}

/// Prints a function's worst errors, and returns the largest.
template <class T>
double report(size_t function, uint64_t stride, uint64_t samples) {
  const auto& reference = reference::kFunctions[function];
  const auto targets = supported_cpu_targets();
  std::vector<Worst<T>> worst(targets.size());
  std::vector<T> x(kBlock);
  std::vector<T> y(kBlock);
  for (uint64_t bits = 0; sizeof(T) == 4 && reference.arguments == 1 && bits >> 32 == 0;) {
    for (T& value : x) value = std::bit_cast<float>(static_cast<uint32_t>(bits += stride));
    measure(function, x, y, worst);
  }
  std::mt19937_64 random(function);
  for (uint64_t done = 0; done < samples; done += kBlock) {
    for (T& value : x) value = reference::sample<T>(random);
    for (T& value : y) value = reference.arguments == 2 ? reference::sample<T>(random) : 0;
    measure(function, x, y, worst);
  }
  double largest = 0;
  std::printf("%-10s %-6s", reference.name, sizeof(T) == 4 ? "float" : "double");
  for (size_t target = 0; target < targets.size(); ++target) {
    const auto [error, at_x, at_y] = worst[target];
    std::printf("  %s %.2f at %.17g", name_of(targets[target]), error, at_x);
    if (reference.arguments == 2) std::printf(", %.17g", at_y);
    largest = std::max(largest, error);
  }
  std::printf("\n");
  return largest;
}

}  // namespace
}  // namespace tensel

int main(int argc, char** argv) {
  const uint64_t stride = argc > 1 ? std::strtoull(argv[1], nullptr, 10) : 257;
  const uint64_t samples = argc > 2 ? std::strtoull(argv[2], nullptr, 10) : 1000000;
  if (stride == 0 || stride >> 32 != 0) {
    std::fprintf(stderr, "usage: math_accuracy [stride [samples [function]]]\n");
    return 2;
  }
  double largest = 0;
  for (size_t function = 0; function < std::size(tensel::reference::kFunctions); ++function) {
    if (argc > 3 && std::string_view(argv[3]) != tensel::reference::kFunctions[function].name)
      continue;
    largest = std::max(largest, tensel::report<float>(function, stride, samples));
    largest = std::max(largest, tensel::report<double>(function, stride, samples));
  }
  return largest > tensel::reference::kUlpBound ? 1 : 0;
}
#endif
