// Edge cases of sizes and indices: nothing, too much, and just out of range.
#include "tests/samples.h"

namespace tensel::test {
namespace {

using indexing::None;
using indexing::Slice;
using T = const Tensor&;
using Unary = Named<Tensor(T)>;
using Counted = Named<Tensor(T, int64_t)>;
#define UNARY(...) NAMED((T t), __VA_ARGS__)
#define COUNTED(...) NAMED(([[maybe_unused]] T t, int64_t n), __VA_ARGS__)

constexpr int64_t two_to(int n) { return int64_t{1} << n; }
Tensor longs(IntList values) { return tensor(values); }

TEST(Empty, SumAndProdOverAnEmptyDimensionGiveIdentities) {
  for (const ScalarType dtype : kDtypes) {
    const Tensor t = zeros({2, 0}, dtype);
    for (T zero : {t.sum(1), t.nansum(1), t.any(1), t.count_nonzero(1)}) {
      EXPECT_TRUE(holds(zero, {2}, {0, 0})) << dtype;
    }
    for (T one : {t.prod(1), t.all(1)}) EXPECT_TRUE(holds(one, {2}, {1, 1})) << dtype;
    if (!is_floating(dtype)) continue;
    EXPECT_TRUE(holds(t.norm(2, 1), {2}, {0, 0}));
    EXPECT_TRUE(holds(t.logsumexp(1), {2}, {-kInf, -kInf}));
    for (T nan : {t.mean(1), t.var(1), t.nanmean(1)}) EXPECT_TRUE(holds(nan, {2}, {kNan, kNan}));
  }
}

TEST(Empty, ExtremesNeedElementsOnlyAlongTheirDimension) {
  const Unary picks[] = {UNARY(t.amax(1)),
                         UNARY(t.amin(1)),
                         UNARY(t.argmax(1)),
                         UNARY(t.argmin(1)),
                         UNARY(std::get<0>(t.max(1))),
                         UNARY(std::get<1>(t.min(1))),
                         UNARY(std::get<1>(t.aminmax(1))),
                         UNARY(std::get<0>(t.median(1))),
                         UNARY(std::get<0>(t.mode(1))),
                         UNARY(std::get<0>(t.kthvalue(1, 1)))};
  for (const ScalarType dtype : {kByte, kLong, kHalf, kDouble}) {
    for (const auto& [name, call] : picks) {
      EXPECT_EQ(call(zeros({0, 5}, dtype)).sizes(), IntList({0})) << name;
      EXPECT_THROW(call(zeros({2, 0}, dtype)), Error) << name;
    }
  }
}

TEST(Empty, HasNoNormOfNegativeOrder) {
  EXPECT_THROW(empty({0}).norm(-1), Error);
  EXPECT_THROW(dist(empty({0}), empty({0}), -2.5), Error);
  EXPECT_TRUE(holds(empty({0, 2}).norm(-1, 1), {0}, {}));
  EXPECT_TRUE(holds(empty({0}).norm(3), {}, {0}));
}

TEST(Empty, MayBorrowANullPointer) {
  const Tensor points = from_blob(nullptr, {2, 1, 0});
  EXPECT_TRUE(holds(cdist(points, points), {2, 1, 1}, {0, 0}));
}

TEST(Empty, ProductsWithAnEmptyInnerDimensionAreZero) {
  for (const ScalarType dtype : {kInt, kLong, kHalf, kBFloat16, kFloat, kDouble}) {
    const Tensor a = ones({2, 0}, dtype), b = ones({0, 3}, dtype), none = ones({0}, dtype);
    const Tensor out = ones({2, 3}, dtype);
    for (T zero : {mm(a, b), matmul(a, b), linear(a, b.t()), mm_out(out, a, b),
                   bmm(a.unsqueeze(0), b.unsqueeze(0))[0], addmm(ones({3}, dtype), a, b) - 1}) {
      EXPECT_TRUE(holds(zero, {2, 3}, {0, 0, 0, 0, 0, 0})) << dtype;
    }
    EXPECT_TRUE(holds(mv(a, none), {2}, {0, 0}));
    EXPECT_TRUE(holds(dot(none, none), {}, {0}));
  }
}

TEST(Empty, AScalarReducesAlongDimensionsZeroAndMinusOne) {
  for (const ScalarType dtype : kDtypes) {
    const Tensor s = ones({}, dtype);
    for (T one : {s.sum(0), s.cumsum(-1), s.amax(-1)}) EXPECT_TRUE(holds(one, {}, {1}));
    EXPECT_THROW(s.sum(1), IndexError);
  }
}

TEST(Shapes, MinusOneIsInferredUnlessAmbiguous) {
  for (Tensor (*reshaped)(T, IntList) :
       {+[](T t, IntList sizes) { return t.view(sizes); },
        +[](T t, IntList sizes) { return t.reshape(sizes); },
        +[](T t, IntList s) { return t.ravel().unflatten(0, s); }}) {
    EXPECT_EQ(reshaped(zeros({24}), {2, -1, 3}).sizes(), IntList({2, 4, 3}));
    EXPECT_EQ(reshaped(zeros({0, 4}), {-1, 2}).sizes(), IntList({0, 2}));
    EXPECT_THROW(reshaped(zeros({0, 4}), {0, -1}), Error);
    EXPECT_THROW(reshaped(zeros({4}), {-1, -1}), Error);
    // The product wraps around to 4.
    EXPECT_THROW(reshaped(zeros({4}), {two_to(62) + 1, 4}), Error);
  }
}

TEST(Shapes, ATransposeReshapesButDoesNotView) {
  for (const ScalarType dtype : {kByte, kHalf, kInt, kDouble}) {
    const Tensor t = arange(6, dtype).view({2, 3}).t();
    EXPECT_THROW(t.view({6}), Error);
    for (T flat : {t.reshape({-1}), t.flatten(), t.ravel()}) {
      EXPECT_TRUE(holds(flat, {6}, {0, 3, 1, 4, 2, 5}));
    }
  }
}

TEST(Shapes, StridesStopAtTheEndOfTheStorage) {
  for (const ScalarType dtype : {kByte, kHalf, kInt, kDouble}) {
    const Tensor t = arange(5, dtype);
    EXPECT_TRUE(holds(t.as_strided({3}, {2}), {3}, {0, 2, 4}));
    EXPECT_THROW(t.as_strided({3}, {2}, 1), Error);
    EXPECT_THROW(t.as_strided({2}, {1}, INT64_MAX), Error);
    EXPECT_TRUE(holds(from_blob(t.data_ptr(), {2, 2}, {1, 2}, dtype), {2, 2}, {0, 2, 1, 3}));
  }
}

TEST(Overflow, SizesThatCannotBeCountedAreRefused) {
  const Counted growers[] = {
      COUNTED(empty({n, 4})),
      COUNTED(zeros({n / 2, 2})),
      COUNTED(full({4, n}, 1)),
      COUNTED(randn({n, 4})),
      COUNTED(empty_strided({5}, {n})),
      COUNTED(eye(n)),
      COUNTED(arange(n)),
      COUNTED(linspace(0, 1, n)),
      COUNTED(randperm(n)),
      COUNTED(tril_indices(n, n)),
      COUNTED(t.resize_({n, 4})),
      COUNTED(t.expand({n, 2, 2})),
      COUNTED(t.repeat({n, 2})),
      COUNTED(t.tile({2, n})),
      COUNTED(t.repeat_interleave(n)),
      COUNTED(t.repeat_interleave(full({4}, n))),
      COUNTED(cat(std::vector(4, t[0][0].expand({n})))),
      COUNTED(stack(std::vector(4, t[0][0].expand({n})))),
      COUNTED(constant_pad_nd(t, {n, n, n, n})),
      COUNTED(pad(t, {n, n}, "replicate")),
      COUNTED(t.diag_embed(n)),
      COUNTED(t[0].diag(-n)),
      COUNTED(one_hot(longs({0, 1, 0, 1}), n)),
      COUNTED(bincount(longs({n}))),
      COUNTED(t.histc(n)),
      COUNTED(mm(t[0][0].expand({n, 1}), t.view({1, 4}))),
      COUNTED(upsample_nearest2d(t.view({1, 1, 2, 2}), {n, 4})),
      COUNTED(adaptive_avg_pool2d(t.view({1, 1, 2, 2}), {n, 4})),
      COUNTED(conv2d(t.view({1, 1, 2, 2}), t.view({1, 1, 2, 2}), {}, 1, n)),
      COUNTED(im2col(t.view({1, 1, 2, 2}), {1, 1}, {1, 1}, {n, n}, {1, 1})),
  };
  for (const auto& [name, call] : growers) {
    for (const int64_t n : {two_to(62), INT64_MAX}) {
      const Tensor t = ones({2, 2});
      EXPECT_THROW(call(t, n), Error) << name << " " << n;
      EXPECT_TRUE(holds(t, {2, 2}, {1, 1, 1, 1}));
    }
  }
  EXPECT_THROW(empty({two_to(31), two_to(31), 4}), Error);
}

TEST(Overflow, ExtremeArgumentsMeanWhatLargeOnesDo) {
  const Counted calls[] = {
      COUNTED(t.slice(1, n)),
      COUNTED(t.slice(1, 0, n)),
      COUNTED(t.slice(1, 1, 5, n)),
      COUNTED(t.index({Slice(n, None, 2)})),
      COUNTED(t.narrow(1, n, 1)),
      COUNTED(t.narrow(1, 1, n)),
      COUNTED(t.select(1, n)),
      COUNTED(t.unfold(1, 2, n)),
      COUNTED(t.unfold(1, n, 1)),
      COUNTED(t.diagonal(n)),
      COUNTED(t.tril(n)),
      COUNTED(t.triu(n)),
      COUNTED(triu_indices(3, 3, n)),
      COUNTED(t.split(n, 1)[0]),
      COUNTED(t.split({n, n, 7}, 1)[0]),
      COUNTED(t.chunk(n, 1).back()),
      COUNTED(t.tensor_split({1, n}, 1)[1]),
      COUNTED(t.diff(n)),
      COUNTED(std::get<0>(t.topk(n))),
      COUNTED(std::get<0>(t.kthvalue(n))),
      COUNTED(t.slice_scatter(t.narrow(1, 0, 1), 1, 2, 5, n)),
      COUNTED(max_pool1d(t, 2, n)),
      COUNTED(avg_pool1d(t, n)),
      COUNTED(conv1d(t, ones({1, 3, 2}), {}, n)),
      COUNTED(conv1d(t, ones({1, 3, 2}), {}, 1, 1, n)),
      COUNTED(pixel_shuffle(t.view({3, 5, 1}), n)),
  };
  const Tensor t = arange(15.0).view({3, 5});
  for (const auto& [name, call] : calls) {
    for (const int64_t n :
         {INT64_MAX, two_to(62), two_to(32), -two_to(32), -INT64_MAX, INT64_MIN}) {
      SCOPED_TRACE(str(name, " ", n));
      Tensor expected;
      try {
        expected = call(t, n > 0 ? 100 : -100);
      } catch (const Error&) {
        EXPECT_THROW(call(t, n), Error);
        continue;
      }
      EXPECT_NO_THROW(EXPECT_TRUE(holds(call(t, n), expected.sizes(), values_of(expected))));
    }
  }
  EXPECT_TRUE(holds(arange(5).slice(0, 1, 5, INT64_MAX), {1}, {1}));
  EXPECT_TRUE(holds(arange(5).roll(INT64_MIN), {5}, {3, 4, 0, 1, 2}));
}

TEST(Overflow, AStrideThatIsNeverSteppedMayBeAnything) {
  const Tensor row = tensor({3.0, 4.0}).as_strided({1, 2}, {INT64_MAX, 1});
  EXPECT_TRUE(holds(linalg_pinv(row), {2, 1}, {0.12, 0.16}, 1e-12));
  EXPECT_TRUE(holds(row.slice(0, 1), {0, 2}, {}));
  EXPECT_TRUE(holds(row.diagonal(), {1}, {3}));
  EXPECT_TRUE(holds(einsum("ii", {row.as_strided({0, 0}, {INT64_MAX, 1})}), {}, {0}));
}

TEST(Overflow, AKernelRefusesAViewThatNoOneCouldRead) {
  const Tensor one = ones({1, 1, 1});
  const Tensor vast = one.expand({1, int64_t{1} << 61, 1});
  EXPECT_TRUE(
      fails_with("too many to read", [&] { conv_transpose1d(vast, vast.transpose(0, 1)); }));
  const Tensor places = zeros({1}, kLong).expand(vast.sizes());
  EXPECT_TRUE(fails_with("too many to read", [&] { one.scatter(1, places, 2); }));
  EXPECT_TRUE(fails_with("too many to read", [&] { one.index_put_({places}, 2); }));
  EXPECT_TRUE(holds(vast.index_select(1, tensor({int64_t{1} << 60})), {1, 1, 1}, {1}));
}

TEST(Overflow, AnEnumOutOfRangeIsRefused) {
  const auto dtype = static_cast<ScalarType>(200);
  float element = 0;
  EXPECT_THROW(zeros({1}, dtype), Error);
  EXPECT_THROW(ones({1}).sum(dtype), Error);
  EXPECT_THROW(from_blob(&element, {1}, dtype), Error);
  EXPECT_THROW(ones({1, 1, 1, 1, 1}).clone(static_cast<MemoryFormat>(9)), Error);
}

TEST(Indices, SlicesClampTheirBounds) {
  const Tensor t = arange(5);
  EXPECT_TRUE(holds(t.index({Slice(-99, None, 2)}), {3}, {0, 2, 4}));
  EXPECT_TRUE(holds(t.index({Slice(4, 2)}), {0}, {}));
}

TEST(Indices, NegativeOnesWrapOnce) {
  const Tensor t = arange(4);
  EXPECT_TRUE(holds(t.index({longs({-4, -1})}), {2}, {0, 3}));
  EXPECT_TRUE(holds(t.take(longs({-4, -1})), {2}, {0, 3}));
}

TEST(Indices, OutOfRangeIsRefusedEvenIfNothingWouldMove) {
  const Counted calls[] = {
      COUNTED(t.index({longs({n})})),
      COUNTED(t.index_put_({longs({n})}, 1)),
      COUNTED(t.index_select(0, longs({n}))),
      COUNTED(t.index_fill(0, longs({n}), 1)),
      COUNTED(t.index_add(0, longs({n}), ones({1, t.size(1)}))),
      COUNTED(t.index_copy(0, longs({n}), ones({1, t.size(1)}))),
      COUNTED(embedding(t, longs({n}))),
      COUNTED(t.gather(0, full({1, 1}, n))),
      COUNTED(t.scatter(0, full({1, 1}, n), 1)),
      COUNTED(t.take(longs({n}))),
      COUNTED(t.put(longs({n}), ones({1}))),
  };
  for (const auto& [name, call] : calls) {
    for (const int64_t n : {int64_t{3}, int64_t{-4}, two_to(32), INT64_MAX, INT64_MIN}) {
      EXPECT_THROW(call(zeros({3, 1}), n), Error) << name << " " << n;
      EXPECT_THROW(call(zeros({3, 0}), n), Error) << name << " " << n;
    }
    EXPECT_THROW(call(zeros({0, 2}), 0), Error) << name;
  }
}

}  // namespace
}  // namespace tensel::test
