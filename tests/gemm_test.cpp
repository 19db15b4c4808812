#include "tensel/cpu/gemm.h"

#include <gtest/gtest.h>

#include <cmath>
#include <cstring>
#include <random>
#include <vector>

#include "tensel/cpu/convert.h"
#include "tensel/runtime/cpu_target.h"
#include "tensel/runtime/parallel.h"

namespace tensel::cpu {
namespace {

/// Layouts up to Spaced may be written to.
enum class Layout : uint8_t { Rows, Columns, Spaced, OneRow, OneColumn, OneBatch };
constexpr int kLayoutCount = 6;

/// A matrix in memory that ends with its last element, and the same values as doubles.
class Operand {
 public:
  /// Holds small integers unless `fractions`, so that every sum is exact in float.
  Operand(ScalarType dtype, Layout layout, int64_t batches, int64_t rows, int64_t columns,
          unsigned seed, bool fractions = false) {
    const Matrix layouts[kLayoutCount] = {{nullptr, columns, 1, rows * columns},
                                          {nullptr, 1, rows, rows * columns},
                                          {nullptr, 2 * columns + 1, 2, rows * (2 * columns + 1)},
                                          {nullptr, 0, 1, columns},
                                          {nullptr, 1, 0, rows},
                                          {nullptr, columns, 1, 0}};
    matrix = layouts[static_cast<int>(layout)];
    const int64_t size =
        batches * rows * columns == 0 ? 0 : offset(batches - 1, rows - 1, columns - 1) + 1;
    std::minstd_rand random(seed);
    values.resize(size);
    for (double& value : values)
      value = static_cast<double>(random() % 7) / (fractions ? 3 : 1) - 3;
    bytes = encoded(dtype);
    matrix.data = bytes.data();
  }

  int64_t offset(int64_t batch, int64_t row, int64_t column) const {
    return batch * matrix.batch_stride + row * matrix.row_stride + column * matrix.column_stride;
  }
  double& at(int64_t batch, int64_t row, int64_t column) {
    return values[offset(batch, row, column)];
  }
  std::vector<char> encoded(ScalarType dtype) const {
    std::vector<char> result(values.size() * element_size(dtype));
    convert_loop(dtype, kDouble)(result.data(), values.data(), std::ssize(values));
    return result;
  }

  Matrix matrix;
  std::vector<double> values;
  std::vector<char> bytes;
};

/// Draws layouts and factors from `seed`, and compares every byte of c with exact arithmetic.
testing::AssertionResult multiplies(ScalarType dtype, GemmShape shape, unsigned seed,
                                    bool through_packer = false) {
  const auto [batches, m, n, k] = shape;
  std::mt19937 random(seed);
  const auto layout = [&](int count) {
    return static_cast<Layout>(random() % (random() % 3 == 0 ? count : 2));
  };
  Operand a(dtype, layout(kLayoutCount), batches, m, k, 1);
  Operand b(dtype, layout(kLayoutCount), batches, k, n, 2);
  Operand c(dtype, layout(3), batches, m, n, 3);
  Operand separate(dtype, static_cast<Layout>(random() % kLayoutCount), batches, m, n, 4);
  Operand& addend = random() % 3 == 0 ? c : separate;
  const int alpha = 1 + static_cast<int>(random() % 2);
  const int beta = static_cast<int>(random() % 3);

  for (int64_t i = 0; i < batches * m * n; ++i) {
    const int64_t batch = i / (m * n);
    const int64_t row = i / n % m;
    double sum = 0;
    for (int64_t p = 0; p < k; ++p) sum += a.at(batch, row, p) * b.at(batch, p, i % n);
    c.at(batch, row, i % n) = alpha * sum + beta * addend.at(batch, row, i % n) + 0.0;
  }
  const int64_t width = element_size(dtype);
  const auto packer = [&](const PanelRequest& request) {
    for (int64_t r = 0; r < request.rows; ++r) {
      for (int64_t j = 0; j < request.columns; ++j) {
        const int64_t from =
            b.offset(request.batch, request.first_row + r, request.first_column + j);
        std::memcpy(static_cast<char*>(request.data) + (r * request.row_stride + j) * width,
                    &b.bytes[from * width], width);
      }
    }
  };
  if (through_packer) {
    gemm(dtype, shape, alpha, a.matrix, packer, beta, addend.matrix, c.matrix);
  } else {
    gemm(dtype, shape, alpha, a.matrix, b.matrix, beta, addend.matrix, c.matrix);
  }
  if (c.bytes == c.encoded(dtype)) return testing::AssertionSuccess();
  return testing::AssertionFailure() << name_of(dtype) << ", " << batches << " of " << m << " x "
                                     << n << " x " << k << ", seed " << seed;
}

class Gemm : public testing::TestWithParam<CpuTarget> {
  void SetUp() override { set_cpu_target(GetParam()); }
  void TearDown() override {
    set_cpu_target(target_);
    set_num_threads(threads_);
  }

