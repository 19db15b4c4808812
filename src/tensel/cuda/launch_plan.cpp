#include "tensel/cuda/launch_plan.h"

#include <algorithm>

namespace tensel::cuda {
namespace {

uint32_t checked_blocks(int64_t blocks) {
  TENSEL_CHECK(blocks <= INT32_MAX, "the tensor is too large for one GPU launch");
  return static_cast<uint32_t>(blocks);
}

}  // namespace

void for_each_launch(
    const IterationPlan& plan, int packet,
    FunctionRef<void(const IterationPlan&, IntList, const ElementwiseGrid&)> launch) {
  if (plan.rank > ElementwiseGrid::kRank) {
    IterationPlan part = plan;
    const int64_t last = --part.rank;
    for (int64_t i = 0; i < plan.sizes[last]; ++i) {
      for (int k = 0; k < plan.operand_count; ++k) {
        part.data[k] = plan.data[k] + i * plan.strides[k][last];
      }
      for_each_launch(part, packet, launch);
    }
    return;
  }

  const int64_t transposed = transposed_dim(plan);
  int64_t row_dim = transposed != 0 ? transposed : 1;
  if (plan.sizes[0] * plan.sizes[row_dim] < int64_t{kBlockThreads} * packet / 2) {
    row_dim = std::max_element(plan.sizes + 1, plan.sizes + plan.rank) - plan.sizes;
  }
  DimVector order = {0, row_dim};
  for (int64_t d = 1; d < plan.rank; ++d) {
    if (d != row_dim) order.push_back(d);
  }

  ElementwiseGrid grid = {};
  for (int64_t d = 0; d < plan.rank; ++d) grid.sizes[d] = plan.sizes[order[d]];
  grid.rank = grid.sizes[1] == 1 ? 1 : static_cast<int>(plan.rank);
  const int64_t packets = ceil_div(grid.sizes[0], packet);
  grid.column_shift = grid.rank == 1 ? kBlockShift : std::min(shift_for(packets), kBlockShift);
  // A narrower tile wastes fewer threads at the end of each row.
  if (grid.rank > 1 && packets % kBlockThreads != 0 && grid.sizes[1] >= 8) {
    grid.column_shift = std::min(grid.column_shift, 5);
  }
  // A square one reads whole cache lines of a transposed operand.
  if (row_dim == transposed) {
    const int row_shift = std::min(shift_for(grid.sizes[1]), 5);
    grid.column_shift = std::min(shift_for(packets), kBlockShift - row_shift);
  }
  grid.column_blocks = checked_blocks(ceil_div(packets, int64_t{1} << grid.column_shift));
  grid.row_blocks = checked_blocks(ceil_div(grid.sizes[1], kBlockThreads >> grid.column_shift));
  int64_t blocks = int64_t{grid.column_blocks} * grid.row_blocks;
  for (int64_t d = 2; d < plan.rank; ++d) blocks *= grid.sizes[d];
  grid.blocks = checked_blocks(blocks);
  launch(plan, order, grid);
}

ReductionGrid plan_reduction(const IterationPlan& plan, int packet, DimVector& order) {
  ReductionGrid grid = {};
  grid.columns = plan.sizes[0];
  grid.outputs = grid.inputs_per_output = 1;
  order.resize(ReductionGrid::kRank, -1);
  for (int64_t d = 0; d < plan.rank; ++d) {
    if (d > 0 && plan.sizes[d] == 1) continue;
    const bool reduced = plan.strides[0][d] == 0;
    int& rank = reduced ? grid.reduced_rank : grid.kept_rank;
    TENSEL_CHECK(rank < ReductionGrid::kReduced, "a reduction on a GPU keeps and reduces at most ",
                 ReductionGrid::kReduced, " dimensions each that cannot be merged");
    const int slot = (reduced ? ReductionGrid::kReduced : ReductionGrid::kKept) + rank++;
    if (d == 0) grid.packet_dim = slot;
    order[slot] = d;
    grid.steps[slot] = d == 0 ? ceil_div(grid.columns, packet) : plan.sizes[d];
    (reduced ? grid.inputs_per_output : grid.outputs) *= grid.steps[slot];
  }

  const int64_t inputs = grid.inputs_per_output;
  const int four_each = shift_for(ceil_div(inputs, 4));
  if (grid.folds_packets()) {
    grid.lane_shift = std::min(std::max(four_each, std::min(shift_for(inputs), 3)), kBlockShift);
  } else {
    grid.lane_shift = std::min(four_each, kBlockShift - std::min(shift_for(grid.outputs), 5));
  }
  grid.blocks = checked_blocks(ceil_div(grid.outputs, kBlockThreads >> grid.lane_shift));

  // Enough blocks to fill a large GPU, and few enough terms per thread to keep sums accurate.
  constexpr int64_t kEnoughBlocks = 2048, kFewestTerms = 8, kMostTerms = 128, kMostSplits = 65535;
  const int64_t terms = ceil_div(inputs, int64_t{1} << grid.lane_shift);
  const int64_t to_fill = std::min(kEnoughBlocks / grid.blocks, terms / kFewestTerms);
  const int64_t splits = std::max(to_fill < 4 ? 1 : to_fill, ceil_div(terms, kMostTerms));
  grid.splits = static_cast<uint32_t>(std::min(splits, kMostSplits));
  return grid;
}

IterationPlan partials_plan(char* totals, char* partials, int64_t count, int64_t splits,
                            ScalarType dtype) {
  IterationPlan plan({count, splits}, 2);
  plan.data[0] = totals;
  plan.data[1] = partials;
  plan.dtypes[0] = plan.dtypes[1] = dtype;
  plan.strides[0][0] = plan.strides[1][0] = element_size(dtype);
  plan.strides[1][1] = count * element_size(dtype);
  plan.arrange({0, 1});
  return plan;
}

int64_t total_count(const IterationPlan& plan) {
  int64_t count = 1;
  for (int64_t d = 0; d < plan.rank; ++d) count *= plan.strides[0][d] != 0 ? plan.sizes[d] : 1;
  return count;
}

}  // namespace tensel::cuda
