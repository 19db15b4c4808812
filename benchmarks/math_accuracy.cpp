// Measures the worst error of each vector math function, on every target that this machine runs.
//
//   math_accuracy [screen] [samples [function]]
//
// Every function sees `samples` seeded random arguments. Those of one float also see every 257th
// bit pattern and, with `screen`, the likeliest worst of each run of 16384 among all 2^32. The exit
// status is 1 if an error exceeds 3.5 ulp.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <print>
#include <vector>

#include "../tests/math_reference.h"
#include "tensel/runtime/highway_targets.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "../benchmarks/math_accuracy.cpp"
#include <hwy/foreach_target.h>

#include "../tests/math_kernels.h"

HWY_BEFORE_NAMESPACE();
namespace tensel::HWY_NAMESPACE {

/// The position of the largest error in ulp. Values below `least` count as `least`.
size_t furthest(const float* actual, const double* expected, double least, size_t count) {
  namespace hn = hwy::HWY_NAMESPACE;
  const m::Tag<double> wide;
  const hn::Rebind<float, m::Tag<double>> narrow;
  const auto infinity = m::splat<double>(INFINITY);
  auto worst = m::splat(-1.0);
  auto where = worst;
  for (size_t i = 0; i < count; i += m::kLanes<double>) {
    const auto a = hn::PromoteTo(wide, hn::LoadU(narrow, actual + i));
    const auto e = m::load(expected + i);
    const auto binade = hn::And(hn::Max(hn::Abs(e), m::splat(least)), infinity);
    const auto rounded = hn::PromoteTo(wide, hn::DemoteTo(narrow, e));
    const auto same =
        hn::Or(hn::And(hn::IsNaN(a), hn::IsNaN(e)), hn::And(hn::IsInf(a), a == rounded));
    auto error = hn::IfThenZeroElse(same, hn::Abs(a - e) / binade);
    error = hn::IfThenElse(hn::IsNaN(error), infinity, error);
    where = hn::IfThenElse(error > worst, hn::Iota(wide, static_cast<double>(i)), where);
    worst = hn::Max(worst, error);
  }
  const auto leaders = hn::IfThenElseZero(worst == hn::MaxOfLanes(wide, worst), where);
  return static_cast<size_t>(hn::GetLane(hn::MaxOfLanes(wide, leaders)));
}

}  // namespace tensel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tensel {
namespace {

constexpr size_t kBlock = 4096;
constexpr uint32_t kStride = 257;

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

/// Evaluates a function at every float, on every target. Returns from each run of them the one that
/// strays furthest from the double version, which is a hundred times quicker than the reference.
std::vector<float> screen(size_t function) {
  constexpr size_t kRun = 16384;
  std::vector<float> suspects;
  std::vector<float> x(kRun);
  std::vector<float> narrow(kRun);
  std::vector<double> wide_x(kRun);
  std::vector<double> wide(kRun);
  for (uint64_t first = 0; first >> 32 == 0; first += kRun) {
#pragma omp simd
    for (uint32_t i = 0; i < kRun; ++i) {
      wide_x[i] = x[i] = std::bit_cast<float>(static_cast<uint32_t>(first) + i);
    }
    TENSEL_FOR_TARGET(kMathKernels<double>)
    [function](wide_x.data(), wide_x.data(), wide.data(), kRun);
    const auto floor =
        static_cast<double>(reference::error_floor(reference::kFunctions[function].name, x[0]));
    const double least = std::max<double>(floor, std::numeric_limits<float>::min());
    for (const CpuTarget target : supported_cpu_targets()) {
      set_cpu_target(target);
      TENSEL_FOR_TARGET(kMathKernels<float>)[function](x.data(), x.data(), narrow.data(), kRun);
      suspects.push_back(x[TENSEL_FOR_TARGET(furthest)(narrow.data(), wide.data(), least, kRun)]);
    }
  }
  return suspects;
}

/// Prints a function's worst errors, and returns the largest.
template <class T>
double report(size_t function, bool screens, uint64_t samples) {
  const auto& reference = reference::kFunctions[function];
  const auto targets = supported_cpu_targets();
  std::vector<Worst<T>> worst(targets.size());
  std::vector<T> x(kBlock);
  std::vector<T> y(kBlock);
  if (sizeof(T) == 4 && reference.arguments == 1) {
    std::vector<float> chosen = screens ? screen(function) : std::vector<float>();
    for (uint64_t bits = 0; bits >> 32 == 0; bits += kStride) {
      chosen.push_back(std::bit_cast<float>(static_cast<uint32_t>(bits)));
    }
    for (size_t first = 0; first < chosen.size(); first += kBlock) {
      std::copy_n(&chosen[first], std::min(kBlock, chosen.size() - first), x.begin());
      measure(function, x, y, worst);
    }
  }
  std::mt19937_64 random(function);
  for (uint64_t done = 0; done < samples; done += kBlock) {
    for (T& value : x) value = reference::sample<T>(random);
    for (T& value : y) value = reference.arguments == 2 ? reference::sample<T>(random) : 0;
    measure(function, x, y, worst);
  }
  double largest = 0;
  std::print("{:10} {:6}", reference.name, sizeof(T) == 4 ? "float" : "double");
  for (size_t target = 0; target < targets.size(); ++target) {
    const auto [error, at_x, at_y] = worst[target];
    std::print("  {} {:.2f} at {}", name_of(targets[target]), error, at_x);
    if (reference.arguments == 2) std::print(", {}", at_y);
    largest = std::max(largest, error);
  }
  std::println();
  std::fflush(stdout);
  return largest;
}

}  // namespace
}  // namespace tensel

int main(int argc, char** argv) {
  const bool screens = argc > 1 && std::string_view(argv[1]) == "screen";
  const std::vector<const char*> rest(argv + 1 + static_cast<int>(screens), argv + argc);
  const uint64_t samples = rest.empty() ? 1000000 : std::strtoull(rest[0], nullptr, 10);
  if (samples == 0 || rest.size() > 2) {
    std::println(stderr, "usage: math_accuracy [screen] [samples [function]]");
    return 2;
  }
  double largest = 0;
  for (size_t function = 0; function < std::size(tensel::reference::kFunctions); ++function) {
    if (rest.size() > 1 &&
        std::string_view(rest[1]) != tensel::reference::kFunctions[function].name)
      continue;
    largest = std::max(largest, tensel::report<float>(function, screens, samples));
    largest = std::max(largest, tensel::report<double>(function, screens, samples));
  }
  return largest > tensel::reference::kUlpBound ? 1 : 0;
}
#endif
