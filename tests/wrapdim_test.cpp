// Dimensions that count from the end, and those that are out of range.
#include "tests/samples.h"

namespace tensel::test {
namespace {

using Case = Named<Tensor(const Tensor&, int64_t)>;
#define CASE(...) NAMED((const Tensor& t, int64_t d), __VA_ARGS__)

/// These treat a scalar as having dimensions 0 and -1.
const Case kForAnyRank[] = {
    CASE(t.sum(d)),
    CASE(t.prod(d, true)),
    CASE(t.mean(d)),
    CASE(t.var(d, false)),
    CASE(t.norm(2, d)),
    CASE(t.amax(d)),
    CASE(t.any(d)),
    CASE(t.argmin(d)),
    CASE(t.logsumexp(d)),
    CASE(std::get<1>(t.max(d))),
    CASE(std::get<0>(t.median(d))),
    CASE(std::get<1>(t.sort(d))),
    CASE(std::get<0>(t.topk(1, d))),
    CASE(t.cumsum(d)),
    CASE(t.softmax(d)),
    CASE(t.squeeze(d)),
    CASE(t.flatten(0, d)),
    CASE(t.transpose(d, 0)),
    CASE(t.flip(d)),
    CASE(t.index_select(d, zeros({1}, kLong))),
    CASE(t.gather(d, zeros_like(t, kLong))),
    CASE(t.scatter(d, zeros_like(t, kLong), 7)),
};
const Case kForArrays[] = {
    CASE(tensor(t.size(d))),    CASE(tensor(t.stride(d))),       CASE(t.select(d, -1)),
    CASE(t.slice(d, 1)),        CASE(t.narrow(d, 0, 1)),         CASE(t.unflatten(d, {1, -1})),
    CASE(t.split(1, d).back()), CASE(t.chunk(2, d).front()),     CASE(t.unbind(d).back()),
    CASE(t.roll(1, d)),         CASE(t.repeat_interleave(2, d)), CASE(cat({t, t + 1}, d)),
};
/// These have one more dimension to choose from.
const Case kInserting[] = {CASE(t.unsqueeze(d)), CASE(stack({t, t + 1}, d))};

void expect_wraps(const Case& each, const Tensor& t, int64_t choices) {
  SCOPED_TRACE(each.name);
  for (int64_t d = 0; d < choices; ++d) {
    const Tensor expected = each.call(t, d);
    EXPECT_TRUE(holds(each.call(t, d - choices), expected.sizes(), values_of(expected))) << d;
  }
  for (const int64_t d : {choices, -choices - 1, int64_t{64}, INT64_MAX, INT64_MIN}) {
    EXPECT_THROW(each.call(t, d), IndexError) << d;
  }
}

TEST(WrapDim, NegativeDimensionsCountFromTheEnd) {
  const Tensor t = scattered({2, 3, 1, 4}, kFloat, 9);
  for (const Case& each : kForAnyRank) expect_wraps(each, t, 4);
  for (const Case& each : kForArrays) expect_wraps(each, t, 4);
  for (const Case& each : kInserting) expect_wraps(each, t, 5);
  EXPECT_EQ(t.sum({-1, 0}).sizes(), IntList({3, 1}));
  EXPECT_EQ(t.permute({-1, 0, -3, 2}).sizes(), IntList({4, 2, 3, 1}));
  EXPECT_EQ(t.diagonal(0, -1, -3).sizes(), IntList({2, 1, 3}));
  EXPECT_EQ(t.unsqueeze(-1).sizes(), IntList({2, 3, 1, 4, 1}));
}

TEST(WrapDim, AScalarHasDimensionsZeroAndMinusOneOrNone) {
  const Tensor t = full({}, 3.0);
  for (const Case& each : kForAnyRank) expect_wraps(each, t, 1);
  for (const Case& each : kInserting) expect_wraps(each, t, 1);
  for (const Case& each : kForArrays) EXPECT_THROW(each.call(t, 0), Error) << each.name;
}

TEST(WrapDim, MessagesGiveTheOperatorAndTheRange) {
  const Tensor t = zeros({2, 3});
  EXPECT_TRUE(fails_with("sum: dimension -3 is out of range [-2, 1]", [&] { t.sum(-3); }));
  EXPECT_TRUE(
      fails_with("unsqueeze: dimension 3 is out of range [-3, 2]", [&] { t.unsqueeze(3); }));
}

TEST(WrapDim, TwoSpellingsOfOneDimensionAreARepeat) {
  const Tensor t = zeros({2, 3});
  EXPECT_TRUE(fails_with("more than once", [&] { t.sum({1, -1}); }));
  EXPECT_THROW(t.flip({0, -2}), Error);
  EXPECT_THROW(t.permute({1, -1}), Error);
  EXPECT_THROW(t.diagonal(0, 0, -2), Error);
}

}  // namespace
}  // namespace tensel::test
