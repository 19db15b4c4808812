#include "tensel/cpu/gemm_widened.h"

#include <algorithm>

#include "tensel/cpu/images.h"
#include "tensel/runtime/parallel.h"

namespace tensel::cpu {
namespace {

/// The elements of each operand that are widened at a time.
constexpr int64_t kRoom = 1024;

int64_t largest_matrix(const GemmShape& shape) {
  return std::max({shape.m * shape.k, shape.k * shape.n, shape.m * shape.n});
}

/// For packed matrices. They are unsigned, so that they wrap.
void multiply_integers(const GemmShape& shape, uint64_t alpha, const uint64_t* a, const uint64_t* b,
                       uint64_t beta, uint64_t* c) {
  const auto [batches, m, n, k] = shape;
  for (int64_t batch = 0; batch < batches; ++batch, b += k * n) {
    for (int64_t i = 0; i < m; ++i, a += k) {
      for (int64_t j = 0; j < n; ++j, ++c) {
        uint64_t sum = 0;
        for (int64_t l = 0; l < k; ++l) sum += a[l] * b[l * n + j];
        *c = alpha * sum + (beta != 0 ? beta * *c : 0);
      }
    }
  }
}

void multiply_batches(ScalarType dtype, const ProductView& product, int64_t first, int64_t count) {
  const auto [batches, m, n, k] = product.shape;
  const ScalarType wide = is_float16(dtype) ? kFloat : kLong;
  const auto given = [&](const Matrix& matrix) {
    return Box{part_of(matrix, element_size(dtype), first, 0, 0).data,
               dtype,
               {matrix.batch_stride, matrix.row_stride, matrix.column_stride}};
  };
  const auto widened = [&](void* room, const Matrix& matrix, int64_t rows, int64_t columns) {
    convert_box({room, wide, {rows * columns, columns, 1}}, given(matrix), {count, rows, columns});
    return Matrix{room, columns, 1, rows * columns};
  };
  uint64_t rooms[3][kRoom];
  const Matrix a = widened(rooms[0], product.a, m, k);
  const Matrix b = widened(rooms[1], product.b, k, n);
  if (product.beta.cast<bool>()) widened(rooms[2], product.addend, m, n);
  if (wide == kFloat) {
    gemm(kFloat, {count, m, n, k}, product.alpha, a, b, product.beta, {rooms[2], n, 1, m * n});
  } else {
    multiply_integers({count, m, n, k}, product.alpha.cast<int64_t>(), rooms[0], rooms[1],
                      product.beta.cast<int64_t>(), rooms[2]);
  }
  convert_box(given(product.c), {rooms[2], wide, {m * n, n, 1}}, {count, m, n});
}

}  // namespace

bool suits_widening(ScalarType dtype, const GemmShape& shape) {
  constexpr int64_t kMostElements = 256;
  constexpr int64_t kMostIntegerProducts = 160;
  if (dtype == kFloat || dtype == kDouble || dtype == kBool || shape.k == 0 ||
      std::max({shape.m, shape.n, shape.k}) > kMostElements) {
    return false;
  }
  return is_float16(dtype) ? largest_matrix(shape) <= kMostElements
                           : shape.k <= 16 && shape.m * shape.n * shape.k <= kMostIntegerProducts;
}

void multiply_widened(ScalarType dtype, const ProductView& product) {
  if (product.shape.batches == 1) return multiply_batches(dtype, product, 0, 1);
  const int64_t step = kRoom / largest_matrix(product.shape);
  parallel_for(0, ceil_div(product.shape.batches, step), grain_for(4 * kRoom),
               [&](int64_t first, int64_t last) {
                 for (int64_t batch = first * step; batch < last * step; batch += step) {
                   multiply_batches(dtype, product, batch,
                                    std::min(step, product.shape.batches - batch));
                 }
               });
}

}  // namespace tensel::cpu
