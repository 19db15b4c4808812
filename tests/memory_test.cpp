// How much memory tensel holds, and what it does when there is too little. The operator fuzzer
// makes each allocation fail in turn.
#include <malloc.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <random>
#include <thread>

#include "tensel/core/machine.h"
#include "tests/samples.h"
#include "tests/support.h"

namespace tensel::test {
namespace {

constexpr int64_t kMegabyte = 1 << 20;

/// Field 0 is the address space, and field 1 what is resident.
int64_t process_bytes(int field) {
  int64_t pages[2] = {};
  std::ifstream("/proc/self/statm") >> pages[0] >> pages[1];
  return pages[field] * sysconf(_SC_PAGESIZE);
}

int64_t malloced_bytes() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<int64_t>(heap.uordblks + heap.hblkhd);
}

class Cache : public testing::Test {
 protected:
  void SetUp() override {
    if (kIsSanitized) GTEST_SKIP() << "a sanitized build caches nothing";
    set_cache_limit(64 * kMegabyte);
  }
  ScopedThreads threads_{1};
};

TEST_F(Cache, ReusesLargeBlocksWithinItsLimit) {
  set_cache_limit(3 * kMegabyte);
  const void* first = empty({kMegabyte}, kByte).data_ptr();
  EXPECT_EQ(cached_bytes(), size_t{kMegabyte});
  EXPECT_EQ(empty({kMegabyte}, kByte).data_ptr(), first);
  empty({3 * kMegabyte}, kByte);
  empty({4 * kMegabyte}, kByte);
  EXPECT_EQ(cached_bytes(), size_t{3 * kMegabyte});
  set_cache_limit(0);
  empty({kMegabyte}, kByte);
  EXPECT_EQ(cached_bytes(), 0U);
}

void make_and_drop_small_tensors() {
  std::vector<Tensor> tensors;
  for (int64_t bytes = 0; bytes < 32000; bytes += 16) tensors.push_back(empty({bytes}, kByte));
}

TEST_F(Cache, OfAThreadIsBoundedAndGoesWhenItEnds) {
  const int64_t before = malloced_bytes();
  int64_t held = 0;
  std::thread([&] {
    make_and_drop_small_tensors();
    held = malloced_bytes() - before;
  }).join();
  EXPECT_GT(held, kMegabyte / 2);
  EXPECT_LT(held, 4 * kMegabyte);
  EXPECT_LT(malloced_bytes() - before, 16384);
}

TEST_F(Cache, GoesOnRequest) {
  const int64_t before = malloced_bytes();
  make_and_drop_small_tensors();
  empty({9 * kMegabyte}, kByte);
  EXPECT_GT(malloced_bytes() - before, 9 * kMegabyte);
  empty_cache();
  EXPECT_LT(malloced_bytes() - before, kMegabyte / 4);  // What malloc itself keeps at hand.
}

TEST_F(Cache, GoesWhenMemoryRunsOut) {
  const auto run_out = [] {
    set_cache_limit(512 * kMegabyte);
    const auto bytes = static_cast<rlim_t>(process_bytes(0) + 150 * kMegabyte);
    const rlimit limit = {bytes, bytes};
    setrlimit(RLIMIT_AS, &limit);
    empty({80 * kMegabyte}, kByte);
    const Tensor fits_alone = empty({112 * kMegabyte}, kByte);
    std::_Exit(fails_with("cannot allocate", [&] { fits_alone.clone(); }) ? 0 : 1);
  };
  EXPECT_EXIT(run_out(), testing::ExitedWithCode(0), "");
}

TEST_F(Cache, HoldsSteadyOverVaryingShapes) {
  std::mt19937 random(0);
  std::vector<Tensor> live(16);
  const int64_t before = process_bytes(1);
  int64_t peak = 0;
  for (int i = 0; i < 15000; ++i) {
    const auto columns = static_cast<int64_t>(1 + random() % (2U << random() % 16));
    live[random() % live.size()] = ones({static_cast<int64_t>(1 + random() % 16), columns}) + 1;
    if (i % 50 == 0) peak = std::max(peak, process_bytes(1) - before);
  }
  // Some 4 GB were allocated, and 64 MB at most were live.
  EXPECT_LT(peak, 160 * kMegabyte);
  EXPECT_LE(cached_bytes(), size_t{64 * kMegabyte});
  live.clear();
  empty_cache();
  EXPECT_LT(process_bytes(1) - before, 4 * kMegabyte);
}

TEST(Size, BeyondTheMachineIsRefusedAtOnce) {
  const int64_t bytes = memory_ceiling() + 1;
  EXPECT_TRUE(fails_with("machine or container", [&] { empty({bytes}, kByte); }));
  EXPECT_THROW(ones({1}).expand({bytes}).contiguous(), OutOfMemoryError);
  EXPECT_THROW(ones({2}).resize_({bytes}), OutOfMemoryError);
  EXPECT_THROW(ones({1}).expand({bytes}).unbind(), OutOfMemoryError);
  EXPECT_THROW(ones({1}).tensor_split(bytes), OutOfMemoryError);
}

TEST(Borrowing, AChainOfAnyLengthIsFreed) {
  int deleted = 0;
  float element = 1;
  Tensor chain = from_blob(&element, {1}, [&](void*) { ++deleted; });
  for (int i = 0; i < 200000; ++i) chain = fromDLPack(toDLPack(chain));
  EXPECT_EQ(chain.data_ptr(), &element);
  chain.reset();
  EXPECT_EQ(deleted, 1);
}

/// A folder with the files of /proc and /sys that a container has.
class ControlGroups : public testing::Test {
 protected:
  void SetUp() override { ASSERT_NE(mkdtemp(root_.data()), nullptr); }
  void TearDown() override { std::filesystem::remove_all(root_); }

