// Threads of tensel's own, of its callers, and of neither. `run_tests.sh races` runs
// these under ThreadSanitizer.
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <cfenv>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <thread>

#include "tests/samples.h"
#include "tests/support.h"

namespace tensel::test {
namespace {

constexpr int64_t kSide = 300;  // A square of this side is worth several threads.

/// Whole numbers, so that every order of adding gives the same sum.
Tensor square() { return arange(kSide * kSide).remainder(4).view({kSide, kSide}).to(kFloat); }

/// Runs a kernel of each kind on square(), and checks it against arithmetic.
bool computes(const Tensor& x) {
  constexpr double kSum = 1.5 * kSide * kSide;
  const auto sum = [](const Tensor& t) { return t.sum(kDouble).item<double>(); };
  const Tensor rows = arange(kSide).flip(0);
  return sum(x.t() + x) == 2 * kSum && sum(x.mm(ones({kSide, 16}))) == 16 * kSum &&
         sum(std::get<0>(x.sort()).select(1, -1)) == 3 * kSide && sum(x.cumsum(0)[-1]) == kSum &&
         sum(x.index_select(0, rows)) == kSum && sum(cat({x, x}, 1)) == 2 * kSum &&
         x.nonzero().size(0) == kSide * kSide / 4 * 3;
}

int64_t running_threads() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

void on_threads(int count, FunctionRef<void(int)> body) {
  std::vector<std::thread> threads;
  threads.reserve(count);
  for (int i = 0; i < count; ++i) threads.emplace_back(body, i);
  for (std::thread& thread : threads) thread.join();
}

TEST(Callers, ReadOneTensorAtOnce) {
  const ScopedThreads threads(2);
  const Tensor shared = square();
  on_threads(4, [&](int) { EXPECT_TRUE(computes(shared)); });
  EXPECT_EQ(shared.use_count(), 1U);
  EXPECT_EQ(shared.storage().use_count(), 2U);
}

TEST(Callers, FreeWhatOthersMade) {
  std::vector<Tensor> tensors(400);
  std::atomic<int> deleted = 0;
  float borrowed = 7;
  on_threads(4, [&](int i) {
    for (int k = i; k < 400; k += 4) {
      tensors[k] = k % 8 == 0 ? from_blob(&borrowed, {1}, [&](void*) { ++deleted; })
                              : full({1, 1, 1, 1, k * 40}, 7.0);
    }
  });
  // Two threads hold each storage, and either may be the last.
  std::vector<Tensor> views;
  views.reserve(tensors.size());
  for (const Tensor& tensor : tensors) views.push_back(tensor.view({-1}));
  on_threads(2, [&](int i) {
    for (Tensor& tensor : i == 0 ? tensors : views) {
      EXPECT_EQ(tensor.max().item<float>(), 7);
      tensor.reset();
    }
  });
  EXPECT_EQ(deleted, 50);
}

TEST(Callers, DrawDifferentNumbersFromOneGenerator) {
  manual_seed(1);
  const Tensor draws = empty({4, 50}, kDouble);
  on_threads(4, [&](int i) {
    for (int k = 0; k < 50; ++k) draws[i][k].uniform_();
  });
  EXPECT_EQ(std::get<0>(_unique2(draws)).numel(), 200);
}

TEST(Callers, MayBeInTheirOwnOpenMpRegion) {
  const ScopedThreads threads(2);
  const Tensor shared = square();
  std::atomic<int> right = 0;
#pragma omp parallel num_threads(3)
  {
    parallel_for(0, 100, 1, [&](int64_t first, int64_t last) {
      right += static_cast<int>(last - first == 100 && get_thread_num() == 0 && computes(shared));
    });
  }
  EXPECT_EQ(right, 3);
}

TEST(FloatingPoint, WorkersRoundAsTheCallerDoesAndThenAsTheyDid) {
  const ScopedThreads threads(3);
  const Tensor x = ones({kSide * kSide * 4});
  const float tiny = 0x1p-30F;
  ASSERT_EQ((x + tiny).max().item<float>(), 1);  // The workers start in the default mode.
  std::fesetround(FE_UPWARD);
  const Tensor rounded_up = x + tiny;
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(rounded_up.min().item<float>(), std::nextafter(1.0F, 2.0F));
  std::atomic<int> restored = 0;
#pragma omp parallel num_threads(3)
  restored += static_cast<int>(std::fegetround() == FE_TONEAREST);
  EXPECT_EQ(restored, 3);
}

/// Each of these runs in a new process, which has called nothing yet.
class NewProcess : public testing::Test {
 protected:
  void SetUp() override {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    unsetenv("OMP_NUM_THREADS");
  }
  static void expect(bool (*holds)()) {
    EXPECT_EXIT(std::exit(holds() ? 0 : 1), testing::ExitedWithCode(0), "");
  }
};

TEST_F(NewProcess, StartsNoThreadForSmallWork) {
  expect([] {
    const int64_t before = running_threads();
    set_num_threads(3);
    const Tensor x = eye(8) * 2;
    const bool is_right = x.mm(x.inverse()).sum().item<float>() == 8;
    const bool stayed_alone = running_threads() == before && before == 1;
    return is_right && stayed_alone && computes(square()) && running_threads() >= 3;
  });
}

TEST_F(NewProcess, ObeysOmpNumThreads) {
  setenv("OMP_NUM_THREADS", "7", 1);
  expect([] { return get_num_threads() == 7; });
}

TEST_F(NewProcess, ObeysAffinity) {
  cpu_set_t all;
  cpu_set_t one = {};
  ASSERT_EQ(sched_getaffinity(0, sizeof(all), &all), 0);
  CPU_SET(sched_getcpu(), &one);
  ASSERT_EQ(sched_setaffinity(0, sizeof(one), &one), 0);
  expect([] { return get_num_threads() == 1; });
  sched_setaffinity(0, sizeof(all), &all);
}

TEST_F(NewProcess, ComputesAloneIfNoThreadCanStart) {
  if (kIsSanitized) GTEST_SKIP() << "the sanitizers need unlimited address space";
  expect([] {
    rlim_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    const rlim_t bytes = pages * sysconf(_SC_PAGESIZE) + (40 << 20);  // Too little for the stacks.
    const rlimit limit = {bytes, bytes};
    set_num_threads(500);
    return setrlimit(RLIMIT_AS, &limit) == 0 && (square() + 1).max().item<float>() == 4;
  });
}

struct ComputesWhenDestroyed {
  ~ComputesWhenDestroyed() {
    if (!computes(kept) || rand({4}).min().item<float>() < 0) std::_Exit(1);
  }
  Tensor kept;
};

TEST_F(NewProcess, ComputesDuringStaticAndThreadDestruction) {
  expect([] {
    // Made before anything of tensel's, and so destroyed after it.
    static ComputesWhenDestroyed last_of_process;
    set_num_threads(2);
    std::thread([] {
      thread_local ComputesWhenDestroyed last_of_thread;
      last_of_thread.kept = square();
    }).join();
    last_of_process.kept = square();
    return computes(last_of_process.kept);
  });
}

}  // namespace
}  // namespace tensel::test
