// How a plan's positions are dealt to GPU threads. Plain C++, so that the CPU can test it.
//
// A thread takes a packet: a few elements that follow one another along the plan's first dimension.
#pragma once

#include <bit>
#include <cstdint>

#include "tensel/core/function_ref.h"
#include "tensel/runtime/plan_layout.h"

namespace tensel::cuda {

inline constexpr int kBlockShift = 8;
inline constexpr int kBlockThreads = 1 << kBlockShift;

/// The logarithm of the least power of two that is at least `count`.
inline int shift_for(int64_t count) { return std::bit_width(static_cast<uint64_t>(count - 1)); }

/// The elements in a packet of a type this wide: one or two 16-byte loads, or one of 8 for bytes.
TENSEL_HOST_DEVICE constexpr int packet_size(int64_t width) { return width <= 2 ? 8 : 4; }

/// A kernel's view of one operand. Strides are in bytes.
template <int Rank>
struct DeviceOperand {
  union {
    char* data;
    int64_t constant_bits;
  };
  int64_t strides[Rank];
  ScalarType dtype;
  bool is_constant;
  bool has_aligned_packets;
};

/// Operand `k` with its dimensions in `order`, where -1 leaves a slot empty. Packets run along the
/// first dimension of the plan.
template <int Rank>
DeviceOperand<Rank> device_operand(const IterationPlan& plan, int k, IntList order, int packet) {
  DeviceOperand<Rank> operand = {};
  operand.dtype = plan.dtypes[k];
  operand.is_constant = plan.is_constant(k);
  const int64_t width = element_size(operand.dtype);
  if (operand.is_constant) {
    std::memcpy(&operand.constant_bits, plan.data[k], static_cast<size_t>(width));
    return operand;
  }
  operand.data = plan.data[k];
  auto address_bits = reinterpret_cast<uintptr_t>(operand.data);
  for (int64_t d = 0; d < order.ssize(); ++d) {
    if (order[d] < 0) continue;
    operand.strides[d] = plan.strides[k][order[d]];
    if (order[d] != 0) address_bits |= static_cast<uintptr_t>(operand.strides[d]);
  }
  const auto alignment = static_cast<uintptr_t>(packet * width < 16 ? packet * width : 16);
  operand.has_aligned_packets = plan.strides[k][0] == width && address_bits % alignment == 0;
  return operand;
}

/// An element-wise launch. A block covers a tile of dimensions 0 and 1.
struct ElementwiseGrid {
  static constexpr int kRank = 6;

  struct Position {
    int64_t index[kRank];
    int count;  ///< The elements in the packet; zero for a thread with nothing to do.
  };

  TENSEL_HOST_DEVICE Position locate(uint32_t block, uint32_t thread, int packet) const {
    Position position = {};
    uint32_t column_block = block;
    if (rank > 1) {
      column_block = block % column_blocks;
      block /= column_blocks;
      position.index[1] =
          (int64_t{block % row_blocks} << (kBlockShift - column_shift)) + (thread >> column_shift);
      block /= row_blocks;
      for (int d = 2; d < kRank; ++d) {
        if (d >= rank) break;
        position.index[d] = block % static_cast<uint32_t>(sizes[d]);
        block /= static_cast<uint32_t>(sizes[d]);
      }
    }
    const uint32_t column_thread = thread & ((1U << column_shift) - 1);
    position.index[0] = ((int64_t{column_block} << column_shift) + column_thread) * packet;
    const int64_t left = position.index[1] < sizes[1] ? sizes[0] - position.index[0] : 0;
    position.count = static_cast<int>(left <= 0 ? 0 : left < packet ? left : packet);
    return position;
  }

  TENSEL_HOST_DEVICE int64_t offset(const Position& position, const int64_t* strides) const {
    int64_t offset = position.index[0] * strides[0];
    for (int d = 1; d < kRank; ++d) {
      if (d >= rank) break;
      offset += position.index[d] * strides[d];
    }
    return offset;
  }

  int64_t sizes[kRank];
  uint32_t blocks, column_blocks, row_blocks;
  int rank;
  int column_shift;  ///< The logarithm of a block's threads along dimension 0.
};

/// Calls `launch(part, order, grid)` for each part of `plan` that one kernel can cover, which is
/// all of it unless it has more than ElementwiseGrid::kRank dimensions. `order` lists the plan's
/// dimensions as the grid has them.
void for_each_launch(
    const IterationPlan& plan, int packet,
    FunctionRef<void(const IterationPlan& part, IntList order, const ElementwiseGrid& grid)>
        launch);

/// A reduction's launch. `lanes` threads of a block share each output, and `splits` blocks do.
/// The grid depends on the plan alone, so results are the same bits on every run.
struct ReductionGrid {
  /// Kept dimensions start at slot kKept and reduced ones at kReduced, each innermost first.
  static constexpr int kKept = 0, kReduced = 8, kRank = 16;

  /// The offset of the `index`-th packet or element of the dimensions that start at `First`, and
  /// through `count` how many elements it has if it is a packet.
  template <int First>
  TENSEL_HOST_DEVICE int64_t offset(int64_t index, const int64_t* strides, int packet,
                                    int& count) const {
    const int rank = First == kKept ? kept_rank : reduced_rank;
    int64_t position = index;
    int64_t outer = 0;
    if (rank > 1) {
      position = index % steps[First];
      for (int d = First + 1; d < First + rank; ++d) {
        index /= steps[d - 1];
        outer += index % steps[d] * strides[d];
      }
    }
    if (packet_dim == First) {
      position *= packet;
      count = static_cast<int>(columns - position < packet ? columns - position : packet);
    }
    return outer + position * strides[First];
  }

  TENSEL_HOST_DEVICE bool folds_packets() const { return packet_dim == kReduced; }
  /// How many of an output's first packets are whole and evenly spaced.
  TENSEL_HOST_DEVICE int64_t whole_packets(int packet, int kept_count) const {
    if (reduced_rank != 1) return 0;
    return folds_packets() ? columns / packet : kept_count == packet ? inputs_per_output : 0;
  }
  /// Neighbouring threads take neighbouring packets.
  TENSEL_HOST_DEVICE int lane_of(int thread) const {
    return folds_packets() ? thread & ((1 << lane_shift) - 1)
                           : thread >> (kBlockShift - lane_shift);
  }
  TENSEL_HOST_DEVICE int64_t output_of(int64_t block, int thread) const {
    const int shift = kBlockShift - lane_shift;
    return (block << shift) +
           (folds_packets() ? thread >> lane_shift : thread & ((1 << shift) - 1));
  }
  /// How far apart in a block two neighbouring lanes of one output are.
  TENSEL_HOST_DEVICE int lane_distance() const {
    return folds_packets() ? 1 : 1 << (kBlockShift - lane_shift);
  }

  int64_t steps[kRank];  ///< Sizes, but in packets along packet_dim.
  int64_t columns;       ///< The elements along packet_dim.
  int64_t outputs, inputs_per_output;
  int kept_rank, reduced_rank, packet_dim;
  int lane_shift;
  uint32_t blocks, splits;
};

/// Also gives the plan's dimensions in the grid's order.
ReductionGrid plan_reduction(const IterationPlan& plan, int packet, DimVector& order);

/// The plan that folds `splits` packed copies of the totals into them.
IterationPlan partials_plan(char* totals, char* partials, int64_t count, int64_t splits,
                            ScalarType dtype);
/// The number of totals, which are packed.
int64_t total_count(const IterationPlan& plan);

}  // namespace tensel::cuda
