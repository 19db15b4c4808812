// What generated code tells the drivers about a formula or a reduction.
#pragma once

#include <cstdint>

#include "tensel/core/device.h"
#include "tensel/core/dtype.h"

namespace tensel {

struct IterationPlan;

namespace cpu {

/// One operand of an inner loop. Each row has contiguous elements, or one for every position.
struct Stream {
  Stream() = default;
  Stream(char* data, bool repeats, int64_t row_stride = 0)
      : data(data), row_stride(row_stride), repeats(repeats), bypasses_cache(false) {}

  char* row(int64_t r) const { return data + r * row_stride; }

  char* data;
  int64_t row_stride;
  bool repeats;
  /// For a result whose rows are whole cache lines: whether it may go around the cache.
  bool bypasses_cache;
};

/// A formula's inner loop for one dtype. `columns` is at least `lanes`.
struct Loop {
  void (*run)(const Stream* streams, int64_t columns, int64_t rows);
  int64_t lanes;
};

/// A reduction's inner loops for one dtype, whose totals are of its math dtype. Rows are
/// contiguous, `row_stride` bytes apart.
struct Fold {
  using Function = void (*)(char* results, const char* data, int64_t row_stride, int64_t columns,
                            int64_t rows);
  Function each_row;
  Function each_column;
};

}  // namespace cpu

/// Runs a plan on a GPU, computing in `dtype`.
using CudaLauncher = void (*)(const IterationPlan& plan, ScalarType dtype, Device device);

#ifdef TENSEL_WITH_CUDA
#define TENSEL_IF_CUDA(...) __VA_ARGS__
#else
#define TENSEL_IF_CUDA(...) nullptr
#endif

/// A formula's operands are numbered with the results first, then the inputs.
struct Formula {
  int result_count;
  /// A bit for each operand that is bool whatever dtype the formula computes in.
  uint32_t masks;
  /// Whether a number outside the dtype's range is computed with, rather than refused.
  bool wraps_numbers;
  /// About how many additions an element takes as long as, which says when threads pay.
  int cost;
  cpu::Loop (*cpu)(ScalarType dtype);
  CudaLauncher cuda;

  bool is_mask(int operand) const { return ((masks >> operand) & 1U) != 0; }
  /// The dtype in which the loop for `dtype` reads or writes an operand.
  ScalarType loop_dtype(int operand, ScalarType dtype) const {
    return is_mask(operand) ? kBool : dtype;
  }
};

struct DeclaredReduction {
  /// Applied to the inputs before they are combined; null for a lone input as it is.
  const Formula* map;
  /// Applied to the totals; its first inputs are a total and the count. May be null.
  const Formula* finish;
  /// Whether reducing nothing is an error, because the identity is no answer.
  bool needs_elements;
  /// Whether it adds, which bytes can do many at a time.
  bool is_sum;
  cpu::Fold (*cpu)(ScalarType dtype);
  /// Folds that apply the map as they read a lone floating input. May be null.
  cpu::Fold (*cpu_mapping)(ScalarType dtype);
  CudaLauncher cuda;

  /// The loops that read a lone input of this dtype where it lies, if there are any.
  cpu::Fold direct_fold(ScalarType dtype) const {
    if (map == nullptr) return cpu(dtype);
    return cpu_mapping != nullptr ? cpu_mapping(dtype) : cpu::Fold{};
  }
};

}  // namespace tensel
