// Times cpu::gemm against a CBLAS, each on one thread. An argument keeps the cases that contain it.
#include "tensel/cpu/gemm.h"

#include <cblas.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <print>
#include <random>
#include <string>
#include <vector>

#include "tensel/core/allocator.h"
#include "tensel/runtime/parallel.h"

namespace {

struct Case {
  int m, n, k;
  const char* layout = "NN";  ///< Whether a and b are normal or transposed.
  int batches = 1;
};

std::vector<Case> cases() {
  std::vector<Case> all = {{3, 3, 3, "NN", 20000},
                           {4, 4, 4, "NT", 5000},
                           {16, 16, 16, "NN", 500},
                           {128, 128, 32, "NT"},
                           {128, 128, 32},
                           {128, 32, 128},
                           {20000, 24, 32},
                           {20000, 3, 3, "NT"},
                           {3, 3, 100000, "TN"},
                           {32, 32, 20000, "TN"},
                           {1000, 10, 784, "NT"},
                           {1000, 1000, 8},
                           {64, 3136, 576},
                           {1, 1, 1000},
                           {1, 1, 4000000},
                           {20000, 1, 32},
                           {1, 32, 20000},
                           {64, 1, 64},
                           {1, 64, 64},
                           {12, 384, 1536, "NT"},
                           {2048, 2048, 2048}};
  for (const char* layout : {"NN", "NT"}) {
    all.push_back({1, 3072, 768, layout});
    for (const int m : {2, 4, 7, 12, 20, 32, 48, 128}) all.push_back({m, 1536, 384, layout});
    all.push_back({12, 4096, 1024, layout});
  }
  for (const int n : {2, 3, 4, 6, 9, 12, 17, 20, 24, 32, 35, 50, 128, 512})
    all.push_back({n, n, n});
  for (const char* layout : {"NN", "NT", "TN", "TT"}) {
    for (const int n : {8, 16, 64, 100, 256, 1024}) all.push_back({n, n, n, layout});
  }
  return all;
}

/// Seconds per call, over enough calls to outlast the clock's noise.
template <class Body>
double seconds_per_call(const Body& body, int64_t calls) {
  const auto start = std::chrono::steady_clock::now();
  for (int64_t i = 0; i < calls; ++i) body();
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  return elapsed.count() / static_cast<double>(calls);
}

/// The routine that NumPy would pick.
template <class T>
void blas_multiply(const Case& shape, const T* a, const T* b, T* c) {
  const auto pick = [](auto for_float, auto for_double) {
    if constexpr (std::is_same_v<T, float>) {
      return for_float;
    } else {
      return for_double;
    }
  };
  const auto [m, n, k, layout, batches] = shape;
  const auto flag = [](bool transposed) { return transposed ? CblasTrans : CblasNoTrans; };
  const bool a_transposed = layout[0] == 'T';
  const bool b_transposed = layout[1] == 'T';
  if (m == 1 && n == 1) {
    *c = pick(cblas_sdot, cblas_ddot)(k, a, 1, b, 1);
  } else if (m == 1 || n == 1) {
    const bool by_columns = m == 1 ? !b_transposed : a_transposed;
    const int columns = by_columns ? m * n : k;
    pick(cblas_sgemv, cblas_dgemv)(CblasRowMajor, flag(by_columns), by_columns ? k : m * n, columns,
                                   1, m == 1 ? b : a, columns, m == 1 ? a : b, 1, 0, c, 1);
  } else {
    pick(cblas_sgemm, cblas_dgemm)(CblasRowMajor, flag(a_transposed), flag(b_transposed), m, n, k,
                                   1, a, a_transposed ? m : k, b, b_transposed ? k : n, 0, c, n);
  }
}

/// Prints one line, and returns how many times faster tensel is.
template <class T>
double compare(const std::string& name, const Case& shape) {
  const int64_t m = shape.m;
  const int64_t n = shape.n;
  const int64_t k = shape.k;
  const int64_t batches = shape.batches;
  const tensel::Scratch<T> a(batches * m * k);
  const tensel::Scratch<T> b(batches * k * n);
  const tensel::Scratch<T> c(batches * m * n);
  const auto draw = [random = std::minstd_rand(1)]() mutable { return T(random() % 1000) / 999; };
  std::generate_n(a.data(), batches * m * k, draw);
  std::generate_n(b.data(), batches * k * n, draw);

  const auto matrix = [](T* data, int64_t rows, int64_t columns, char layout) {
    return layout == 'T' ? tensel::cpu::Matrix{data, 1, rows, rows * columns}
                         : tensel::cpu::Matrix{data, columns, 1, rows * columns};
  };
  const auto ours = [&] {
    tensel::cpu::gemm(tensel::dtype_of<T>, {batches, m, n, k},
                      matrix(a.data(), m, k, shape.layout[0]),
                      matrix(b.data(), k, n, shape.layout[1]), matrix(c.data(), m, n, 'N'));
  };
  const auto theirs = [&] {
    for (int64_t i = 0; i < batches; ++i) {
      blas_multiply(shape, &a[i * m * k], &b[i * k * n], &c[i * m * n]);
    }
  };
  const auto flops = static_cast<double>(2 * batches * m * n * k);
  const auto calls = static_cast<int64_t>(5e6 / (flops + 5e3)) + 1;
  const int rounds = std::clamp(static_cast<int>(8e9 / flops), 2, 20);
  double our_best = INFINITY;
  double their_best = INFINITY;
  for (int round = 0; round < rounds; ++round) {
    our_best = std::min(our_best, seconds_per_call(ours, calls));
    their_best = std::min(their_best, seconds_per_call(theirs, calls));
  }
  std::println("{:32} {:12.3f} us {:6.1f} GFLOPS {:6.2f}x", name, our_best * 1e6,
               flops / our_best / 1e9, their_best / our_best);
  return their_best / our_best;
}

}  // namespace

int main(int argc, char** argv) {
  tensel::set_num_threads(1);
  double log_sum = 0;
  double worst = INFINITY;
  int count = 0;
  for (const bool wide : {false, true}) {
    for (const Case& shape : cases()) {
      const std::string name = std::string(wide ? "double " : "float ") + shape.layout + " " +
                               std::to_string(shape.batches) + "*" + std::to_string(shape.m) + "x" +
                               std::to_string(shape.n) + "x" + std::to_string(shape.k);
      if (argc > 1 && !name.contains(argv[1])) continue;
      const double ratio = wide ? compare<double>(name, shape) : compare<float>(name, shape);
      log_sum += std::log(ratio);
      worst = std::min(worst, ratio);
      ++count;
    }
  }
  std::println("geometric mean {:.2f}x, worst {:.2f}x", std::exp(log_sum / count), worst);
}
