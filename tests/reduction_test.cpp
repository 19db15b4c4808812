// Declared reductions: special values, ragged lengths, and each layout path of the driver.
#include <algorithm>
#include <cfloat>

#include "tests/samples.h"

namespace tensel::test {
namespace {

/// Folds `input` over `dims` one element at a time.
std::vector<double> folded(const Tensor& input, IntList dims, double identity,
                           double (*combine)(double total, double value)) {
  Sizes strides(input.dim());
  int64_t count = 1;
  for (int64_t d = input.dim() - 1; d >= 0; --d) {
    if (std::count(dims.begin(), dims.end(), d) > 0) continue;
    strides[d] = count;
    count *= input.size(d);
  }
  std::vector<double> totals(count, identity);
  const std::vector<double> values = elements_of(input);
  const double* value = values.data();
  for (const int64_t offset : offsets_of(input.sizes(), strides)) {
    totals[offset] = combine(totals[offset], *value++);
  }
  return totals;
}

double plus(double total, double value) { return total + value; }
double larger(double total, double value) { return value > total ? value : total; }
double plus_square(double total, double value) { return total + value * value; }

TEST(Reduction, EveryLayoutAndSetOfDimensions) {
  // No plan; short rows; short columns; several tiles each way; work split along the reduction.
  const Sizes shapes[] = {{4, 9},      {900, 3},    {3, 2500},    {70, 67},
                          {2, 150, 3}, {5, 14, 33}, {3, 2, 5, 4}, {18000, 5}};
  for (const Sizes& shape : shapes) {
    for (const Layout layout : kLayouts) {
      const Tensor floats = laid_out(layout, shape, kFloat, 100);
      const Tensor bytes = laid_out(layout, shape, kByte, 100);
      for (uint64_t bits = 1; bits < 1U << shape.size(); ++bits) {
        const DimVector dims = DimSet{bits}.list();
        SCOPED_TRACE(str(floats.sizes(), floats.strides(), IntList(dims)));
        const auto sums = folded(floats, dims, 0, plus), largest = folded(floats, dims, 0, larger);
        on_every_target([&] {
          ASSERT_TRUE(elements_of(floats.sum(dims)) == sums);
          ASSERT_TRUE(elements_of(bytes.sum(dims)) == sums);
          ASSERT_TRUE(elements_of(bytes.amax(dims)) == largest);
        });
      }
    }
  }
}

TEST(Reduction, AFormulaBeforeTheFoldSeesEveryLayout) {
  for (const Sizes& shape : {Sizes{900, 3}, {70, 67}}) {
    for (const Layout layout : kLayouts) {
      const Tensor input = laid_out(layout, shape, kDouble, 100);
      for (const Sizes& dims : {Sizes{0}, {1}, {0, 1}}) {
        std::vector<double> expected = folded(input, dims, 0, plus_square);
        for (double& value : expected) value = std::sqrt(value);
        on_every_target([&] {
          EXPECT_TRUE(holds(input.norm(2, dims).flatten(), std::ssize(expected), expected, 1e-15));
        });
      }
    }
  }
}

TEST(Reduction, EveryLengthReadsItsElementsAndNoOthers) {
  on_every_target([] {
    for (const ScalarType dtype : {kChar, kShort, kInt, kLong, kHalf, kFloat, kDouble}) {
      for (int64_t length = 1; length <= 270; length += length < 70 ? 1 : 17) {
        SCOPED_TRACE(str(dtype, " ", length));
        const Tensor row = full({length + 2}, 100, dtype).narrow(0, 1, length).fill_(-1);
        row[-1] = -3;
        ASSERT_TRUE(holds(row.sum(), {}, {-2.0 - static_cast<double>(length)}));
        ASSERT_TRUE(holds(row.prod(), {}, {length % 2 == 0 ? 3.0 : -3.0}));
        ASSERT_TRUE(holds(row.amax(), {}, {length == 1 ? -3.0 : -1.0}));
        ASSERT_TRUE(holds((-row).amin(), {}, {length == 1 ? 3.0 : 1.0}));
        ASSERT_TRUE(holds(row.expand({3, length}).contiguous().sum(0), length, values_of(row * 3)));
      }
    }
  });
}

TEST(Reduction, SeesOneSpecialValueAtEveryPosition) {
  constexpr int64_t kLength = 71;
  on_every_target([] {
    for (const ScalarType dtype : kFloats) {
      const auto with_diagonal = [&](double value) {
        Tensor matrix = ones({kLength, kLength}, dtype);
        matrix.diagonal().fill_(value);
        return matrix;
      };
      for (const int64_t dim : {0, 1}) {
        const Tensor nans = with_diagonal(kNan), lows = with_diagonal(-kInf);
        for (const Tensor& result : {nans.sum(dim), nans.prod(dim), nans.mean(dim), nans.amax(dim),
                                     nans.amin(dim), nans.var(dim), nans.norm(kInf, dim)}) {
          EXPECT_TRUE(all_are(result, kNan)) << dtype;
        }
        EXPECT_TRUE(all_are(lows.sum(dim), -kInf));
        EXPECT_TRUE(all_are(lows.amin(dim), -kInf));
        EXPECT_TRUE(all_are(lows.amax(dim), 1));
        EXPECT_TRUE(all_are(lows.norm(2, dim), kInf));
        EXPECT_TRUE(all_are(nans.all(dim), 1));
        EXPECT_TRUE(all_are(with_diagonal(-0.0).all(dim), 0));
        EXPECT_TRUE(all_are((nans - 1).any(dim), 1));
      }
    }
  });
}

TEST(Reduction, KeepsDenormalsInfinitiesAndTheSignOfZero) {
  on_every_target([] {
    EXPECT_TRUE(holds(full({67}, FLT_TRUE_MIN).sum(), {}, {67.0 * FLT_TRUE_MIN}));
    EXPECT_TRUE(holds(full({67}, DBL_TRUE_MIN, kDouble).amin(), {}, {DBL_TRUE_MIN}));
    EXPECT_TRUE(full({67}, DBL_TRUE_MIN, kDouble).all().item<bool>());
    EXPECT_TRUE(holds(full({67}, -kInf).amax(), {}, {-kInf}));
    EXPECT_TRUE(holds(tensor({kInf, -kInf}).sum(), {}, {kNan}));
    EXPECT_TRUE(std::signbit(full({67}, -0.0).prod().item<double>()));
    EXPECT_TRUE(std::signbit(full({67}, -0.0).amax().item<double>()));
    EXPECT_FALSE(std::signbit(full({67}, -0.0).sum().item<double>()));
    EXPECT_EQ(full({67}, INT64_MIN).amax().item<int64_t>(), INT64_MIN);
  });
}

TEST(Reduction, NothingGivesTheIdentityOrAnError) {
  const Tensor none = zeros({2, 0});
  EXPECT_TRUE(holds(none.sum(1), {2}, {0, 0}));
  EXPECT_TRUE(holds(none.prod(1), {2}, {1, 1}));
  EXPECT_TRUE(holds(none.mean(1, true), {2, 1}, {kNan, kNan}));
  EXPECT_TRUE(holds(none.all(), {}, {1}));
  EXPECT_TRUE(holds(none.any(), {}, {0}));
  EXPECT_TRUE(holds(none.amax(0), {0}, {}));
  EXPECT_THROW(none.amax(1), IndexError);
}

TEST(Reduction, SumsOfBytesDoNotOverflow) {
  on_every_target([] {
    const Tensor bytes = full({700, 333}, 255, kByte);
    EXPECT_TRUE(all_are(bytes.sum(0), 700 * 255));
    EXPECT_TRUE(all_are(bytes.sum(1), 333 * 255));
    EXPECT_TRUE(all_are(bytes.t().slice(0, 0, 333, 2).sum(), 700 * 167 * 255));
    EXPECT_TRUE(all_are(bytes.to(kFloat).count_nonzero(0), 700));
  });
}

TEST(Reduction, ManyShortRowsToOne) {
  on_every_target([] {
    for (const ScalarType dtype : {kByte, kBFloat16, kFloat, kLong}) {
      for (const int64_t columns : {2, 7, 16, 17, 63}) {
        const Tensor rows = scattered({1061, columns}, dtype, 3);
        const std::vector<double> values = elements_of(rows);
        std::vector<double> expected(columns);
        for (size_t i = 0; i < values.size(); ++i) expected[i % columns] += values[i];
        EXPECT_TRUE(
            holds(rows.sum(0, false, is_floating(dtype) ? kFloat : kLong), {columns}, expected));
        EXPECT_TRUE(all_are(rows.amax(0), 2));
      }
    }
  });
}

TEST(Reduction, ThoseThatStopEarlySeeOneElementAnywhere) {
  const Tensor none = zeros({301, 299});
  EXPECT_FALSE(none.any().item<bool>());
  EXPECT_TRUE(none.allclose(none.clone()));
  for (const int64_t position : {0, 5680, 5681, 45000, 301 * 299 - 1}) {
    const Tensor one = none.clone();
    one.view({-1})[position] = 1;
    EXPECT_TRUE(holds(one.t().any({0, 1}, true), {1, 1}, {1}));
    EXPECT_FALSE((1 - one).all().item<bool>());
    EXPECT_FALSE(one.equal(none));
    EXPECT_FALSE(one.allclose(none));
  }
}

TEST(Reduction, NothingHasNoNormOfNegativeOrder) {
  EXPECT_TRUE(fails_with("no norm of order -1", [] { empty({0}).norm(-1); }));
}

TEST(Reduction, ChoosesPyTorchsDtypes) {
  for (const ScalarType dtype : kDtypes) {
    const Tensor t = ones({300}, dtype);
    EXPECT_EQ(t.sum().dtype(), is_floating(dtype) ? dtype : kLong);
    EXPECT_TRUE(holds(t.sum(), {}, {300}));
    EXPECT_EQ(t.amax().dtype(), dtype);
    EXPECT_EQ(t.any().dtype(), dtype == kByte ? kByte : kBool);
    EXPECT_TRUE(holds(t.mean(kDouble), {}, {1}));
  }
  EXPECT_TRUE(holds(full({3}, 1.75).sum(kInt), {}, {3}));
  EXPECT_THROW(ones({2}, kInt).mean(), Error);
}

TEST(Reduction, GivesTheSameBitsOnAnyThreadCount) {
  for (const Sizes& shape : {Sizes{401, 397}, {50021, 3}, {3, 50021}}) {
    const Tensor input = scattered(shape, kFloat, 1 << 20) / 7;
    for (const Sizes& dims : {Sizes{0}, {1}, {0, 1}}) {
      const auto compute = [&](int count) {
        const ScopedThreads threads(count);
        return std::pair(input.sum(dims), input.var(dims));
      };
      on_every_target([&] {
        const auto serial = compute(1);
        for (const int count : {2, 3}) {
          const auto [total, variance] = compute(count);
          EXPECT_TRUE(same_bits(total, serial.first) && same_bits(variance, serial.second));
        }
      });
    }
  }
}

TEST(Reduction, AnyByteButZeroIsTrue) {
  for (const int64_t rows : {1, 3, 20000}) {
    const Tensor bytes = tensor({0, 2, 128}).to(kByte).repeat({rows, 1});
    EXPECT_TRUE(holds(bytes.any(0), {3}, {0, 1, 1}));
    EXPECT_TRUE(holds(bytes.all(0), {3}, {0, 1, 1}));
    EXPECT_EQ(bytes.any().item<int>(), 1);
    EXPECT_EQ(bytes.any().dtype(), kByte);
    EXPECT_TRUE(bytes.view(kBool).equal(bytes.ne(0)));
  }
}

}  // namespace
}  // namespace tensel::test
