// The GPU's loop for reductions. It uses no atomics: partial totals get a pass of their own.
#pragma once

#include "tensel/cuda/packets.cuh"

namespace tensel::cuda {

template <int N>
struct ReductionArguments {
  ReductionGrid grid;
  DeviceOperand<ReductionGrid::kRank> operands[N];
  int64_t split_stride;
  bool direct;
};

template <int N>
ReductionArguments<N> reduction_arguments(const IterationPlan& plan, int packet) {
  DimVector order;
  ReductionArguments<N> arguments = {plan_reduction(plan, packet, order), {}, 0, true};
  for (int k = 0; k < N; ++k)
    arguments.operands[k] = device_operand<ReductionGrid::kRank>(plan, k, order, packet);
  return arguments;
}

template <class Monoid, class Total>
struct Combiner {
  static __device__ Total identity() {
    return static_cast<Total>(Monoid::template identity<Lane<Total>>());
  }
  template <class Value>
  static __device__ Total combine(Total a, Value b) {
    return static_cast<Total>(Monoid::template combine<Lane<Total>>(a, device_cast<Total>(b)));
  }
};

/// Leaves in lane 0 the combination of every lane's first `Count` totals.
template <class Fold, int Count, class Total, int N>
__device__ __forceinline__ void combine_lanes(const ReductionGrid& grid, Packet<Total, N>& totals,
                                              Total (*shared)[kBlockThreads]) {
  const int thread = static_cast<int>(threadIdx.x);
  const int lane = grid.lane_of(thread);
  for (int half = (1 << grid.lane_shift) / 2; half > 0; half /= 2) {
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      if (lane >= half && lane < 2 * half) shared[i][thread] = totals[i];
    }
    __syncthreads();
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      if (lane < half)
        totals[i] = Fold::combine(totals[i], shared[i][thread + half * grid.lane_distance()]);
    }
  }
}

/// Combines the totals of the threads that share an output, and writes them as partial result
/// `split`. Every thread of the block calls it.
template <class Fold, int Operands, class Total, int N>
__device__ __forceinline__ void write_totals(const ReductionArguments<Operands>& arguments,
                                             Packet<Total, N>& totals,
                                             Total (*shared)[kBlockThreads], int64_t split) {
  const ReductionGrid& grid = arguments.grid;
  if (grid.folds_packets()) {
#pragma unroll
    for (int i = 1; i < N; ++i) totals[0] = Fold::combine(totals[0], totals[i]);
    combine_lanes<Fold, 1>(grid, totals, shared);
  } else {
    combine_lanes<Fold, N>(grid, totals, shared);
  }
  const int64_t output = grid.output_of(blockIdx.x, threadIdx.x);
  if (output >= grid.outputs || grid.lane_of(threadIdx.x) != 0) return;
  const auto& result = arguments.operands[0];
  int count = 1;
  char* data = result.data + grid.offset<ReductionGrid::kKept>(output, result.strides, N, count) +
               split * arguments.split_stride;
  if (count == 1) {
    *reinterpret_cast<Total*>(data) = totals[0];
  } else {
    store_packet({data, result.strides[ReductionGrid::kKept], count, false}, totals);
  }
}

template <class Op, class Monoid, class Stored, class Total>
__global__ void __launch_bounds__(kBlockThreads)
    reduction_kernel(const __grid_constant__ ReductionArguments<1 + Op::kInputs> arguments) {
  using Formula = PacketFormula<Op, Stored, MathType<Stored>>;
  using Fold = Combiner<Monoid, Total>;
  constexpr int kPacket = Formula::kPacket;
  const ReductionGrid& grid = arguments.grid;
  const int64_t output = grid.output_of(blockIdx.x, threadIdx.x);
  const int lane = grid.lane_of(threadIdx.x);
  const bool active = output < grid.outputs;

  int kept_count = 1;
  int64_t bases[Formula::kOperands];
#pragma unroll
  for (int k = 1; k < Formula::kOperands; ++k) {
    bases[k] = grid.offset<ReductionGrid::kKept>(output, arguments.operands[k].strides, kPacket,
                                                 kept_count);
  }

  Packet<Total, kPacket> totals = splat_packet<Total, kPacket>(Fold::identity());
  const int64_t step = int64_t{gridDim.y} << grid.lane_shift;
  int64_t r = active ? (int64_t{blockIdx.y} << grid.lane_shift) + lane : grid.inputs_per_output;

  // The usual case keeps several loads in flight. It stops short of a row's last, partial packet.
  if (arguments.direct) {
    constexpr int kInFlight = Op::kInputs == 1 ? 4 : 2;
    const int scale = grid.folds_packets() ? kPacket : 1;
    const int64_t whole = grid.whole_packets(kPacket, kept_count);
    for (; r + (kInFlight - 1) * step < whole; r += kInFlight * step) {
      Formula formulas[kInFlight];
#pragma unroll
      for (int j = 0; j < kInFlight; ++j) {
        const auto offset = [&](int k) {
          return bases[k] +
                 (r + j * step) * scale * arguments.operands[k].strides[ReductionGrid::kReduced];
        };
        formulas[j].fetch(arguments.operands, offset);
      }
#pragma unroll
      for (Formula& formula : formulas) {
        formula.widen(arguments.operands);
        formula.apply();
#pragma unroll
        for (int i = 0; i < kPacket; ++i)
          totals[i] = Fold::combine(totals[i], formula.values[0][i]);
      }
    }
  }
#pragma unroll 1
  for (; r < grid.inputs_per_output; r += step) {
    int count = kept_count;
    int64_t offsets[Formula::kOperands];
#pragma unroll
    for (int k = 1; k < Formula::kOperands; ++k) {
      offsets[k] = bases[k] + grid.offset<ReductionGrid::kReduced>(r, arguments.operands[k].strides,
                                                                   kPacket, count);
    }
    Formula formula;
    formula.load(
        arguments.operands, [&](int k) { return offsets[k]; }, grid.packet_dim, count,
        arguments.direct);
    formula.apply();
#pragma unroll
    for (int i = 0; i < kPacket; ++i) {
      if (i < count) totals[i] = Fold::combine(totals[i], formula.values[0][i]);
    }
  }

  __shared__ Total shared[kPacket][kBlockThreads];
  write_totals<Fold>(arguments, totals, shared, blockIdx.y);
}

