// Simplifies a product, and shares it among threads.
#include "tensel/cpu/gemm.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "tensel/core/allocator.h"
#include "tensel/core/dims.h"
#include "tensel/core/visit_dtype.h"
#include "tensel/cpu/gemm_widened.h"
#include "tensel/cpu/gemm_worker.h"
#include "tensel/cpu/staging.h"
#include "tensel/runtime/parallel.h"

namespace tensel::cpu {
namespace {

/// About how many elements of cheap work one batch is worth.
int64_t work_of(const GemmShape& shape) {
  const auto m = static_cast<double>(shape.m);
  const auto n = static_cast<double>(shape.n);
  const auto k = static_cast<double>(shape.k);
  return static_cast<int64_t>(std::min(m * n * k / 8 + (m * k + k * n + m * n) / 2 + 16, 1e15));
}

/// Gives strides that do not matter the value that kernels like, and drops terms that are zero.
TENSEL_ALWAYS_INLINE void simplify(GemmProblem& problem) {
  auto& [shape, alpha, a, b, beta, addend, c] = problem.product;
  if (!beta.cast<bool>()) addend.data = nullptr;
  if (shape.k == 0 || !alpha.cast<bool>()) {
    shape.k = 0;
    alpha = 1;
    a = b = {c.data, 0, 0};
    problem.packer = nullptr;
  }
  if (shape.batches > 1 && b.batch_stride == 0 && problem.packer == nullptr) {
    if (shape.m == 1) {
      for (Matrix* matrix : {&a, &addend, &c}) matrix->row_stride = matrix->batch_stride;
    }
    const auto stacks = [m = shape.m](const Matrix& matrix) {
      return matrix.data == nullptr || matrix.batch_stride == m * matrix.row_stride;
    };
    if (stacks(a) && stacks(addend) && stacks(c)) shape.m *= std::exchange(shape.batches, 1);
  }
  if (shape.m == 1) a.row_stride = addend.row_stride = c.row_stride = 1;
  if (shape.n == 1) b.column_stride = addend.column_stride = c.column_stride = 1;
  if (shape.k == 1) a.column_stride = b.row_stride = 1;
}

constexpr int64_t kSerialRows = 1024;  // Of small products, too few to share among threads.

/// The kernels, if `small` takes this product.
TENSEL_ALWAYS_INLINE const GemmKernels* small_kernels(ScalarType dtype,
                                                      const ProductView& product) {
  const int64_t n = product.shape.n;
  const int64_t k = product.shape.k;
  if ((dtype != kFloat && dtype != kDouble) || k > kSmallDepth) return nullptr;
  // One or two columns leave most lanes idle, where other kernels fill them along m or k.
  if ((n == 1 || (n == 2 && k >= 16)) && product.shape.m * k > 128) return nullptr;
  const auto has_rows = [&](const Matrix& matrix) { return matrix.column_stride == 1 || n == 1; };
  if (!has_rows(product.c) || (product.beta.cast<bool>() && !has_rows(product.addend)))
    return nullptr;
  const GemmKernels& kernels = gemm_kernels(dtype);
  return n <= kernels.small_columns ? &kernels : nullptr;
}

/// Shares out the batches, or else the rows of the only one.
TENSEL_NOINLINE void multiply_many_small(const Product& product, const GemmKernels& kernels,
                                         int64_t width) {
  const auto [batches, m, n, k] = product.shape;
  const bool by_batch = batches > 1;
  const int64_t grain = grain_for((by_batch ? m : 1) * (k + n));
  parallel_for(0, by_batch ? batches : m, grain, [&](int64_t first, int64_t last) {
    Product share = product;
    (by_batch ? share.shape.batches : share.shape.m) = last - first;
    for (Matrix* matrix : {&share.a, &share.addend, &share.c}) {
      *matrix = part_of(*matrix, width, by_batch ? first : 0, by_batch ? 0 : first, 0);
    }
    if (by_batch) share.b = part_of(share.b, width, first, 0, 0);
    kernels.small(share.view());
  });
}

/// One of `parts` nearly equal ranges, which start at multiples of `unit`.
IndexRange share_of(int64_t size, int64_t unit, int64_t part, int64_t parts) {
  const int64_t units = ceil_div(size, unit);
  const int64_t first = units * part / parts * unit;
  return {first, std::min(size, units * (part + 1) / parts * unit) - first};
}

/// Cuts each batch into a grid whose cells copy and read as little as possible.
int64_t choose_row_parts(const GemmShape& shape, int64_t parts, int64_t column_unit) {
  int64_t best = parts;
  int64_t least = INT64_MAX;
  for (int64_t row_parts = 1; row_parts <= parts; ++row_parts) {
    if (parts % row_parts != 0) continue;
    const int64_t rows = ceil_div(shape.m, row_parts);
    const int64_t columns = pad_to(ceil_div(shape.n, parts / row_parts), column_unit);
    const int64_t cost = (rows + 8) * (columns + 8);
    if (cost < least) {
      least = cost;
      best = row_parts;
    }
  }
  return best;
}

/// For batches that are each one block.
void run_batches(const GemmProblem& problem, const GemmPlan& plan, const GemmKernels& kernels,
                 int64_t first, int64_t last) {
  const Product& whole = problem.product;
  const int64_t width = element_size(problem.input_dtype);
  // A small b is read across its rows, and is gone before the processor has seen a pattern.
  const bool prefetches = plan.method == GemmMethod::Outer && whole.b.batch_stride != 0 &&
                          whole.b.batch_stride * width <= 16384 &&
                          (last - first) * whole.b.batch_stride * width > (1 << 20);
  Product one = whole;
  for (int64_t batch = first; batch < last; ++batch) {
    for (const auto matrix : {&Product::a, &Product::b, &Product::addend, &Product::c}) {
      (one.*matrix).data = part_of(whole.*matrix, width, batch, 0, 0).data;
    }
    if (prefetches && batch + 1 < last)
      prefetch_rows(part_of(one.b, width, 1, 0, 0), width, 1, whole.b.batch_stride);
    run_kernel(one, plan, kernels);
  }
}

void multiply_blocked(GemmProblem& problem, const GemmKernels& kernels) {
  const GemmPlan plan = plan_gemm(problem, kernels);
  const GemmShape& shape = problem.product.shape;
  const int64_t work = work_of(shape);
  if (shape.batches == 1 && work < 2 * kGrainSize) {
    if (plan.is_one_block) return run_kernel(problem.product, plan, kernels);
    return GemmWorker(problem, plan, kernels).compute(0, {0, shape.m}, {0, shape.n});
  }
  const int64_t threads = available_threads();
  int64_t parts = 1;
  if (shape.batches < 8 * threads) {
    parts = std::clamp<int64_t>(work / kGrainSize, 1, threads / std::gcd(threads, shape.batches));
  }
  const int64_t row_parts = choose_row_parts(shape, parts, kernels.panel_columns);
  const int64_t column_parts = parts / row_parts;
  parallel_for(0, shape.batches * parts, grain_for(work / parts), [&](int64_t first, int64_t last) {
    if (parts == 1 && plan.is_one_block) return run_batches(problem, plan, kernels, first, last);
    GemmWorker worker(problem, plan, kernels);
    for (int64_t task = first; task < last; ++task) {
      if (parts == 1) {
        worker.compute(task, {0, shape.m}, {0, shape.n});
        continue;
      }
      const int64_t cell = task % parts;
      worker.compute(task / parts, share_of(shape.m, 2, cell / column_parts, row_parts),
                     share_of(shape.n, kernels.panel_columns, cell % column_parts, column_parts));
    }
  });
}

/// Into how many slices to cut the depth of a product with few results: threads then have
/// something to share, and long sums stay accurate.
int64_t depth_slices(const GemmProblem& problem) {
  const auto [batches, m, n, k] = problem.product.shape;
  if (k < 16384 || batches > 8 || m * n > 16384 || problem.packer != nullptr) return 1;
  return std::min({k / 8192, (int64_t{1} << 18) / (m * n), int64_t{128}});
}

void multiply_sliced(const GemmProblem& problem, const GemmKernels& kernels, int64_t slices,
                     int64_t batch) {
  const Product& whole = problem.product;
  const int64_t m = whole.shape.m;
  const int64_t n = whole.shape.n;
  const ScalarType accumulator = accumulator_dtype(problem.input_dtype);
  const int64_t width = element_size(accumulator);
  const int64_t input_width = element_size(problem.input_dtype);
  const Scratch<char> memory(slices * m * n * width);
  const Matrix partials{memory.data(), n, 1, m * n};

  const int64_t grain = grain_for(work_of(whole.shape) / slices);
  parallel_for(0, slices, grain, [&](int64_t first, int64_t last) {
    for (int64_t slice = first; slice < last; ++slice) {
      const IndexRange depth = share_of(whole.shape.k, 64, slice, slices);
      const Product product{{1, m, n, depth.count},
                            1,
                            part_of(whole.a, input_width, batch, 0, depth.first),
                            part_of(whole.b, input_width, batch, depth.first, 0),
                            0,
                            {},
                            part_of(partials, width, slice, 0, 0)};
      GemmProblem part{product, problem.input_dtype, accumulator, nullptr};
      simplify(part);
      multiply_blocked(part, kernels);
    }
  });

  // Each row of c is a row of ones times that row's slices.
  int64_t one = 0;
  Scalar(1).store(&one, accumulator);
  const auto rows_as_batches = [&](const Matrix& matrix) {
    void* data = part_of(matrix, element_size(problem.output_dtype), batch, 0, 0).data;
    return Matrix{data, 1, matrix.column_stride, matrix.row_stride};
  };
  const Product product{{m, 1, n, slices},
                        whole.alpha,
                        {&one, 0, 0},
                        {memory.data(), m * n, 1, n},
                        whole.beta,
                        rows_as_batches(whole.addend),
                        rows_as_batches(whole.c)};
  GemmProblem total{product, accumulator, problem.output_dtype, nullptr};
  multiply_blocked(total, kernels);
}

TENSEL_NOINLINE void multiply(ScalarType dtype, const ProductView& view,
                              const PanelPacker* packer) {
  check_dtype(dtype, kNumericDtypes);
  if (view.shape.batches == 0 || view.shape.m == 0 || view.shape.n == 0) return;
  GemmProblem problem{{view.shape, view.alpha, view.a, view.b, view.beta, view.addend, view.c},
                      dtype,
                      dtype,
                      packer};
  simplify(problem);
  const GemmShape& shape = problem.product.shape;
  if (const GemmKernels* small = small_kernels(dtype, problem.product.view());
      small != nullptr && packer == nullptr) {
    return multiply_many_small(problem.product, *small, element_size(dtype));
  }
  if (packer == nullptr && suits_widening(dtype, shape))
    return multiply_widened(dtype, problem.product.view());
  const GemmKernels& kernels = gemm_kernels(dtype);
  const int64_t slices = depth_slices(problem);
  if (slices == 1) return multiply_blocked(problem, kernels);
  for (int64_t batch = 0; batch < shape.batches; ++batch) {
    multiply_sliced(problem, kernels, slices, batch);
  }
}

/// Whether the product is a matrix times its own transpose, and large enough to gain from that.
bool is_symmetric(const ProductView& product) {
  const auto& [shape, alpha, a, b, beta, addend, c] = product;
  return shape.batches == 1 && shape.m == shape.n && shape.m >= 192 && shape.k >= 64 &&
         a.data == b.data && a.row_stride == b.column_stride && a.column_stride == b.row_stride &&
         !beta.cast<bool>();
}

/// Computes the square blocks on and below the diagonal, and mirrors the latter.
TENSEL_NOINLINE void multiply_symmetric(ScalarType dtype, const ProductView& product) {
  const int64_t width = element_size(dtype);
  const int64_t size = product.shape.m;
  const int64_t side = std::clamp<int64_t>(size / 6 / 48 * 48, 48, 384);
  const int64_t sides = ceil_div(size, side);
  const int64_t blocks = sides * (sides + 1) / 2;
  // If blocks are too few to go round, the threads share each in turn.
  const int64_t grain = blocks < available_threads() ? blocks : 1;
  parallel_for(0, blocks, grain, [&](int64_t first, int64_t last) {
    for (int64_t block = first; block < last; ++block) {
      int64_t i = 0;
      int64_t j = block;
      while (j > i) j -= ++i;
      const GemmShape shape{1, std::min(side, size - i * side), std::min(side, size - j * side),
                            product.shape.k};
      const Matrix below = part_of(product.c, width, 0, i * side, j * side);
      multiply(dtype,
               {shape, product.alpha, part_of(product.a, width, 0, i * side, 0),
                part_of(product.b, width, 0, 0, j * side), product.beta, below, below},
               nullptr);
      if (i == j) continue;
      convert_matrix(part_of(product.c, width, 0, j * side, i * side), dtype, below.transposed(),
                     dtype, shape.n, shape.m);
    }
  });
}

/// Computes a tiny product whose rows are too long for `small`, if that takes pieces of them.
bool multiply_in_pieces(ScalarType dtype, const ProductView& product) {
  const auto& [shape, alpha, a, b, beta, addend, c] = product;
  const int64_t step = gemm_kernels(dtype).small_columns;
  GemmShape piece{1, shape.m, step, shape.k};
  const GemmKernels* kernels = small_kernels(dtype, {piece, alpha, a, b, beta, addend, c});
  for (int64_t first = 0; kernels != nullptr && first < shape.n; first += step) {
    piece.n = std::min(step, shape.n - first);
    const auto part = [&](const Matrix& matrix) {
      return part_of(matrix, element_size(dtype), 0, 0, first);
    };
    kernels->small({piece, alpha, a, part(product.b), beta, part(product.addend), part(product.c)});
  }
  return kernels != nullptr;
}

/// Computes a cache-sized row times a matrix, if that needs no plan.
bool multiply_row(ScalarType dtype, const Product& product) {
  const auto& [shape, alpha, a, b, beta, addend, c] = product;
  if (c.column_stride != 1 || (beta.cast<bool>() && addend.column_stride != 1)) return false;
  const GemmKernels& kernels = gemm_kernels(dtype);
  const bool has_columns = b.row_stride == 1 && a.column_stride == 1 && shape.k >= kernels.lanes;
  if (!has_columns && b.column_stride != 1) return false;
  if (has_columns) {
    kernels.plain.dot(product);
  } else if (shape.n % (8 * kernels.lanes) == 0) {
    kernels.outer(product, kernels.panel_columns);
  } else {
    kernels.plain.row_sum(product, shape.n <= kernels.lanes);
  }
  return true;
}

/// Computes one float or double product of few rows, if it is so small that a plan would not pay.
TENSEL_NOINLINE bool multiply_unplanned(ScalarType dtype, const ProductView& product) {
  const auto& [shape, alpha, a, b, beta, addend, c] = product;
  const auto [batches, m, n, k] = shape;
  if (n > kGrainSize || k > kGrainSize) return false;
  if ((m == 1) != (n == 1) && m * n * k <= kGrainSize && k <= 2048) {
    const Product whole{shape, alpha, a, b, beta, beta.cast<bool>() ? addend : Matrix(), c};
    if (multiply_row(dtype, m == 1 ? whole : whole.transposed())) return true;
  }
  return b.column_stride != 1 && m * n * k <= 1536 && n <= 64 && multiply_in_pieces(dtype, product);
}

}  // namespace

void gemm(ScalarType dtype, const GemmShape& shape, const Scalar& alpha, const Matrix& a,
          const Matrix& b, const Scalar& beta, const Matrix& addend, const Matrix& c) {
  const ProductView product{shape, alpha, a, b, beta, addend, c};
  const bool few_rows = shape.batches == 1 && shape.m <= kSerialRows;
  if (few_rows && shape.m > 0 && shape.n > 0 && shape.k > 0 && alpha.cast<bool>()) {
    const bool is_dot = shape.m == 1 && shape.n == 1 && a.column_stride == 1 && b.row_stride == 1;
    if (is_dot && shape.k <= 2048 && (dtype == kFloat || dtype == kDouble)) {
      return gemm_kernels(dtype).plain.single_dot(product);
    }
    if (const GemmKernels* kernels = small_kernels(dtype, product)) return kernels->small(product);
    if (suits_widening(dtype, shape)) return multiply_widened(dtype, product);
    if ((dtype == kFloat || dtype == kDouble) && multiply_unplanned(dtype, product)) return;
  }
  is_symmetric(product) ? multiply_symmetric(dtype, product) : multiply(dtype, product, nullptr);
}

void gemm(ScalarType dtype, const GemmShape& shape, const Scalar& alpha, const Matrix& a,
          PanelPacker b, const Scalar& beta, const Matrix& addend, const Matrix& c) {
  multiply(dtype, {shape, alpha, a, {}, beta, addend, c}, &b);
}

}  // namespace tensel::cpu
