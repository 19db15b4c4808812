// Times the registered benchmarks.
#include "harness.h"

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <print>

namespace bench {
namespace {

// Best nanoseconds per call over about 0.4 s. Short closures are timed in batches.
double best_time(Work& work) {
  constexpr double kWarmUp = 5e7, kBudget = 4e8, kShortestBatch = 5e4;
  const auto time = [&](int64_t calls) {
    const auto start = std::chrono::steady_clock::now();
    work.repeat(calls);
    const auto elapsed = std::chrono::steady_clock::now() - start;
    return std::chrono::duration<double, std::nano>(elapsed).count();
  };
  int64_t calls = 1;
  for (double spent = 0; spent < kWarmUp;) {
    const double t = time(calls);
    spent += t;
    if (t < kShortestBatch) calls *= 2;
  }
  double best = std::numeric_limits<double>::infinity(), spent = 0;
  for (int samples = 0; samples < 3 || spent < kBudget; ++samples) {
    const double t = time(calls);
    spent += t;
    best = std::min(best, t / static_cast<double>(calls));
  }
  return best;
}

// Throws if the checksum is not finite or is different after the timed calls.
void run_one(const Entry& entry) {
  Work work = entry.setup();
  const double checksum = work.checksum();
  if (!std::isfinite(checksum)) throw std::runtime_error("checksum is not finite");
  const double best = best_time(work);
  if (!(std::abs(work.checksum() - checksum) <= 1e-5 * std::abs(checksum)))
    throw std::runtime_error("checksum changed between calls");
  std::println("{}\t{:.9g}\t{:.9g}", entry.name, best, checksum);
}

// A benchmark that throws prints "nan nan", with the reason on stderr; the rest still run.
int run(int argc, char** argv) {
  const int threads = argc > 1 ? std::stoi(argv[1]) : 1;
  const std::string filter = argc > 2 ? argv[2] : "";
  if (threads < 1 || argc > 3) {
    std::println(stderr, "usage: {} [threads] [name-filter]", argv[0]);
    return 2;
  }
  at::set_num_threads(threads);
  for (const Entry& entry : registry()) {
    if (!entry.name.contains(filter)) continue;
    const auto fail = [&](const char* reason) {
      std::println(stderr, "{}: {}", entry.name, reason);
      std::println("{}\tnan\tnan", entry.name);
    };
    try {
      run_one(entry);
    } catch (const std::exception& error) {
      fail(error.what());
    } catch (...) {
      fail("unknown exception");
    }
    std::fflush(stdout);
  }
  return 0;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) { return bench::run(argc, argv); }
