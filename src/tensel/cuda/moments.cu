#include "tensel/ops/kernels/moments.h"

#include "tensel/cuda/reduction.cuh"

namespace tensel::cuda {
namespace {

struct Adder {
  static __device__ double combine(double a, double b) { return a + b; }
};

template <class T>
__global__ void __launch_bounds__(kBlockThreads)
    shifted_sums_kernel(const __grid_constant__ ReductionArguments<2> arguments) {
  constexpr int kPacket = packet_size(sizeof(T));
  constexpr int kInFlight = 4;
  const ReductionGrid& grid = arguments.grid;
  const auto& input = arguments.operands[1];
  const int64_t output = grid.output_of(blockIdx.x, threadIdx.x);
  const int lane = grid.lane_of(threadIdx.x);
  const int64_t stride = input.strides[grid.packet_dim];
  int kept_count = 1;
  char* first =
      input.data + grid.offset<ReductionGrid::kKept>(output, input.strides, kPacket, kept_count);

  Packet<double, kPacket> sums[2] = {};
  if (output < grid.outputs) {
    const auto shifts =
        cast_packet<float>(load_packet<T, kPacket>({first, stride, kept_count, false}));
    const auto add = [&](const Packet<T, kPacket>& packet, int count) {
#pragma unroll
      for (int i = 0; i < kPacket; ++i) {
        if (i >= count) break;
        const double d = double{device_cast<float>(packet[i])} - shifts[i];
        sums[0][i] += d;
        sums[1][i] = fma(d, d, sums[1][i]);
      }
    };
    const int64_t step = int64_t{gridDim.y} << grid.lane_shift;
    int64_t r = (int64_t{blockIdx.y} << grid.lane_shift) + lane;
    const int64_t whole = input.has_aligned_packets ? grid.whole_packets(kPacket, kept_count) : 0;
    const int64_t between =
        input.strides[ReductionGrid::kReduced] * (grid.folds_packets() ? kPacket : 1);
    for (; r + (kInFlight - 1) * step < whole; r += kInFlight * step) {
      Packet<T, kPacket> packets[kInFlight];
#pragma unroll
      for (int j = 0; j < kInFlight; ++j) {
        packets[j] = load_packet<T, kPacket>({first + (r + j * step) * between, 0, kPacket, true});
      }
#pragma unroll
      for (const auto& packet : packets) add(packet, kPacket);
    }
    for (; r < grid.inputs_per_output; r += step) {
      int count = kept_count;
      char* data = first + grid.offset<ReductionGrid::kReduced>(r, input.strides, kPacket, count);
      add(load_packet<T, kPacket>(
              {data, stride, count, input.has_aligned_packets && count == kPacket}),
          count);
    }
  }

  __shared__ double shared[kPacket][kBlockThreads];
#pragma unroll
  for (int power = 0; power < 2; ++power) {
    __syncthreads();
    write_totals<Adder>(arguments, sums[power], shared, power * gridDim.y + blockIdx.y);
  }
}

}  // namespace

TensorBase shifted_sums(const TensorBase& self, DimSet dim, bool keepdim) {
  // Stands for one part of the result, whose place depends on the number of parts.
  const TensorBase part =
      tensel::allocate(reduced_sizes(self.sizes(), dim, keepdim), kDouble, self.device());
  IterationPlan plan(self.sizes(), 2);
  plan.set_tensor(1, self.impl());
  const DimVector order = plan.memory_order();
  plan.set_reduced(0, part.impl(), dim);
  plan.arrange(order);

  auto arguments = reduction_arguments<2>(plan, packet_size(self.element_size()));
  DimVector sizes = {2, arguments.grid.splits};
  sizes.append(part.sizes());
  TensorBase result = tensel::allocate(sizes, kDouble, self.device());
  arguments.operands[0].data = result.impl().data();
  arguments.split_stride = static_cast<int64_t>(part.nbytes());
  visit_dtypes<DtypeSet::of(kHalf, kBFloat16, kFloat).bits>(self.dtype(), [&](auto tag) {
    launch(shifted_sums_kernel<typename decltype(tag)::type>,
           dim3(arguments.grid.blocks, arguments.grid.splits), self.device(), arguments);
  });
  return result;
}

}  // namespace tensel::cuda
