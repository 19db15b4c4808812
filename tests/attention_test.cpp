// Attention and the losses against their definitions.
#include "layer_support.h"

namespace tensel::test {
namespace {

Tensor attended(const Tensor& q, const Tensor& k, const Tensor& v, const Tensor& bias) {
  const Tensor scores = q.to(kDouble).matmul(k.to(kDouble).mT()) / std::sqrt(q.size(-1));
  return (scores + bias).softmax(-1).matmul(v.to(kDouble));
}

TEST(Attention, CrossesTilesOfQueriesAndKeys) {
  on_every_target([] {
    for (const auto& [queries, keys] : {std::pair{1, 2100}, {7, 3}, {140, 270}}) {
      for (const ScalarType dtype : kFloats) {
        const Tensor q = noise({1, queries, 4, 10}, dtype).transpose(1, 2);
        const Tensor k = noise({1, 2, keys, 10}, dtype);
        const Tensor v = noise({1, 2, keys, 19}, dtype);
        const auto expect = [&](const std::optional<Tensor>& mask, bool causal,
                                const Tensor& bias) {
          EXPECT_TRUE(
              matches(scaled_dot_product_attention(q, k, v, mask, 0, causal, {}, true),
                      attended(q, k.repeat_interleave(2, 1), v.repeat_interleave(2, 1), bias)));
        };
        const Tensor bias = noise({4, queries, keys}, dtype);
        const Tensor late = arange(keys) >= keys - 2;
        expect(bias, false, bias);
        expect(late, false, late.log());
        expect({}, true, ones({queries, keys}).tril().log());
      }
    }
  });
}

TEST(Attention, AQueryThatSeesNothingGivesZeros) {
  const Tensor x = tensor({1.0, 2.0}).view({2, 1});
  const Tensor mask = tensor({0, 0, 0, 1}, kBool).view({2, 2});
  EXPECT_TRUE(holds(scaled_dot_product_attention(x, x, x, mask), {2, 1}, {0, 2}));
  // The route that other devices take.
  EXPECT_TRUE(holds(scaled_dot_product_attention(x, x, x, mask, 1e-300), {2, 1}, {0, 2}));
  EXPECT_TRUE(holds(scaled_dot_product_attention(x, x.slice(0, 2), x.slice(0, 2)), {2, 1}, {0, 0}));
  EXPECT_TRUE(holds(scaled_dot_product_attention(x, x * kNan, x), {2, 1}, {kNan, kNan}));
}

TEST(Attention, TheResultMayFollowAQueryOfAnyLayout) {
  const Tensor q = noise({24}).as_strided({3, 1, 3, 8}, {8, 1, 0, 1});
  const Tensor kv = noise({3, 1, 6, 8});
  EXPECT_TRUE(matches(scaled_dot_product_attention(q, kv, kv), attended(q, kv, kv, zeros({}))));
}

TEST(Attention, BothRoutesAgree) {
  const Tensor q = noise({2, 6, 5, 4}, kDouble);
  const Tensor kv = noise({2, 3, 7, 4}, kDouble);
  EXPECT_TRUE(matches(scaled_dot_product_attention(q, kv, kv, {}, 1e-300, true, 0.3, true),
                      scaled_dot_product_attention(q, kv, kv, {}, 0, true, 0.3, true)));
  EXPECT_TRUE(fails_with("do not broadcast", [&] { scaled_dot_product_attention(q, kv, kv); }));
  EXPECT_TRUE(fails_with("attn_mask of size", [&] { scaled_dot_product_attention(q, q, q, kv); }));
}

TEST(Losses, ReduceAsAsked) {
  const Tensor x = tensor({1.0F, -3.0F});
  EXPECT_TRUE(holds(mse_loss(x, zeros({2})), {}, {5}));
  EXPECT_TRUE(holds(mse_loss(x, ones({}), Reduction::None), {2}, {0, 16}));
  EXPECT_TRUE(holds(l1_loss(x, zeros({2}), Reduction::Sum), {}, {4}));
  EXPECT_TRUE(fails_with("reduction", [&] { l1_loss(x, x, 3); }));
}

TEST(Losses, LargeCrossEntropiesAreTakenInParts) {
  for (const Tensor& logits : {noise({700, 800}), noise({1, 7, 300, 270})}) {
    const int64_t count = logits.size(1);
    const Tensor weight = noise({count}).abs();
    const Tensor scores = logits.to(kDouble).log_softmax(1);
    const Tensor classes = logits.flip({-1}).argmax(1);
    const Tensor each = -scores.gather(1, classes.unsqueeze(1)).squeeze(1) * weight.take(classes);
    EXPECT_TRUE(matches(cross_entropy_loss(logits, classes, weight, Reduction::None), each));
    EXPECT_TRUE(matches(cross_entropy_loss(logits, classes, weight),
                        each.sum() / weight.take(classes).sum()));
    const Tensor shares = logits.softmax(1);
    EXPECT_TRUE(matches(cross_entropy_loss(logits, shares), -(scores * shares).sum(1).mean()));
  }
}

TEST(Losses, CrossEntropyIgnoresAndChecksTargets) {
  const Tensor logits = tensor({0.0, std::log(3.0), -kInf, 0.0}).view({2, 2});
  EXPECT_TRUE(
      holds(cross_entropy_loss(logits, tensor({0, -100}, kLong)), {}, {std::log(4.0)}, 1e-12));
  EXPECT_THROW(cross_entropy_loss(logits, tensor({0, 2}, kLong)), IndexError);
  const Tensor many = zeros({100000, 2}, kHalf);
  EXPECT_TRUE(holds(cross_entropy_loss(many, zeros({100000}, kLong)), {}, {std::log(2.0)}, 1e-3));
}

}  // namespace
}  // namespace tensel::test