  void write(const std::string& path, const std::string& text) const {
    std::filesystem::create_directories(std::filesystem::path(root_ + path).parent_path());
    std::ofstream(root_ + path) << text << "\n";
  }
  int64_t memory_without_swap() const {
    struct sysinfo machine = {};
    sysinfo(&machine);
    return memory_ceiling(root_) - static_cast<int64_t>(machine.totalswap * machine.mem_unit);
  }

  std::string root_ = testing::TempDir() + "tensel-XXXXXX";
};

TEST_F(ControlGroups, OfVersion2LimitFromEveryAncestor) {
  EXPECT_EQ(quota_processors(root_), INT64_MAX);
  write("/proc/self/cgroup", "0::/pod/service");
  write("/sys/fs/cgroup/pod/service/cpu.max", "max 100000");
  write("/sys/fs/cgroup/pod/service/memory.max", "max");
  EXPECT_EQ(quota_processors(root_), INT64_MAX);
  write("/sys/fs/cgroup/pod/cpu.max", "250000 100000");
  write("/sys/fs/cgroup/memory.max", "5000000");
  EXPECT_EQ(quota_processors(root_), 3);
  EXPECT_EQ(memory_without_swap(), 5000000);
  write("/proc/self/cgroup", "0::/");
  write("/sys/fs/cgroup/cpu.max", "50000 100000");
  EXPECT_EQ(quota_processors(root_), 1);
}

TEST_F(ControlGroups, OfVersion1AreFoundByController) {
  write("/proc/self/cgroup", "5:cpuset:/other\n4:memory:/job\n3:cpu,cpuacct:/docker/hidden");
  write("/sys/fs/cgroup/cpu/other/cpu.cfs_quota_us", "100000");
  write("/sys/fs/cgroup/cpu/other/cpu.cfs_period_us", "100000");
  write("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "400000");
  write("/sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000");
  write("/sys/fs/cgroup/memory/job/memory.limit_in_bytes", "7000000");
  EXPECT_EQ(quota_processors(root_), 4);
  EXPECT_EQ(memory_without_swap(), 7000000);
}

}  // namespace
}  // namespace tensel::test
