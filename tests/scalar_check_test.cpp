// A case for each operator that declares a scalar_check, named after it. Negating the rule fails
// the case, and the generator's tests fail for a rule without one.
#include "tests/support.h"

namespace tensel::test {
namespace {

using T = const Tensor&;
using Results = std::tuple<Tensor, Tensor>;

/// The number 3 gives `value`: as a scalar from a scalar, and as a vector from a vector.
void expect_rank_kept(FunctionRef<Tensor(T)> call, double value = 3) {
  EXPECT_TRUE(holds(call(full({}, 3.0)), {}, {value}, 1e-6));
  EXPECT_TRUE(holds(call(full({1}, 3.0)), {1}, {value}, 1e-6));
}

void expect_ranks_kept(Results (*call)(T)) {
  expect_rank_kept([&](T t) { return std::get<0>(call(t)); });
  expect_rank_kept([&](T t) { return std::get<1>(call(t)); }, 0);
}

Tensor first(IntList sizes) { return zeros(sizes, kLong); }

// clang-format off
TEST(ScalarCheck, transpose) { expect_rank_kept([](T t) { return t.transpose(0, -1); }); }
TEST(ScalarCheck, swapdims) { expect_rank_kept([](T t) { return t.swapdims(0, -1); }); }
TEST(ScalarCheck, swapaxes) { expect_rank_kept([](T t) { return t.swapaxes(0, -1); }); }
TEST(ScalarCheck, softmax) { expect_rank_kept([](T t) { return t.softmax(0); }, 1); }
TEST(ScalarCheck, log_softmax) { expect_rank_kept([](T t) { return t.log_softmax(0); }, 0); }
TEST(ScalarCheck, cumsum) { expect_rank_kept([](T t) { return t.cumsum(0); }); }
TEST(ScalarCheck, cumprod) { expect_rank_kept([](T t) { return t.cumprod(0); }); }
TEST(ScalarCheck, logcumsumexp) { expect_rank_kept([](T t) { return t.logcumsumexp(0); }); }
TEST(ScalarCheck, cummax) { expect_ranks_kept([](T t) { return t.cummax(0); }); }
TEST(ScalarCheck, cummin) { expect_ranks_kept([](T t) { return t.cummin(0); }); }
TEST(ScalarCheck, extreme) { expect_ranks_kept([](T t) { return t.max(0, true); }); }
TEST(ScalarCheck, extreme_index) { expect_rank_kept([](T t) { return t.argmax(0, true); }, 0); }
TEST(ScalarCheck, kthvalue) { expect_ranks_kept([](T t) { return t.kthvalue(1, 0, true); }); }
TEST(ScalarCheck, middle) { expect_ranks_kept([](T t) { return t.median(0, true); }); }
TEST(ScalarCheck, mode) { expect_ranks_kept([](T t) { return t.mode(0, true); }); }
TEST(ScalarCheck, sort) { expect_ranks_kept([](T t) { return t.sort(); }); }
TEST(ScalarCheck, topk) { expect_ranks_kept([](T t) { return t.topk(1); }); }
// clang-format on

TEST(ScalarCheck, flatten) { EXPECT_TRUE(holds(full({}, 3).flatten(), {1}, {3})); }

TEST(ScalarCheck, index_select) {
  expect_rank_kept([](T t) { return t.index_select(0, first({})); });
  expect_rank_kept([](T t) { return t.index_select(0, first({1})); });
}

TEST(ScalarCheck, gather) {
  expect_rank_kept([](T t) { return full({}, 3).gather(0, first(t.sizes())); });
  expect_rank_kept([](T t) { return full({2}, 3).gather(0, first(t.sizes())); });
}

}  // namespace
}  // namespace tensel::test
