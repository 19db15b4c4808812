// One thread's share of a planned product: it cuts blocks, copies them as needed and calls kernels.
#pragma once

#include <array>
#include <cstdint>

#include "tensel/cpu/buffer.h"
#include "tensel/cpu/gemm_plan.h"

namespace tensel::cpu {

struct IndexRange {
  int64_t first;
  int64_t count;
};

class GemmWorker {
 public:
  GemmWorker(const GemmProblem& problem, const GemmPlan& plan, const GemmKernels& kernels);

  /// Computes a rectangle of one batch's c.
  void compute(int64_t batch, IndexRange rows, IndexRange columns);

 private:
  void compute_region(int64_t batch, IndexRange rows, IndexRange columns);
  /// A block of b as its kernel reads it.
  Matrix fetch_b(int64_t batch, IndexRange depth, IndexRange columns);
  Matrix copy_b(int64_t batch, IndexRange depth, IndexRange columns);
  Matrix pack_panels(const Matrix& b, int64_t k, int64_t n);
  void multiply_block(Product& block);
  /// Copies to contiguous rows of the accumulator's dtype.
  Matrix gather(Buffer& buffer, Matrix source, ScalarType dtype, int64_t rows, int64_t columns);
  /// The reverse of gather, to the output's dtype.
  void scatter(const Matrix& target, Matrix source, int64_t rows, int64_t columns);

  const GemmProblem& problem_;
  const GemmPlan& plan_;
  const GemmKernels& kernels_;
  ScalarType accumulator_;
  int64_t width_;
  std::array<int64_t, 4> fetched_{-1};  // Which block of b was last fetched, and where it is.
  Matrix fetched_b_;
  Buffer a_, b_, c_, panels_, requested_, narrow_;
};

}  // namespace tensel::cpu
