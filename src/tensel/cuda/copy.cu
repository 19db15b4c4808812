#include "tensel/cuda/copy.h"

#include "tensel/cpu/copy.h"
#include "tensel/cuda/elementwise.cuh"
#include "tensel/cuda/staging.cuh"
#include "tensel/runtime/copy_plan.h"

namespace tensel::cuda {
namespace {

constexpr int kTile = 64;

/// A batch of matrices whose source is packed along rows and whose target along columns.
struct Transposition {
  int64_t columns, rows;
  int64_t target_row_stride, source_column_stride, target_batch_stride, source_batch_stride;
  uint32_t column_tiles, row_tiles;
};

/// Reads and writes whole cache lines by turning each tile in shared memory. Strides are in bytes.
template <class T>
__global__ void __launch_bounds__(kBlockThreads)
    transpose_kernel(char* target, const char* source, const Transposition shape) {
  constexpr int kPacket = 16 / sizeof(T) < 8 ? 16 / sizeof(T) : 8;
  constexpr int kAcross = kTile / kPacket;
  constexpr int kPasses = kTile * kAcross / kBlockThreads;
  __shared__ T tile[kTile][kTile + (sizeof(T) < 4 ? 4 / sizeof(T) : 1)];
  const int64_t first_column = int64_t{blockIdx.x % shape.column_tiles} * kTile;
  const int64_t first_row = int64_t{blockIdx.x / shape.column_tiles % shape.row_tiles} * kTile;
  const int64_t batch = blockIdx.x / shape.column_tiles / shape.row_tiles;
  const int along = static_cast<int>(threadIdx.x) % kAcross * kPacket;
  const auto line = [](int pass) {
    return static_cast<int>(threadIdx.x) / kAcross + pass * (kBlockThreads / kAcross);
  };
  const auto place = [](const char* data, int64_t left) -> Place {
    const bool aligned = reinterpret_cast<uintptr_t>(data) % sizeof(Packet<T, kPacket>) == 0;
    return {const_cast<char*>(data), sizeof(T), static_cast<int>(left < kPacket ? left : kPacket),
            aligned && left >= kPacket};
  };

  source += batch * shape.source_batch_stride + (first_row + along) * int64_t{sizeof(T)};
  Packet<T, kPacket> packets[kPasses] = {};
#pragma unroll
  for (int pass = 0; pass < kPasses; ++pass) {
    const int64_t column = first_column + line(pass);
    if (column >= shape.columns || first_row + along >= shape.rows) continue;
    packets[pass] = load_packet<T, kPacket>(
        place(source + column * shape.source_column_stride, shape.rows - first_row - along));
  }
#pragma unroll
  for (int pass = 0; pass < kPasses; ++pass) {
#pragma unroll
    for (int i = 0; i < kPacket; ++i) tile[along + i][line(pass)] = packets[pass][i];
  }
  __syncthreads();

  target += batch * shape.target_batch_stride + (first_column + along) * int64_t{sizeof(T)};
#pragma unroll
  for (int pass = 0; pass < kPasses; ++pass) {
    const int64_t row = first_row + line(pass);
    if (row >= shape.rows || first_column + along >= shape.columns) continue;
    Packet<T, kPacket> packet;
#pragma unroll
    for (int i = 0; i < kPacket; ++i) packet[i] = tile[line(pass)][along + i];
    store_packet(
        place(target + row * shape.target_row_stride, shape.columns - first_column - along),
        packet);
  }
}

bool try_transposition(const IterationPlan& plan, Device device) {
  const int64_t width = element_size(plan.dtypes[0]);
  if (plan.rank > 3 || plan.dtypes[0] != plan.dtypes[1] || plan.strides[0][0] != width)
    return false;
  const int64_t row = plan.rank == 3 && plan.strides[1][2] == width ? 2 : 1;
  if (plan.strides[1][row] != width || std::min(plan.sizes[0], plan.sizes[row]) < kTile / 2) {
    return false;
  }
  const bool batched = plan.rank == 3;
  const Transposition shape = {plan.sizes[0],
                               plan.sizes[row],
                               plan.strides[0][row],
                               plan.strides[1][0],
                               batched ? plan.strides[0][3 - row] : 0,
                               batched ? plan.strides[1][3 - row] : 0,
                               blocks_for(plan.sizes[0], kTile),
                               blocks_for(plan.sizes[row], kTile)};
  const int64_t blocks =
      int64_t{shape.column_tiles} * shape.row_tiles * (batched ? plan.sizes[3 - row] : 1);
  visit_width(width, [&]<class T>() {
    launch(transpose_kernel<T>, blocks_for(blocks, 1), device, plan.data[0], plan.data[1], shape);
  });
  return true;
}

/// `source` on another device, with its elements packed.
TensorBase transferred(const TensorBase& source, Device device) {
  TensorBase packed = source;
  if (!source.is_non_overlapping_and_dense()) {
    packed = tensel::allocate(source.sizes(), source.dtype(), source.device());
    source.is_cpu() ? cpu::copy(packed, source) : copy(packed, source);
  }
  TensorBase result = allocate_with(packed.impl(), packed.dtype(), device);
  copy(result, packed);
  return result;
}

}  // namespace

void run_copy(const IterationPlan& plan, Device device) {
  const DeviceGuard guard(device);
  if (try_transposition(plan, device)) return;
  visit_dtypes<kAllDtypes.bits>(plan.dtypes[0], [&](auto tag) {
    using T = typename decltype(tag)::type;
    launch_elementwise<Identity, T, T>(plan, device);
  });
}

void copy(const TensorBase& target, const TensorBase& source) {
  if (target.numel() == 0) return;
  if (target.device() == source.device()) {
    return run_copy(CopyPlan(target.impl(), source.impl()), target.device());
  }
  const bool same_bytes =
      target.dtype() == source.dtype() && target.sizes() == source.sizes() &&
      source.is_non_overlapping_and_dense() &&
      (target.strides() == source.strides() || (target.is_contiguous() && source.is_contiguous()));
  if (same_bytes) {
    if (source.is_cuda() && target.is_cuda()) synchronize(target.device());
    copy_bytes(target.data_ptr(), source.data_ptr(), target.nbytes(),
               source.is_cuda() ? source.device() : target.device());
  } else {
    const TensorBase near = transferred(source, target.device());
    target.is_cpu() ? cpu::copy(target, near) : copy(target, near);
  }
}

void fill(const TensorBase& target, const Scalar& value) {
  if (target.numel() > 0) run_copy(CopyPlan(target.impl(), value), target.device());
}

}  // namespace tensel::cuda