/// Packed rows so short that the general kernel would spend its time finding them.
template <class Monoid, class Stored, class Total>
__global__ void __launch_bounds__(kBlockThreads)
    short_rows_kernel(Total* totals, const Stored* input, int64_t rows, int length) {
  using Fold = Combiner<Monoid, Total>;
  const int64_t row = int64_t{blockIdx.x} * kBlockThreads + threadIdx.x;
  if (row >= rows) return;
  Total total = Fold::identity();
#pragma unroll 4
  for (int i = 0; i < length; ++i) total = Fold::combine(total, input[row * length + i]);
  totals[row] = total;
}

template <class Op, class Monoid, class Stored, class Total>
void launch_typed_reduction(const IterationPlan& plan, Device device) {
  if constexpr (std::is_same_v<Op, Identity>) {
    constexpr int64_t kWidth = sizeof(Stored);
    if (plan.rank == 2 && plan.sizes[0] <= 8 && plan.dtypes[1] == dtype_of<Stored> &&
        plan.strides[0][0] == 0 && plan.strides[0][1] == sizeof(Total) &&
        plan.strides[1][0] == kWidth && plan.strides[1][1] == plan.sizes[0] * kWidth) {
      return launch(short_rows_kernel<Monoid, Stored, Total>, blocks_for(plan.sizes[1]), device,
                    reinterpret_cast<Total*>(plan.data[0]),
                    reinterpret_cast<const Stored*>(plan.data[1]), plan.sizes[1],
                    static_cast<int>(plan.sizes[0]));
    }
  }
  using Formula = PacketFormula<Op, Stored, MathType<Stored>>;
  auto arguments = reduction_arguments<Formula::kOperands>(plan, Formula::kPacket);
  for (int k = 1; k < Formula::kOperands; ++k)
    arguments.direct &= Formula::is_direct(arguments.operands[k], k);
  const auto kernel = reduction_kernel<Op, Monoid, Stored, Total>;
  const dim3 blocks(arguments.grid.blocks, arguments.grid.splits);
  if (blocks.y == 1) return launch(kernel, blocks, device, arguments);

  const int64_t count = total_count(plan);
  const DeviceScratch<Total> partials(count * blocks.y, device);
  char* data = arguments.operands[0].data = reinterpret_cast<char*>(partials.data());
  arguments.split_stride = count * int64_t{sizeof(Total)};
  launch(kernel, blocks, device, arguments);
  launch_typed_reduction<Identity, Monoid, Total, Total>(
      partials_plan(plan.data[0], data, count, blocks.y, dtype_of<Total>), device);
}

/// What generated launchers call. `Total` is void if it is the type that the map computes in.
template <class Op, class Monoid, class Total, uint32_t Dtypes>
void launch_reduction(const IterationPlan& plan, ScalarType dtype, Device device) {
  const DeviceGuard guard(device);
  const ScalarType computed = std::is_same_v<Op, Identity> ? plan.dtypes[0] : dtype;
  visit_dtypes<Dtypes>(storage_dtype(plan, Op::kMasks | 1U, computed), [&](auto tag) {
    using Stored = typename decltype(tag)::type;
    using Sum = std::conditional_t<std::is_void_v<Total>, MathType<Stored>, Total>;
    TENSEL_CHECK(dtype_of<Sum> == plan.dtypes[0], "a number is outside the range of ",
                 plan.dtypes[0]);
    launch_typed_reduction<Op, Monoid, Stored, Sum>(plan, device);
  });
}

}  // namespace tensel::cuda
