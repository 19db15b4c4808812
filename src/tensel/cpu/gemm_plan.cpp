#include "tensel/cpu/gemm_plan.h"

#include <algorithm>

#include "tensel/core/dims.h"

namespace tensel::cpu {
namespace {

constexpr int64_t kL1Bytes = 16 << 10;  // What an operand may take of the smallest usual caches.
constexpr int64_t kL2Bytes = 192 << 10;
constexpr int64_t kFewRows = 32;  // Too few to repay packing b.
constexpr int64_t kMostDotRows = 64;

/// Estimates cycles, only to rank the ways of computing one product.
class CostModel {
 public:
  CostModel(const GemmKernels& kernels, int64_t width) : lanes_(kernels.lanes), width_(width) {}

  /// Whether the outer kernel would miss the cache at each step along a row of `a`.
  bool scatters_a(const Product& product) const {
    return product.a.column_stride * width_ >= 512 && product.shape.k > 8;
  }

  double outer(const Product& product) const {
    const auto [m, n, k] = sizes_of(product);
    const int64_t whole = pad_to(product.shape.n, lanes_) >> __builtin_ctzll(lanes_);
    const auto vectors = static_cast<double>(whole);
    const double lone_vector = whole % 2 == 1 ? m / kTileRows : 0;
    const double step = std::max(m * vectors / 2 + lone_vector, 4.0);
    const double ragged = (product.shape.n & (lanes_ - 1)) != 0 ? 6 * m + 3 * k : 0;
    return k * step + m * vectors + ragged + copy(product.b, k * n) + copy(product.c, m * n) +
           (scatters_a(product) ? copy(product.a, m * k) : 0);
  }

  double dot(const Product& product) const {
    if (product.shape.m > kMostDotRows || product.shape.k < 2 * lanes_) return __builtin_inf();
    const auto [m, n, k] = sizes_of(product);
    const auto columns = static_cast<double>(pad_to(product.shape.n, kDotColumns));
    return m * columns * (0.55 * k / static_cast<double>(lanes_) + 3) + copy(product.a, m * k) +
           copy(product.b.transposed(), k * n) + copy(product.c, m * n);
  }

 private:
  struct Sizes {
    double m, n, k;
  };
  static Sizes sizes_of(const Product& product) {
    const GemmShape& shape = product.shape;
    return {static_cast<double>(shape.m), static_cast<double>(shape.n),
            static_cast<double>(shape.k)};
  }

  /// Making a matrix's rows contiguous.
  double copy(const Matrix& matrix, double elements) const {
    if (matrix.column_stride == 1) return 0;
    return 40 + elements * (matrix.row_stride == 1 ? 0.15 * static_cast<double>(width_) : 1.5);
  }

