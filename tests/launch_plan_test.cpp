// The GPU's index arithmetic, run on the CPU: every thread of a launch is played in turn.
#include "tensel/cuda/launch_plan.h"

#include <algorithm>
#include <random>

#include "tensel/runtime/copy_plan.h"
#include "tensel/shape/spec.h"
#include "tests/support.h"

namespace tensel::cuda {
namespace {

/// Distinct int32 values, permuted and sliced at random.
Tensor random_view(std::mt19937& random, int64_t rank) {
  DimVector sizes;
  DimVector order;
  for (int64_t d = 0, room = 20000; d < rank; ++d) {
    const int64_t most = rank > 4 ? 3 : std::min<int64_t>(room, random() % 2 == 0 ? 6 : 1500);
    sizes.push_back(1 + static_cast<int64_t>(random()) % most);
    room = std::max<int64_t>(room / sizes.back(), 1);
    order.push_back(d);
  }
  std::shuffle(order.begin(), order.end(), random);
  const Tensor whole = arange(product(sizes), kInt).view(sizes).permute(order);
  return rank > 0 && random() % 2 == 0 ? whole.slice(-1, 0, std::nullopt, 2) : whole;
}

int32_t& element(char* data, int64_t offset) { return *reinterpret_cast<int32_t*>(data + offset); }

TEST(LaunchPlan, AnElementwiseGridReachesEachPositionOnce) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 90; ++trial) {
    const Tensor source = random_view(random, trial % 9);
    const Tensor target = zeros(source.sizes(), kInt);
    const int packet = trial % 2 == 0 ? 4 : 8;
    const auto play = [&](const IterationPlan& part, IntList order, const ElementwiseGrid& grid) {
      const auto to = device_operand<ElementwiseGrid::kRank>(part, 0, order, packet);
      const auto from = device_operand<ElementwiseGrid::kRank>(part, 1, order, packet);
      for (uint32_t thread = 0; thread < grid.blocks * kBlockThreads; ++thread) {
        const auto position = grid.locate(thread / kBlockThreads, thread % kBlockThreads, packet);
        const int64_t offset = grid.offset(position, from.strides);
        if (from.has_aligned_packets && position.count > 0) {
          ASSERT_EQ(reinterpret_cast<uintptr_t>(from.data + offset) % 16, 0U);
        }
        for (int i = 0; i < position.count; ++i) {
          element(to.data, grid.offset(position, to.strides) + i * to.strides[0]) +=
              1 + element(from.data, offset + i * from.strides[0]);
        }
      }
    };
    for_each_launch(CopyPlan(target.impl(), source.impl()), packet, play);
    ASSERT_TRUE(target.equal(source + 1)) << source.sizes() << source.strides();
  }
}

TEST(LaunchPlan, AReductionGridTakesEachElementToItsTotal) {
  constexpr int kPacket = 4;
  std::mt19937 random(2);
  for (int trial = 0; trial < 90; ++trial) {
    const Tensor source = random_view(random, 1 + trial % 6);
    const DimSet dims = {1 + random() % DimSet::all(source.dim()).bits};
    const Tensor totals = zeros(reduced_sizes(source.sizes(), dims, false), kInt);
    IterationPlan plan(source.sizes(), 2);
    plan.set_tensor(1, source.impl());
    const DimVector memory_order = plan.memory_order();
    plan.set_reduced(0, totals.impl(), dims);
    plan.arrange(memory_order);
    ASSERT_EQ(total_count(plan), totals.numel());

    DimVector order;
    const ReductionGrid grid = plan_reduction(plan, kPacket, order);
    const auto to = device_operand<ReductionGrid::kRank>(plan, 0, order, kPacket);
    const auto from = device_operand<ReductionGrid::kRank>(plan, 1, order, kPacket);
    for (int64_t id = 0; id < int64_t{grid.blocks} * grid.splits * kBlockThreads; ++id) {
      const int thread = static_cast<int>(id % kBlockThreads);
      const int64_t output = grid.output_of(id / kBlockThreads % grid.blocks, thread);
      if (output >= grid.outputs) continue;
      int count = 1;
      const int64_t total = grid.offset<ReductionGrid::kKept>(output, to.strides, kPacket, count);
      const int64_t base = grid.offset<ReductionGrid::kKept>(output, from.strides, kPacket, count);
      const int64_t split = id / kBlockThreads / grid.blocks;
      for (int64_t r = (split << grid.lane_shift) + grid.lane_of(thread);
           r < grid.inputs_per_output; r += int64_t{grid.splits} << grid.lane_shift) {
        const int64_t at =
            base + grid.offset<ReductionGrid::kReduced>(r, from.strides, kPacket, count);
        for (int i = 0; i < count; ++i) {
          element(to.data, total + i * to.strides[grid.packet_dim]) +=
              element(from.data, at + i * from.strides[grid.packet_dim]);
        }
      }
    }
    ASSERT_TRUE(totals.equal(source.sum(dims.list(), false, kInt))) << source.sizes() << dims.bits;
  }
}

}  // namespace
}  // namespace tensel::cuda
