// Edge cases of in-place and out forms: shared memory, and calls that are refused.
#include "tests/samples.h"

namespace tensel::test {
namespace {

using T = const Tensor&;
using Write = Named<Tensor(T, T)>;
#define WRITE(...) NAMED((T out, T in), __VA_ARGS__)

Tensor reversal(T like) { return arange(like.size(0) - 1, -1, -1); }
Tensor reversals(T like) { return reversal(like).unsqueeze(1).expand_as(like); }
Tensor indices() { return empty({0}, kLong); }

/// Each takes and gives square matrices.
const Write kWrites[] = {
    WRITE(out.add_(in)),
    WRITE(out.mul_(in[0])),
    WRITE(out.sub_(in.narrow(1, 0, 1))),
    WRITE(out.add_(in[0][1])),
    WRITE(out.copy_(in)),
    WRITE(out.addcmul_(in, in)),
    WRITE(out.clamp_(in, in + 1)),
    WRITE(add_out(out, in, in)),
    WRITE(where_out(out, in > 1, in, -in)),
    WRITE(maximum_out(out, in, in.t())),
    WRITE(cumsum_out(out, in, 0)),
    WRITE(mm_out(out, in, in)),
    WRITE(matmul_out(out, in, in.t())),
    WRITE(out.addmm_(in, in)),
    WRITE(addmm_out(out, in, in, in)),
    WRITE(tril_out(out, in)),
    WRITE(cat_out(out, {in.slice(0, 1), in.slice(0, 0, 1)})),
    WRITE(index_select_out(out, in, 0, reversal(in))),
    WRITE(gather_out(out, in, 0, reversals(in))),
    WRITE(out.scatter_(0, reversals(in), in)),
    WRITE(out.scatter_add_(0, reversals(in), in)),
    WRITE(out.index_add_(0, reversal(in), in)),
    WRITE(out.index_copy_(0, reversal(in), in)),
    WRITE(out.index_put_({reversal(in)}, in)),
    WRITE(out.masked_scatter_(reversals(in) < in.size(0) - 1, in)),
    WRITE(std::get<0>(sort_out(out, indices(), in, 0))),
    WRITE(std::get<0>(cummax_out(out, indices(), in, 0))),
    WRITE(std::get<0>(topk_out(out, indices(), in, in.size(1)))),
};

TEST(Overlap, AWriteActsAsIfItHadReadEverythingFirst) {
  for (const auto& [name, call] : kWrites) {
    for (const ScalarType dtype : {kChar, kLong, kHalf, kFloat}) {
      for (const int64_t n : {3, 37}) {
        // The input is the output or one element off it, and plain or transposed.
        for (const int64_t shift : {0, 1, 2}) {
          const Tensor memory = scattered(n * n + 2, dtype, 4);
          const Tensor out = memory.narrow(0, 1, n * n).view({n, n});
          const Tensor plain = memory.narrow(0, shift, n * n).view({n, n});
          for (T in : {plain, plain.t()}) {
            memory.copy_(scattered(n * n + 2, dtype, 4));
            const Tensor expected = call(out.clone(), in.clone());
            call(out, in);
            ASSERT_TRUE(equal(out, expected)) << str(name, dtype, " ", n, " ", shift, in.strides());
          }
        }
      }
    }
  }
}

TEST(Overlap, GivesTheValuesOfArithmetic) {
  const Tensor a = arange(4.0).view({2, 2});
  EXPECT_TRUE(holds(a.add_(a.t()), {2, 2}, {0, 3, 3, 6}));
  const Tensor b = arange(4.0), head = b.narrow(0, 0, 3);
  EXPECT_TRUE(holds(add_out(b.narrow(0, 1, 3), head, head), {3}, {0, 2, 4}));
  const Tensor c = arange(1.0, 5.0).view({2, 2});
  EXPECT_TRUE(holds(mm_out(c, c, c), {2, 2}, {7, 10, 15, 22}));
  const Tensor d = tensor({2.F, 4.F, 6.F, 5.F, 10.F, 20.F}).view({2, 3});
  EXPECT_TRUE(holds(d.div_(d.narrow(1, 0, 1)), {2, 3}, {1, 2, 3, 1, 2, 4}));
  const Tensor e = arange(6.0).view({2, 3});
  EXPECT_TRUE(holds(sum_out(e[1], e, 0), {3}, {3, 5, 7}));
  EXPECT_TRUE(holds(sum_out(e, e, 1), {2}, {3, 15}));
}

TEST(Overlap, InterleavedColumnsAreDistinct) {
  const Tensor a = arange(6.0).view({3, 2});
  a.select(1, 0).add_(a.select(1, 1));
  EXPECT_TRUE(holds(a, {3, 2}, {1, 1, 5, 3, 9, 5}));
}

TEST(Overlap, ATargetThatOverlapsItselfIsRefused) {
  const Tensor memory = ones({5});
  for (T out : {memory.narrow(0, 0, 3).expand({3, 3}), memory.unfold(0, 3, 1)}) {
    for (const auto& [name, call] : kWrites) {
      EXPECT_THROW(call(out, full({3, 3}, 2.0)), Error) << name << out.strides();
      EXPECT_TRUE(all_are(memory, 1)) << name;
      EXPECT_TRUE(all_are(out.fill_(1), 1));
    }
  }
}

TEST(Overlap, TwoOutsMayInterleaveButNotShare) {
  const Tensor input = tensor({4, 1, 2, 8}).view({2, 2});
  const Tensor both = zeros({2, 2}, kInt);
  aminmax_out(both.select(1, 0), both.select(1, 1), input, 1);
  EXPECT_TRUE(holds(both, {2, 2}, {1, 4, 2, 8}));
  EXPECT_THROW(aminmax_out(both[0], both.select(1, 1), input, 0), Error);
  // These would meet only once they were resized.
  const Tensor flat = both.view({4});
  EXPECT_THROW(aminmax_out(flat.slice(0, 0, 0), flat.slice(0, 1, 1), input, 0), Error);
  EXPECT_TRUE(holds(both, {2, 2}, {1, 4, 2, 8}));
}

TEST(Overlap, DoesNotDecideWhetherAResultIsNarrowedForAWiderOut) {
  const Tensor out = empty({1});
  add_out(out, full({1}, 256, kBFloat16), ones({1}, kBFloat16));
  EXPECT_TRUE(holds(out, {1}, {256}));
  bitwise_or_out(out, ones({1}, kByte), 0x102);
  EXPECT_TRUE(holds(out, {1}, {3}));
}

TEST(Refusal, OfOneOutLeavesTheOthersStorage) {
  int64_t borrowed = 0;
  const Tensor values = empty({0});
  EXPECT_THROW(sort_out(values, from_blob(&borrowed, {1}, kLong), ones({5})), Error);
  EXPECT_EQ(values.storage().size(), 0);
}

TEST(Refusal, ReadOnlyMemoryIsNeverWritten) {
  const Tensor out = ones({3, 3});
  out.impl().storage().mark_read_only();
  for (const auto& [name, call] : kWrites) {
    EXPECT_THROW(call(out, full({3, 3}, 2.0)), Error) << name;
  }
  EXPECT_THROW(out.normal_(), Error);
  EXPECT_THROW(out.triu_(), Error);
  EXPECT_THROW(out.fill_diagonal_(0), Error);
  EXPECT_TRUE(all_are(out, 1));
}

TEST(Refusal, ATargetThatCannotHoldTheResultKeepsItsShapeAndValues) {
  for (const auto& each : kWrites) {
    float data[] = {1, 1, 1, 1};
    const Tensor borrowed = from_blob(data, {2, 2});
    const bool is_out_form = std::string_view(each.name).find("_out(") != std::string_view::npos;
    if (!is_out_form) continue;
    EXPECT_THROW(each.call(borrowed, full({3, 3}, 2.0)), Error) << each.name;
    EXPECT_TRUE(holds(borrowed, {2, 2}, {1, 1, 1, 1})) << each.name;
  }
  float data[4] = {};
  const Tensor t = from_blob(data, {4});
  EXPECT_THROW(t.resize_({100}), Error);
  EXPECT_THROW(t.resize_as_(ones({5})), Error);
  EXPECT_THROW(arange_out(t, 5), Error);
  EXPECT_EQ(t.sizes(), IntList({4}));
}

TEST(Refusal, AFloatResultDoesNotGoIntoIntegers) {
  for (const ScalarType dtype : {kBool, kByte, kLong}) {
    const Tensor t = ones({2}, dtype);
    EXPECT_THROW(t.add_(0.5), Error);
    EXPECT_THROW(t.mul_(ones({2})), Error);
    EXPECT_THROW(t.div_(2), Error);
    EXPECT_THROW(t.pow_(0.5), Error);
    EXPECT_THROW(t.exp_(), Error);
    EXPECT_THROW(t.clamp_(0.25, 0.5), Error);
    EXPECT_THROW(sqrt_out(t, ones({5})), Error);
    EXPECT_THROW(cat_out(t, {ones({5})}), Error);
    EXPECT_TRUE(holds(t, {2}, {1, 1}));
  }
}

TEST(Refusal, ALateBadElementLeavesEarlierOnesUnwritten) {
  const Write calls[] = {
      WRITE(out.index_put_({in}, 7)),
      WRITE(out.index_fill_(0, in, 7)),
      WRITE(out.index_add_(0, in, in)),
      WRITE(out.index_copy_(0, in, in)),
      WRITE(out.scatter_(0, in, 7)),
      WRITE(out.scatter_add_(0, in, in)),
      WRITE(out.scatter_reduce_(0, in, in, "amax", false)),
      WRITE(out.put_(in, in)),
      WRITE(index_select_out(out, in, 0, in)),
      WRITE(gather_out(out, in, 0, in)),
      WRITE(take_out(out, in, in)),
      WRITE(out.floor_divide_(in - 3)),
      WRITE(out.remainder_(in - 3)),
      WRITE(out.masked_scatter_(in >= 0, in.slice(0, 1))),
  };
  for (const auto& [name, call] : calls) {
    const Tensor out = full({3}, -5);
    EXPECT_THROW(call(out, tensor({0, 1, 3}, kLong)), Error) << name;
    EXPECT_TRUE(holds(out, {3}, {-5, -5, -5})) << name;
  }
}

}  // namespace
}  // namespace tensel::test
