// Writing through indices and masks.
#include "positions.h"

namespace tensel::test {
namespace {

/// Scatters rows of `source` into `rows` rows of zeros, one element after another.
template <class Join>
std::vector<double> by_hand(int64_t rows, const Tensor& index, const Tensor& source, Join join) {
  const int64_t columns = source.size(1);
  const std::vector<double> picks = values_of(index);
  const std::vector<double> values = values_of(source);
  std::vector<double> result(rows * columns);
  for (size_t i = 0; i < values.size(); ++i) {
    double& target = result[static_cast<size_t>(picks[i]) * columns + i % columns];
    target = join(target, values[i]);
  }
  return result;
}

TEST(Scatter, RepeatsApplyInOrderOnAnyThreadCount) {
  const auto add = [](double a, double b) { return static_cast<float>(a) + static_cast<float>(b); };
  const auto last = [](double /*a*/, double b) { return b; };
  const int threads = get_num_threads();
  for (const int64_t columns : {1, 3, 21, 64, 300}) {
    const int64_t count = 140000 / columns;
    const Tensor source = scrambled(999, {count, columns}) / 7;
    const Tensor rows = scrambled(40, {count});
    const Tensor spread = rows.view({-1, 1}).expand_as(source);
    const Tensor each = scrambled(40, source.sizes());
    const auto row_sums = by_hand(40, spread, source, add);
    const auto last_rows = by_hand(40, spread, source, last);
    const auto sums = by_hand(40, each, source, add);
    const Tensor t = zeros({40, columns});
    for (const int thread_count : {1, 3}) {
      set_num_threads(thread_count);
      on_every_target(
          [&] { EXPECT_TRUE(holds(t.index_add(0, rows, source), t.sizes(), row_sums)); });
      EXPECT_TRUE(holds(t.scatter_add(0, spread, source), t.sizes(), row_sums));
      EXPECT_TRUE(holds(t.index_put({rows - 40}, source, true), t.sizes(), row_sums));
      EXPECT_TRUE(holds(t.t().index_add(1, rows, source.t()).t(), t.sizes(), row_sums));
      EXPECT_TRUE(holds(t.index_copy(0, rows, source), t.sizes(), last_rows));
      EXPECT_TRUE(holds(t.scatter_add(0, each, source), t.sizes(), sums));
      EXPECT_TRUE(holds(t.index_put({each, arange(columns)}, source, true), t.sizes(), sums));
    }
  }
  set_num_threads(threads);
}

TEST(Scatter, ReducesEveryDtype) {
  const Tensor index = longs({0, 0, 2});
  for (const ScalarType dtype : kDtypes) {
    if (dtype == kBool) continue;
    const Tensor t = full({3}, 4, dtype);
    const Tensor src = longs({3, 5, 2}).to(dtype);
    EXPECT_TRUE(holds(t.scatter_reduce(0, index, src, "sum"), {3}, {12, 4, 6}));
    EXPECT_TRUE(holds(t.scatter_reduce(0, index, src, "prod", false), {3}, {15, 4, 2}));
    EXPECT_TRUE(holds(t.scatter_reduce(0, index, src, "mean"), {3}, {4, 4, 3}));
    EXPECT_TRUE(holds(t.scatter_reduce(0, index, src, "mean", false), {3}, {4, 4, 2}));
    EXPECT_TRUE(holds(t.scatter_reduce(0, index, src, "amax", false), {3}, {5, 4, 2}));
    EXPECT_TRUE(holds(t.scatter_reduce(0, index, src, "amin"), {3}, {3, 4, 2}));
    EXPECT_TRUE(holds(t.scatter(0, index, 2, "multiply"), {3}, {16, 4, 8}));
    EXPECT_TRUE(holds(t.index_add(0, index, src, 2), {3}, {20, 4, 8}));
  }
  EXPECT_TRUE(holds(zeros({3}, kBool).scatter_add(0, index, ones({3}, kBool)), {3}, {1, 0, 1}));
}

TEST(Scatter, SixteenBitFloatsAreTotalledInFloat) {
  const Tensor many = zeros({3000}, kLong);
  EXPECT_TRUE(holds(zeros({2}, kHalf).index_add_(0, many, ones({3000}, kHalf)), {2}, {3000, 0}));
  const Tensor rows =
      ones({9, 2500}, kBFloat16).index_add_(0, longs({4, 4}), ones({2, 2500}, kBFloat16));
  EXPECT_TRUE(rows.equal(ones({9, 2500}, kBFloat16).index_fill_(0, longs({4}), 3)));
}

TEST(Scatter, MaximumKeepsNanInWholeRows) {
  const Tensor src = stack({full({19}, kNan), ones({19})});
  const Tensor index = zeros({2, 1}, kLong).expand({2, 19});
  on_every_target([&] {
    EXPECT_TRUE(zeros({1, 19}).scatter_reduce(0, index, src, "amax").isnan().all().item<bool>());
  });
}

TEST(Scatter, ABadIndexChangesNothing) {
  const Tensor t = zeros({4});
  const Tensor index = zeros({100000}, kLong).index_put_({-1}, 4);
  const Tensor src = ones({100000});
  EXPECT_THROW(t.scatter_(0, index, src), Error);
  EXPECT_THROW(t.scatter_reduce_(0, index, src, "prod", false), Error);
  EXPECT_THROW(t.scatter_reduce_(0, longs({0, 1}), ones({1}), "prod", false), Error);
  EXPECT_THROW(t.index_add_(0, index, src), IndexError);
  EXPECT_THROW(t.index_put_({longs({0, 9, INT64_MIN}).slice(0, 0, 3, 2)}, 1), IndexError);
  EXPECT_THROW(t.index_fill_(0, longs({0, -5}), 1), IndexError);
  EXPECT_THROW(t.put_(index, src), IndexError);
  EXPECT_THROW(t.masked_scatter_(ones({4}, kBool), ones({3})), Error);
  EXPECT_TRUE(holds(t, {4}, {0, 0, 0, 0}));
  EXPECT_THROW(zeros({3, 0}).index_put_({longs({3})}, 1), IndexError);
  EXPECT_TRUE(
      fails_with("share memory", [] { zeros({1}).expand({3}).index_fill_(0, longs({0}), 1); }));
}

TEST(Scatter, ACopyRefusesABadIndexToo) {
  set_num_threads(3);
  for (const int64_t bad : {-1, 9}) {
    const Tensor index = zeros({9000, 9}, kLong);
    index[8999][8].fill_(bad);
    EXPECT_THROW(zeros({9000, 9}).scatter(1, index, 1), Error);
    EXPECT_THROW(zeros({9000, 9}).scatter_add(1, index, ones({9000, 9})), Error);
  }
}

TEST(Scatter, AnExpandedIndexLetsTheLastValueWin) {
  const Tensor index = ones({1}, kLong).expand({5000});
  EXPECT_TRUE(holds(zeros({3}, kLong).scatter_(0, index, arange(5000)), {3}, {0, 4999, 0}));
}

TEST(Scatter, ReadsAliasedInputsFirst) {
  Tensor t = longs({1, 2, 0});
  EXPECT_TRUE(holds(t.scatter_(0, t, t), {3}, {0, 1, 2}));
  t = longs({1, 2, 0});
  EXPECT_TRUE(holds(t.index_put_({t}, 1000), {3}, {1000, 1000, 1000}));
  t = longs({1, 2, 0});
  EXPECT_TRUE(holds(t.index_add_(0, t, t), {3}, {1, 3, 2}));
  t = longs({1, 2, 0});
  EXPECT_TRUE(holds(t.scatter_reduce_(0, t, t, "sum", false), {3}, {0, 1, 2}));
}

TEST(Scatter, FlatPositionsFollowRowMajorOrder) {
  const Tensor t = zeros({3, 2}, kLong).t();
  EXPECT_TRUE(
      holds(t.put_(longs({1, -1, 1}), longs({5, 6, 7}), true), {2, 3}, {0, 12, 0, 0, 0, 6}));
  EXPECT_TRUE(holds(t.masked_scatter(t == 0, positions({9})), {2, 3}, {0, 12, 1, 2, 3, 6}));
  EXPECT_TRUE(holds(t.masked_scatter_(t == 0, positions({9})), {2, 3}, {0, 12, 1, 2, 3, 6}));
}

TEST(Scatter, MaskTakesTheSourceInOrder) {
  on_every_target([] {
    for (const ScalarType dtype : {kByte, kHalf, kFloat, kLong}) {
      const Tensor places = arange(20011);
      const Tensor mask = places % 3 == 1;
      const Tensor filled = zeros({20011}, dtype).masked_scatter_(mask, (places % 100).to(dtype));
      EXPECT_TRUE(filled.to(kLong).equal(places.floor_divide(3) % 100 * mask)) << dtype;
    }
  });
  const Tensor t = longs({1, 2, 3, 4});
  EXPECT_TRUE(holds(t.masked_scatter_(t > 1, t), {4}, {1, 1, 2, 3}));
}

TEST(OneHot, MarksEachClass) {
  EXPECT_TRUE(holds(one_hot(longs({2, 0})), {2, 3}, {0, 0, 1, 1, 0, 0}));
  EXPECT_TRUE(holds(one_hot(scalar_tensor(1, kLong), 3), {3}, {0, 1, 0}));
  EXPECT_THROW(one_hot(longs({-1})), Error);
  EXPECT_THROW(one_hot(longs({2}), 2), Error);
}

}  // namespace
}  // namespace tensel::test