  int64_t lanes_;
  int64_t width_;
};

GemmMethod choose_method(GemmProblem& problem, const GemmKernels& kernels, const CostModel& model) {
  Product& product = problem.product;
  const auto [batches, m, n, k] = product.shape;
  if (problem.packer != nullptr) return GemmMethod::Outer;
  if (m == 1 && n == 1) return GemmMethod::SingleDot;
  if (m == 1 || n == 1) {
    if (n == 1) product = product.transposed();
    const bool has_columns = product.b.row_stride == 1 && k >= kernels.lanes;
    return has_columns ? GemmMethod::Dot : GemmMethod::RowSum;
  }
  if (product.b.column_stride == 1 && product.c.column_stride == 1 && n > kernels.lanes &&
      !model.scatters_a(product) && (product.a.row_stride != 1 || n % kernels.lanes == 0)) {
    return GemmMethod::Outer;
  }
  const Product transposed = product.transposed();
  const double outer[] = {model.outer(product), model.outer(transposed)};
  const double dot[] = {model.dot(product), model.dot(transposed)};
  const bool flip = std::min(outer[1], dot[1]) < std::min(outer[0], dot[0]);
  if (flip) product = transposed;
  return dot[flip ? 1 : 0] < outer[flip ? 1 : 0] ? GemmMethod::Dot : GemmMethod::Outer;
}

/// The size of equal blocks, no longer than `most`, that cover `size`.
int64_t even_block(int64_t size, int64_t most, int64_t unit) {
  return size <= most ? size : ceil_div(ceil_div(size, ceil_div(size, most)), unit) * unit;
}

void block_outer(GemmPlan& plan, const GemmProblem& problem, const GemmKernels& kernels,
                 int64_t width) {
  const Matrix& b = problem.product.b;
  const auto [batches, m, n, k] = problem.product.shape;
  const int64_t panel = kernels.panel_columns;
  const bool copied = problem.packer != nullptr || element_size(problem.input_dtype) != width;
  const int64_t b_bytes = k * std::max(b.row_stride, n) * width;
  const bool large = b_bytes > 4 * kL1Bytes && b.row_stride * width > 256;
  // Rows a multiple of 1 KB apart share a few cache sets, and do not stay in L1 between strips.
  const bool aliased = large && b.row_stride * width % 1024 == 0;
  if (problem.packer != nullptr) {
    plan.pack_b = m > 4 * kFewRows;
  } else {
    const int64_t most_rows = b_bytes <= kL1Bytes ? 4 * kFewRows
                              : aliased           ? 2 * kTileRows
                                                  : kFewRows;
    plan.pack_b = b.column_stride != 1 || m > most_rows;
  }
  // In place, a large b is read a few rows at a time, so that memory is read in long runs.
  const bool shallow = large && !plan.pack_b && problem.packer == nullptr;
  const int64_t shallow_depth = m <= 8 ? 16 : aliased ? 128 : 32;
  plan.block_depth = even_block(k, shallow ? shallow_depth : copied ? 256 : 384, 8);
  const int64_t block_bytes = copied && !plan.pack_b ? kL2Bytes / 2 : kL2Bytes;
  plan.block_columns = n;
  if (plan.block_depth * n * width > block_bytes) {
    plan.block_columns = even_block(n, block_bytes / (plan.block_depth * width), panel);
  }
  if (shallow) plan.region_columns = even_block(n, kL2Bytes / 2 / (m * width), panel);
}

/// For every method but Outer.
void block_few_rows(GemmPlan& plan, const GemmProblem& problem, int64_t width) {
  const Product& product = problem.product;
  const auto [batches, m, n, k] = product.shape;
  const bool by_rows = plan.method == GemmMethod::RowSum;
  plan.pack_a = !by_rows && product.a.column_stride != 1;
  plan.pack_b = (by_rows ? product.b.column_stride : product.b.row_stride) != 1;
  plan.kernel_widens_b = is_float16(problem.input_dtype) && m <= 2 && !plan.pack_b &&
                         (plan.method != GemmMethod::SingleDot || !plan.pack_a);
  const bool copied =
      plan.pack_b || (element_size(problem.input_dtype) != width && !plan.kernel_widens_b);
  const int64_t depth_bytes = by_rows && copied ? 128 : m == 1 && !copied ? kL1Bytes : kL1Bytes / 4;
  plan.block_depth = even_block(k, depth_bytes >> __builtin_ctzll(width), 16);
  // Padding shortens the last block, which for Dot must not fall under a vector.
  while (!by_rows && k > plan.block_depth && (k - 1) % plan.block_depth < 15) {
    plan.block_depth += 16;
  }
  plan.block_columns = n;
  const int64_t block_bytes = plan.pack_b && !by_rows ? kL2Bytes / 4 : kL1Bytes;
  if (copied && plan.block_depth * n * width > block_bytes) {
    plan.block_columns =
        pad_to(ceil_div(block_bytes, plan.block_depth * width), by_rows ? 16 : kDotColumns);
  }
}

}  // namespace

GemmPlan plan_gemm(GemmProblem& problem, const GemmKernels& kernels) {
  const ScalarType accumulator = accumulator_dtype(problem.input_dtype);
  const int64_t width = element_size(accumulator);
  const CostModel model(kernels, width);
  GemmPlan plan{};
  plan.method = choose_method(problem, kernels, model);

  const Product& product = problem.product;
  plan.has_short_rows = product.shape.n <= kernels.lanes;
  plan.region_rows = product.shape.m;
  plan.region_columns = product.shape.n;
  if (plan.method == GemmMethod::Outer) {
    plan.pack_a = model.scatters_a(product);
    block_outer(plan, problem, kernels, width);
  } else {
    block_few_rows(plan, problem, width);
  }

  const int64_t addend_step = product.addend.data != nullptr ? product.addend.column_stride : 1;
  plan.copy_addend =
      product.addend.data != nullptr && (problem.output_dtype != accumulator || addend_step > 1 ||
                                         (addend_step == 0 && plan.method != GemmMethod::Outer));
  plan.buffer_c =
      plan.copy_addend || problem.output_dtype != accumulator || product.c.column_stride != 1;
  const bool b_is_one_block =
      plan.block_depth == product.shape.k && plan.block_columns == product.shape.n;
  if (plan.buffer_c || plan.pack_a || problem.input_dtype != accumulator) {
    // Copies should stay in L2, but each region fetches b again unless that is one block.
    const bool is_short = b_is_one_block || (product.shape.n <= 128 && !plan.pack_b);
    plan.region_rows = even_block(product.shape.m, is_short ? 96 : 576, kTileRows);
  }
  if (plan.buffer_c) plan.region_columns = even_block(plan.region_columns, 512, 64);
  plan.block_columns = std::min(plan.block_columns, plan.region_columns);
  const bool ragged =
      plan.method == GemmMethod::Outer && !reads_rows_in_place(product, kernels.lanes);
  plan.is_one_block = b_is_one_block && !plan.pack_a && !plan.pack_b && !plan.buffer_c && !ragged &&
                      problem.input_dtype == accumulator && problem.packer == nullptr;
  return plan;
}

}  // namespace tensel::cpu