  CpuTarget target_ = cpu_target();
  int threads_ = get_num_threads();
};
INSTANTIATE_TEST_SUITE_P(Targets, Gemm, testing::ValuesIn(supported_cpu_targets()),
                         [](const auto& info) { return name_of(info.param); });

constexpr ScalarType kDtypes[] = {kFloat,    kDouble, kHalf,  kFloat, kDouble, kByte,
                                  kBFloat16, kChar,   kShort, kInt,   kLong};

TEST_P(Gemm, IsExactOnRaggedShapesInAnyLayout) {
  set_num_threads(1);
  std::mt19937 random(1);
  const auto size = [&] {
    constexpr int64_t kLimits[] = {3, 10, 30, 70, 70};
    const int64_t limit = kLimits[random() % std::size(kLimits)];
    return static_cast<int64_t>(random()) % limit;
  };
  for (unsigned seed = 0; seed < 8000; ++seed) {
    const GemmShape shape{seed % 2 == 0 ? 1 : 1 + seed % 3, size(), size(), size()};
    ASSERT_TRUE(multiplies(kDtypes[seed % std::size(kDtypes)], shape, seed, seed % 13 == 0));
  }
}

constexpr GemmShape kLargeShapes[] = {
    {1, 70, 300, 270}, {1, 600, 140, 20}, {1, 13, 1100, 130}, {1, 1, 700, 300}, {1, 700, 1, 300},
    {2, 5, 9, 4099},   {2, 3, 5, 17000},  {1, 1, 1, 150001},  {1, 20000, 3, 3}, {9000, 3, 3, 3},
    {3, 65, 67, 66},   {1, 2, 40001, 5},  {1, 1300, 20, 130}, {1, 1, 4203, 21}, {1, 11, 512, 150},
    {1, 1, 5, 3001},   {400, 2, 101, 9},  {1, 300, 70, 90}};

TEST_P(Gemm, IsExactAcrossBlocksAndThreads) {
  set_num_threads(2);
  unsigned seed = 0;
  for (const GemmShape& shape : kLargeShapes) {
    for (const ScalarType dtype : kDtypes) {
      ++seed;
      ASSERT_TRUE(multiplies(dtype, shape, seed, seed % 7 == 0));
    }
  }
}

TEST_P(Gemm, RoundsAlikeOnAnyNumberOfThreads) {
  for (const GemmShape& shape : kLargeShapes) {
    const auto [batches, m, n, k] = shape;
    for (const Layout layout : {Layout::Rows, Layout::Columns}) {
      const Operand a(kFloat, Layout::Rows, batches, m, k, 1, true);
      const Operand b(kFloat, layout, batches, k, n, 2, true);
      std::vector<char> first;
      for (const int threads : {1, 2, 6}) {
        set_num_threads(threads);
        const Operand c(kFloat, Layout::Rows, batches, m, n, 3, true);
        gemm(kFloat, shape, 0.3, a.matrix, b.matrix, 0.7, c.matrix);
        if (threads == 1) first = c.bytes;
        ASSERT_TRUE(c.bytes == first) << m << " x " << n << " x " << k << " on " << threads;
      }
    }
  }
}

TEST_P(Gemm, DoesNotReadATermWhoseFactorIsZero) {
  for (const int64_t n : {3, 21}) {
    std::vector<float> ones(n * n, 1);
    std::vector<float> nans(n * n, NAN);
    std::vector<float> c = nans;
    gemm(kFloat, {1, n, n, n}, {ones.data(), n, 1}, {ones.data(), n, 1}, {c.data(), n, 1});
    EXPECT_EQ(c, std::vector<float>(n * n, n));
    gemm(kFloat, {1, n, n, n}, 0, {nans.data(), n, 1}, {nans.data(), n, 1}, 2, {c.data(), n, 1});
    EXPECT_EQ(c, std::vector<float>(n * n, 2 * n));
  }
}

TEST_P(Gemm, InfinityInARaggedTailStaysInfinite) {
  constexpr int64_t kDepth = 67;
  std::vector<float> a(kDepth, 1);
  std::vector<float> b(5 * kDepth, 1);
  std::vector<float> c(5);
  a[kDepth - 4] = b[kDepth - 4] = INFINITY;
  gemm(kFloat, {1, 1, 5, kDepth}, {a.data(), kDepth, 1}, {b.data(), 1, kDepth}, {c.data(), 5, 1});
  EXPECT_EQ(c, std::vector<float>(5, INFINITY));
}

TEST_P(Gemm, LongSumsStayAccurate) {
  constexpr int64_t kDepth = 1 << 22;
  std::vector<float> tenths(kDepth, 0.1F);
  float one = 1;
  float sum = 0;
  gemm(kFloat, {1, 1, 1, kDepth}, {tenths.data(), 0, 1}, {&one, 0, 0}, {&sum, 1, 1});
  EXPECT_NEAR(sum / (kDepth * double{0.1F}), 1, 2e-6);
}

TEST_P(Gemm, LongIntegersWrap) {
  int64_t a[] = {INT64_MAX, -0x123456789ab};
  int64_t b[] = {-3, 0xfedcba98765};
  int64_t c = 0;
  gemm(kLong, {1, 1, 1, 2}, {a, 2, 1}, {b, 1, 1}, {&c, 1, 1});
  const auto product = [&](int i) { return static_cast<uint64_t>(a[i]) * b[i]; };
  EXPECT_EQ(c, static_cast<int64_t>(product(0) + product(1)));
}

TEST_P(Gemm, RefusesBool) {
  bool value = true;
  const Matrix matrix{&value, 1, 1};
  EXPECT_THROW(gemm(kBool, {1, 1, 1, 1}, matrix, matrix, matrix), Error);
}

}  // namespace
}  // namespace tensel::cpu
