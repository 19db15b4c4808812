#include "tensel/cpu/gemm_worker.h"

#include <algorithm>
#include <cstring>

#include "tensel/cpu/convert.h"
#include "tensel/cpu/tile_copy.h"

namespace tensel::cpu {
namespace {

void copy_matrix(const Matrix& target, const Matrix& source, int64_t rows, int64_t columns,
                 int64_t width) {
  const auto tile_of = [&](const Matrix& matrix) {
    return Tile{static_cast<char*>(matrix.data), matrix.column_stride * width,
                matrix.row_stride * width};
  };
  copy_tile(tile_of(target), tile_of(source), columns, rows, width);
}

void convert_rows(const Matrix& target, ScalarType to, const Matrix& source, ScalarType from,
                  int64_t rows, int64_t columns) {
  const ConvertLoop loop = convert_loop(to, from);
  for (int64_t r = 0; r < rows; ++r) {
    loop(part_of(target, element_size(to), 0, r, 0).data,
         part_of(source, element_size(from), 0, r, 0).data, columns);
  }
}

/// The block of at most `size` that starts `done` into a range.
IndexRange block_of(IndexRange range, int64_t done, int64_t size) {
  return {range.first + done, std::min(size, range.count - done)};
}

/// Contiguous rows of `width`-byte elements, spaced so that they spread over the cache's sets.
Matrix spread_rows(Buffer& buffer, int64_t rows, int64_t columns, int64_t width) {
  const int64_t row_bytes = pad_to(columns * width, 64) | 64;
  return {buffer.reserve(rows * row_bytes), row_bytes >> __builtin_ctzll(width), 1};
}

}  // namespace

GemmWorker::GemmWorker(const GemmProblem& problem, const GemmPlan& plan, const GemmKernels& kernels)
    : problem_(problem),
      plan_(plan),
      kernels_(kernels),
      accumulator_(accumulator_dtype(problem.input_dtype)),
      width_(element_size(accumulator_)) {}

void GemmWorker::compute(int64_t batch, IndexRange rows, IndexRange columns) {
  for (int64_t j = 0; j < columns.count; j += plan_.region_columns) {
    for (int64_t i = 0; i < rows.count; i += plan_.region_rows) {
      compute_region(batch, block_of(rows, i, plan_.region_rows),
                     block_of(columns, j, plan_.region_columns));
    }
  }
}

void GemmWorker::compute_region(int64_t batch, IndexRange rows, IndexRange columns) {
  const Product& whole = problem_.product;
  const int64_t output_width = element_size(problem_.output_dtype);
  const Matrix c = part_of(whole.c, output_width, batch, rows.first, columns.first);
  Matrix addend = part_of(whole.addend, output_width, batch, rows.first, columns.first);
  Matrix sums = c;
  if (plan_.copy_addend) {
    addend = sums = gather(c_, addend, problem_.output_dtype, rows.count, columns.count);
  } else if (plan_.buffer_c) {
    sums = spread_rows(c_, rows.count, columns.count, width_);
  }

  int64_t done = 0;
  do {  // Once even without depth, for the addend.
    const IndexRange depth = block_of({0, whole.shape.k}, done, plan_.block_depth);
    Matrix a = part_of(whole.a, element_size(problem_.input_dtype), batch, rows.first, done);
    if (plan_.pack_a || (problem_.input_dtype != accumulator_ && !plan_.kernel_widens_a())) {
      a = gather(a_, a, problem_.input_dtype, rows.count, depth.count);
    }
    for (int64_t j = 0; j < columns.count; j += plan_.block_columns) {
      const IndexRange part = block_of(columns, j, plan_.block_columns);
      Product block{{1, rows.count, part.count, depth.count},
                    whole.alpha,
                    a,
                    fetch_b(batch, depth, part),
                    done == 0 ? whole.beta : Scalar(1),
                    part_of(done == 0 ? addend : sums, width_, 0, 0, j),
                    part_of(sums, width_, 0, 0, j)};
      multiply_block(block);
    }
    done += depth.count;
  } while (done < whole.shape.k);

  if (plan_.buffer_c) scatter(c, sums, rows.count, columns.count);
}

Matrix GemmWorker::fetch_b(int64_t batch, IndexRange depth, IndexRange columns) {
  const bool is_shared = problem_.packer == nullptr && problem_.product.b.batch_stride == 0;
  const std::array wanted{is_shared ? 0 : batch, depth.first, columns.first, columns.count};
  if (wanted != fetched_) {
    fetched_ = wanted;
    fetched_b_ = copy_b(batch, depth, columns);
    if (plan_.method == GemmMethod::Outer && plan_.pack_b)
      fetched_b_ = pack_panels(fetched_b_, depth.count, columns.count);
  }
  return fetched_b_;
}

Matrix GemmWorker::copy_b(int64_t batch, IndexRange depth, IndexRange columns) {
  const ScalarType dtype = problem_.input_dtype;
  Matrix b = part_of(problem_.product.b, element_size(dtype), batch, depth.first, columns.first);
  if (problem_.packer != nullptr) {
    b = spread_rows(requested_, depth.count, columns.count, element_size(dtype));
    (*problem_.packer)(
        {b.data, b.row_stride, batch, depth.first, depth.count, columns.first, columns.count});
  }
  // Panels are packed later, from either layout.
  const bool outer = plan_.method == GemmMethod::Outer;
  if (plan_.kernel_widens_b || (dtype == accumulator_ && (outer || !plan_.pack_b))) return b;
  if (plan_.method == GemmMethod::RowSum || (outer && b.column_stride == 1)) {
    return gather(b_, b, dtype, depth.count, columns.count);
  }
  return gather(b_, b.transposed(), dtype, columns.count, depth.count).transposed();
}

void GemmWorker::multiply_block(Product& block) {
  if (plan_.method != GemmMethod::Outer) return run_kernel(block, plan_, kernels_);
  const auto [batches, m, n, k] = block.shape;
  const int64_t panel = kernels_.panel_columns;
  if (plan_.pack_b) return kernels_.outer(block, k * panel);
  if (reads_rows_in_place(block, kernels_.lanes)) return run_kernel(block, plan_, kernels_);

  // The ragged last panel is packed even though the rest is not.
  const int64_t whole = n & -panel;
  block.shape.n = whole;
  if (whole > 0) run_kernel(block, plan_, kernels_);
  block.shape.n = n - whole;
  for (Matrix* matrix : {&block.b, &block.addend, &block.c}) {
    *matrix = part_of(*matrix, width_, 0, 0, whole);
  }
  block.b = pack_panels(block.b, k, n - whole);
  kernels_.outer(block, k * panel);
}

Matrix GemmWorker::pack_panels(const Matrix& b, int64_t k, int64_t n) {
  const int64_t panel = kernels_.panel_columns;
  const Matrix panels{panels_.reserve(pad_to(n, panel) * k * width_), panel, 1, k};
  if (b.column_stride == 1) {
    kernels_.pack_panels(panels.data, b, k, n);
    return panels;
  }
  for (int64_t j = 0; j < n; j += panel) {
    const Matrix target = part_of(panels, width_, j, 0, 0);
    if (n - j < panel) std::memset(target.data, 0, static_cast<size_t>(k * panel * width_));
    copy_matrix(target, part_of(b, width_, 0, 0, j), k, std::min(panel, n - j), width_);
  }
  return panels;
}

Matrix GemmWorker::gather(Buffer& buffer, Matrix source, ScalarType dtype, int64_t rows,
                          int64_t columns) {
  const Matrix target = spread_rows(buffer, rows, columns, width_);
  if (dtype == accumulator_) {
    copy_matrix(target, source, rows, columns, width_);
    return target;
  }
  if (source.column_stride != 1) {
    const Matrix narrow = spread_rows(narrow_, rows, columns, element_size(dtype));
    copy_matrix(narrow, source, rows, columns, element_size(dtype));
    source = narrow;
  }
  convert_rows(target, accumulator_, source, dtype, rows, columns);
  return target;
}

void GemmWorker::scatter(const Matrix& target, Matrix source, int64_t rows, int64_t columns) {
  const ScalarType dtype = problem_.output_dtype;
  if (dtype != accumulator_) {
    if (target.column_stride == 1) {
      return convert_rows(target, dtype, source, accumulator_, rows, columns);
    }
    const Matrix narrow = spread_rows(narrow_, rows, columns, element_size(dtype));
    convert_rows(narrow, dtype, source, accumulator_, rows, columns);
    source = narrow;
  }
  copy_matrix(target, source, rows, columns, element_size(dtype));
}

}  // namespace tensel::cpu
