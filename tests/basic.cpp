// The core: storage, layouts, lists, numbers, memory and threads. It also runs under valgrind.
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <thread>

#include "tests/samples.h"

namespace tensel::test {
namespace {

TEST(Storage, ReportsItsFootprint) {
  for (const ScalarType dtype : kDtypes) {
    const Storage storage(100, dtype);
    EXPECT_EQ(storage.size(), 100);
    EXPECT_EQ(storage.nbytes(), 100 * elementSize(dtype));
    EXPECT_EQ(storage.footprint(), sizeof(StorageImpl) + 100 * elementSize(dtype));
    EXPECT_TRUE(storage.device().is_cpu());
  }
  EXPECT_TRUE(fails_with("-1", [] { (void)Storage(-1); }));
  EXPECT_TRUE(fails_with("overflow", [] { (void)Storage(INT64_MAX, kDouble); }));
}

TEST(Storage, IsSharedByViewsAndOutlivesItsTensor) {
  Tensor whole = arange(6);
  const Tensor part = whole.slice(0, 4);
  EXPECT_TRUE(part.storage().is_alias_of(whole.storage()));
  EXPECT_FALSE(whole.clone().is_alias_of(whole));
  const size_t users = part.storage().use_count();
  whole.reset();
  EXPECT_EQ(part.storage().use_count(), users - 1);
  EXPECT_TRUE(holds(part, {2}, {4, 5}));
}

TEST(Storage, RefusesWritesOnceReadOnly) {
  const Tensor t = ones({2});
  t.impl().storage().mark_read_only();
  EXPECT_TRUE(fails_with("read-only", [&] { t.add_(1); }));
  EXPECT_TRUE(fails_with("read-only", [&] { t[0].zero_(); }));
  EXPECT_TRUE(fails_with("read-only", [&] { t.copy_(zeros({2})); }));
  EXPECT_TRUE(fails_with("read-only", [&] { sum_out(t, ones({2, 2}), 0); }));
  EXPECT_TRUE(holds(t + 1, {2}, {2, 2}));
}

TEST(FromBlob, SharesMemoryThroughStrides) {
  float data[] = {1, 4, 2, 5, 3, 6};
  const Tensor t = from_blob(data, {2, 3}, {1, 2});
  EXPECT_TRUE(holds(t, {2, 3}, {1, 2, 3, 4, 5, 6}));
  t[1].mul_(10);
  EXPECT_EQ(data[3], 50);
  EXPECT_TRUE(fails_with("borrowed", [&] { t.resize_({7}); }));
  EXPECT_EQ(t.sizes(), IntList({2, 3}));
}

TEST(FromBlob, RunsTheDeleterOnceAfterTheLastView) {
  int calls = 0;
  const auto release = [&](void* data) {
    delete[] static_cast<double*>(data);
    ++calls;
  };
  Tensor view = from_blob(new double[4](), {2, 2}, release, kDouble).t();
  EXPECT_EQ(calls, 0);
  view.reset();
  EXPECT_EQ(calls, 1);

  double data[2];
  EXPECT_THROW(from_blob(data, {-1}, release, kDouble), Error);
  EXPECT_THROW(from_blob(data, {2}, {-1}, release, kDouble), Error);
  EXPECT_THROW(from_blob(data, {3}, {INT64_MAX}, release, kDouble), Error);
  EXPECT_THROW(from_blob(nullptr, {2}, release, kDouble), Error);
  EXPECT_THROW(from_blob(reinterpret_cast<char*>(data) + 1, {1}, release, kDouble), Error);
  EXPECT_EQ(calls, 1);
}

TEST(Layout, SetAndTensorPointIntoAStorage) {
  const Storage storage = arange(12).storage();
  const Tensor t = empty({0}, kLong);
  EXPECT_TRUE(holds(t.set_(storage, 1, {2, 2}, {1, 4}), {2, 2}, {1, 5, 2, 6}));
  EXPECT_TRUE(t.is_set_to(tensor(storage, 1, {2, 2}, {1, 4}, kLong)));
  EXPECT_TRUE(holds(t.set_(storage, 8, {2, 2}), {2, 2}, {8, 9, 10, 11}));
  EXPECT_TRUE(holds(t.set_(storage, 11, {}), {}, {11}));
  EXPECT_EQ(t.set_(storage).sizes(), IntList({12}));
  EXPECT_EQ(t.set_().sizes(), IntList({0}));
  EXPECT_TRUE(holds(tensor(storage, 10, {2}), {2}, {10, 11}));
  EXPECT_EQ(tensor(storage, 0, {96}, {}, kByte).dtype(), kByte);
}

TEST(Layout, RefusesWhatLeavesTheStorageAndChangesNothing) {
  struct Request {
    int64_t offset;
    std::vector<int64_t> sizes, strides;
  };
  const Tensor source = arange(12);
  const Tensor t = tensor({7, 8}, kLong);
  for (const Request& bad : std::vector<Request>{{0, {13}, {1}},
                                                 {12, {}, {}},
                                                 {1, {3, 4}, {4, 1}},
                                                 {-1, {2}, {1}},
                                                 {4, {2}, {-1}},
                                                 {0, {-2}, {1}},
                                                 {0, {2, 2}, {1}},
                                                 {INT64_MAX, {2}, {1}},
                                                 {int64_t{1} << 61, {1}, {1}},
                                                 {0, {3}, {INT64_MAX}},
                                                 {0, {INT64_MAX, 2}, {0, 0}}}) {
    SCOPED_TRACE(str(bad.offset, IntList(bad.sizes), IntList(bad.strides)));
    EXPECT_THROW(t.set_(source.storage(), bad.offset, bad.sizes, bad.strides), Error);
    EXPECT_THROW(tensor(source.storage(), bad.offset, bad.sizes, bad.strides), Error);
    EXPECT_THROW(source.as_strided_(bad.sizes, bad.strides, bad.offset), Error);
    EXPECT_TRUE(holds(t, {2}, {7, 8}));
    EXPECT_EQ(source.sizes(), IntList({12}));
  }
}

TEST(Layout, AsStridedCountsFromTheStorage) {
  const Tensor tail = arange(8).slice(0, 3);
  EXPECT_TRUE(holds(tail.as_strided({2, 2}, {1, 1}), {2, 2}, {3, 4, 4, 5}));
  EXPECT_TRUE(holds(tail.as_strided({3}, {2}, 0), {3}, {0, 2, 4}));
}

TEST(Layout, ResizeKeepsElementsAndViews) {
  const Tensor t = arange(6);
  const Tensor view = t.slice(0, 4);
  EXPECT_TRUE(holds(t.resize_({2, 2}), {2, 2}, {0, 1, 2, 3}));
  EXPECT_TRUE(holds(t.resize_({50000}).slice(0, 0, 6), {6}, {0, 1, 2, 3, 4, 5}));
  t[4] = 9;
  EXPECT_TRUE(holds(view, {2}, {9, 5}));
  EXPECT_TRUE(holds(t.resize_({}), {}, {0}));
  EXPECT_THROW(t.resize_({-1}), Error);
  EXPECT_THROW(t.resize_({INT64_MAX}), Error);
  EXPECT_THROW(t.resize_({int64_t{1} << 50}), OutOfMemoryError);
  EXPECT_TRUE(holds(t, {}, {0}));
}

TEST(Layout, AListMayBeTheTensorsOwn) {
  const Tensor t = zeros({1, 2, 3, 4, 5, 6});
  EXPECT_EQ(t.as_strided_(t.sizes().slice(1), t.strides().slice(1)).dim(), 5);
  EXPECT_EQ(t.set_(t.storage(), 0, t.sizes().slice(0, 5)).dim(), 5);
  EXPECT_EQ(t.resize_(t.sizes().slice(2)).sizes(), IntList({4, 5, 6}));
}

TEST(Layout, OneMinusOneIsInferred) {
  const Tensor t = zeros({4, 6});
  EXPECT_EQ(t.view({2, -1, 3}).sizes(), IntList({2, 4, 3}));
  EXPECT_EQ(t.t().reshape({-1, 8}).sizes(), IntList({3, 8}));
  EXPECT_EQ(t.unflatten(1, {-1, 2}).sizes(), IntList({4, 3, 2}));
  EXPECT_TRUE(fails_with("view: ", [&] { t.view({-1, -1}); }));
  EXPECT_TRUE(fails_with("[5, -1]", [&] { t.reshape({5, -1}); }));
  EXPECT_THROW(t.unflatten(1, {-2, -3}), Error);
}

TEST(Layout, ExpandNeedsNoMemory) {
  const Tensor huge = ones({1, 1}).expand({1 << 20, 1 << 20});
  EXPECT_EQ(huge.numel(), int64_t{1} << 40);
  EXPECT_EQ(huge.strides(), IntList({0, 0}));
  EXPECT_EQ(huge.storage().size(), 1);
  EXPECT_EQ(huge[-1][-1].item<float>(), 1);
}

TEST(Layout, EveryRankUpTo64Works) {
  for (const int64_t rank : {2, 4, 5, 63, 64}) {
    std::vector<int64_t> sizes(rank, 1);
    sizes.front() = 2;
    sizes.back() = 3;
    const Tensor t = arange(6).view(sizes);
    EXPECT_EQ(t.sizes(), sizes);
    EXPECT_EQ(t.strides().size(), sizes.size());
    EXPECT_TRUE(holds((t.transpose(0, -1) + 1).squeeze(), {3, 2}, {1, 4, 2, 5, 3, 6}));
    EXPECT_TRUE(holds(t.sum(-1).flatten(), {2}, {3, 12}));
    EXPECT_TRUE(holds(t.transpose(0, -1).sum(), {}, {15}));
  }
  EXPECT_TRUE(fails_with("64", [] { zeros(std::vector<int64_t>(65, 1)); }));
  EXPECT_TRUE(fails_with("64", [] { zeros(std::vector<int64_t>(64, 1)).unsqueeze(0); }));
  EXPECT_TRUE(fails_with("64", [] { zeros({}).expand(std::vector<int64_t>(65, 1)); }));
}

TEST(IntList, IndexesIteratesComparesAndPrints) {
  const Tensor t = zeros({2, 3, 4});
  const IntList sizes = t.sizes();
  EXPECT_EQ(sizes[1], 3);
  EXPECT_EQ(std::vector<int64_t>(sizes.rbegin(), sizes.rend()), std::vector<int64_t>({4, 3, 2}));
  EXPECT_EQ(t.strides().vec(), std::vector<int64_t>({12, 4, 1}));
  EXPECT_NE(sizes, IntList({2, 3}));
  EXPECT_EQ(str(sizes, zeros({}).sizes()), "[2, 3, 4][]");
  EXPECT_THROW(sizes.at(3), IndexError);
  EXPECT_THROW(IntList().back(), IndexError);
  EXPECT_EQ(zeros({0, 2}).sizes().size(), 2U);
}

TEST(Promotion, FollowsPyTorchsTable) {
  // torch.promote_types, with each dtype as its position in kDtypes.
  const char* const table[] = {"0123456789", "1133456789", "2323456789", "3333456789",
                               "4444456789", "5555556789", "6666666889", "7777778789",
                               "8888888889", "9999999999"};
  for (int i = 0; i < 10; ++i) {
    for (int j = 0; j < 10; ++j) {
      const Tensor product = ones({2}, kDtypes[i]) * ones({2}, kDtypes[j]);
      EXPECT_EQ(product.dtype(), kDtypes[table[i][j] - '0']) << i << " " << j;
      EXPECT_TRUE(holds(product, {2}, {1, 1}));
    }
  }
}

TEST(Promotion, LowerTiersMatterOnlyInAHigherCategory) {
  EXPECT_EQ((ones({2}, kByte) + ones({}, kLong)).dtype(), kByte);
  EXPECT_EQ((ones({2}, kLong) + ones({}, kHalf)).dtype(), kHalf);
  EXPECT_EQ((ones({2}, kHalf) + ones({}, kDouble)).dtype(), kHalf);
  EXPECT_EQ((ones({}, kHalf) + ones({}, kDouble)).dtype(), kDouble);
  EXPECT_EQ((ones({}, kHalf) + 0.5).dtype(), kHalf);
  EXPECT_EQ((ones({2}, kLong) + 0.5).dtype(), kFloat);
  EXPECT_EQ((ones({2}, kBool) + 1).dtype(), kLong);
  EXPECT_EQ((ones({2}, kBool) + true).dtype(), kBool);
  EXPECT_EQ((ones({2}, kInt) / 2).dtype(), kFloat);
}

TEST(Scalar, KeepsItsCategoryAndRefusesOverflow) {
  EXPECT_TRUE(Scalar(true).isBoolean());
  EXPECT_TRUE(Scalar(Half(1.5F)).isFloatingPoint());
  EXPECT_EQ(Scalar(INT64_MAX).toLong(), INT64_MAX);
  EXPECT_EQ(Scalar(-2.9).toInt(), -2);
  EXPECT_EQ(Scalar(kInf).toFloat(), kInf);
  EXPECT_EQ((-Scalar(3)).toLong(), -3);
  EXPECT_THROW(Scalar(128).toChar(), Error);
  EXPECT_THROW(Scalar(0x1p63).toLong(), Error);
  EXPECT_THROW(Scalar(kNan).toInt(), Error);
  EXPECT_THROW(Scalar(1e39).toFloat(), Error);
  EXPECT_THROW((void)Scalar(UINT64_MAX), Error);
  EXPECT_EQ(full({1, 1}, INT64_MAX).item<int64_t>(), INT64_MAX);
  EXPECT_TRUE(fails_with("[2]", [] { ones({2}).item(); }));
}

TEST(Operators, TakeTensorsAndNumbersOnEitherSide) {
  const Tensor a = tensor({6, -7});
  const Tensor b = tensor({4, 2});
  EXPECT_TRUE(holds(-a + b * 2 - 1, {2}, {1, 10}));
  EXPECT_TRUE(holds(a / b, {2}, {1.5, -3.5}));
  EXPECT_TRUE(holds(10 - a % b, {2}, {8, 9}));
  EXPECT_TRUE(holds(6 / b + 7 % b, {2}, {4.5, 4}));
  EXPECT_TRUE(holds((a & b) ^ (~b | 1), {2}, {-1, -3}));
  EXPECT_TRUE(holds((a > b) & (4 <= b) & (5 > b) & (a != 0), {2}, {1, 0}));
  Tensor c = a.clone();
  const Tensor alias = c.view({2});
  ((c += b) *= 2) -= 1;
  EXPECT_TRUE(holds(alias, {2}, {19, -11}));
  EXPECT_THROW(c /= 2, Error);
}

TEST(Operators, AssignmentRebindsAVariableAndWritesATemporary) {
  const Tensor t = zeros({2, 2});
  Tensor row = t[0];
  row = ones({2});
  t[1] = row;
  t[-1][-1] = 5;
  EXPECT_TRUE(holds(t, {2, 2}, {0, 0, 1, 5}));
  EXPECT_THROW(t[2], IndexError);
  EXPECT_THROW(t[0][0][0], IndexError);
}

TEST(Operators, RefuseAnUndefinedTensor) {
  const Tensor none;
  EXPECT_FALSE(none.defined());
  EXPECT_THROW(none.sizes(), Error);
  EXPECT_THROW(none + 1, Error);
  EXPECT_THROW(none.sum(), Error);
  EXPECT_THROW(none.view({1}), Error);
  EXPECT_THROW(ones({1}).copy_(none), Error);
  EXPECT_THROW(neg_out(none, ones({1})), Error);
}

TEST(Accessor, FollowsStridesAndChecksTypeAndRank) {
  const Tensor t = arange(7, kInt).slice(0, 1).view({2, 3}).t();
  const auto elements = t.accessor<int32_t, 2>();
  EXPECT_EQ(elements.size(0), 3);
  EXPECT_EQ(elements[2][1], 6);
  elements[0][1] = -1;
  EXPECT_EQ(t.data_ptr<int32_t>()[3], -1);
  EXPECT_TRUE(fails_with("int32", [&] { t.accessor<float, 2>(); }));
  EXPECT_TRUE(fails_with("dimensions", [&] { t.accessor<int32_t, 1>(); }));
}

TEST(Threads, CoverTheRangeOnceAndDoNotNest) {
  for (const int count : {1, 2, 3}) {
    const ScopedThreads threads(count);
    std::vector<int> visits(1000);
    std::atomic<int> parts = 0;
    parallel_for(0, 1000, 10, [&](int64_t first, int64_t last) {
      parallel_for(first, last, 1, [&](int64_t begin, int64_t end) {
        ++parts;
        for (; begin < end; ++begin) ++visits[begin];
      });
    });
    EXPECT_EQ(visits, std::vector<int>(1000, 1));
    EXPECT_EQ(parts, count);
    EXPECT_TRUE(fails_with("last part", [] {
      parallel_for(0, 99, 1, [](int64_t, int64_t last) { TENSEL_CHECK(last < 99, "last part"); });
    }));
  }
  EXPECT_THROW(set_num_threads(0), Error);
}

TEST(Threads, AChildOfForkStillComputes) {
  const ScopedThreads threads(2);
  const auto is_right = [] { return ones({200000}).sum().item<float>() == 200000; };
  ASSERT_TRUE(is_right());
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(is_right() ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

TEST(Threads, ShareTensorsAndFreeEachOthers) {
  const Tensor shared = arange(4);
  std::vector<Tensor> results(4);
  std::vector<std::thread> workers;
  workers.reserve(results.size());
  for (int i = 0; i < 4; ++i) {
    workers.emplace_back([&, i] {
      for (int repeat = 0; repeat < 200; ++repeat) results[i] = Tensor(shared)[i] * 2;
    });
  }
  for (std::thread& worker : workers) worker.join();
  for (int i = 0; i < 4; ++i) EXPECT_TRUE(holds(results[i], {}, {2.0 * i}));
  EXPECT_EQ(shared.use_count(), 1U);
}

TEST(Allocator, AlignsEverySizeAndReportsFailure) {
  for (const int64_t bytes : {1, 64, 65, 1025, 32704, 32705, 32769, 3 << 20}) {
    const Tensor t = ones({bytes}, kByte);
    EXPECT_EQ(reinterpret_cast<uintptr_t>(t.data_ptr()) % kAlignment, 0U);
    EXPECT_EQ(t[-1].item<int>(), 1);
  }
  EXPECT_THROW(empty({int64_t{1} << 55}), OutOfMemoryError);
}

}  // namespace
}  // namespace tensel::test
