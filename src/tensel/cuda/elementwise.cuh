// The GPU's loop for formulas and copies.
#pragma once

#include "tensel/cuda/packets.cuh"

namespace tensel::cuda {

template <int N>
struct ElementwiseArguments {
  ElementwiseGrid grid;
  DeviceOperand<ElementwiseGrid::kRank> operands[N];
  bool direct_inputs, direct_results;
};

/// With few operands a thread has few bytes in flight, so only a full GPU keeps memory busy.
template <class Op, class Computed>
inline constexpr int kLeastBlocks =
    sizeof(Computed) == 8 || Op::kInputs > 2 ? 1 : 10 - 2 * Op::kInputs;

template <class Op, class Stored, class Computed>
__global__ void __launch_bounds__(kBlockThreads, resident_blocks(kLeastBlocks<Op, Computed>))
    elementwise_kernel(
        const __grid_constant__ ElementwiseArguments<Op::kResults + Op::kInputs> arguments) {
  using Formula = PacketFormula<Op, Stored, Computed>;
  constexpr int kPacket = Formula::kPacket;
  const ElementwiseGrid& grid = arguments.grid;
  const ElementwiseGrid::Position position = grid.locate(blockIdx.x, threadIdx.x, kPacket);
  if (position.count == 0) return;
  int64_t offsets[Formula::kOperands];
#pragma unroll
  for (int k = 0; k < Formula::kOperands; ++k) {
    offsets[k] = grid.offset(position, arguments.operands[k].strides);
  }

  Formula formula;
  formula.load(
      arguments.operands, [&](int k) { return offsets[k]; }, 0, position.count,
      arguments.direct_inputs);
  formula.apply();
#pragma unroll
  for (int k = 0; k < Op::kResults; ++k) {
    const auto& operand = arguments.operands[k];
    const bool whole = position.count == kPacket;
    char* data = operand.data + offsets[k];
    if (!arguments.direct_results || !whole) {
      store_any({data, operand.strides[0], position.count, whole && operand.has_aligned_packets},
                operand.dtype, formula.values[k]);
    } else if (Formula::is_mask(k)) {
      store_packet({data, 0, kPacket, true}, cast_packet<bool>(formula.values[k]));
    } else {
      store_packet({data, 0, kPacket, true}, cast_packet<Stored>(formula.values[k]));
    }
  }
}

template <class Op, class Stored, class Computed>
void launch_elementwise(const IterationPlan& plan, Device device) {
  using Formula = PacketFormula<Op, Stored, Computed>;
  for_each_launch(plan, Formula::kPacket,
                  [&](const IterationPlan& part, IntList order, const ElementwiseGrid& grid) {
                    ElementwiseArguments<Formula::kOperands> arguments = {grid, {}, true, true};
                    for (int k = 0; k < Formula::kOperands; ++k) {
                      arguments.operands[k] =
                          device_operand<ElementwiseGrid::kRank>(part, k, order, Formula::kPacket);
                      (k < Op::kResults ? arguments.direct_results : arguments.direct_inputs) &=
                          Formula::is_direct(arguments.operands[k], k);
                    }
                    launch(elementwise_kernel<Op, Stored, Computed>, grid.blocks, device,
                           arguments);
                  });
}

/// What generated launchers call. `Dtypes` holds the bits of a DtypeSet.
template <class Op, uint32_t Dtypes>
void launch_formula(const IterationPlan& plan, ScalarType dtype, Device device) {
  const DeviceGuard guard(device);
  visit_dtypes<Dtypes>(storage_dtype(plan, Op::kMasks, dtype), [&](auto tag) {
    using Stored = typename decltype(tag)::type;
    launch_elementwise<Op, Stored, MathType<Stored>>(plan, device);
  });
}

}  // namespace tensel::cuda
