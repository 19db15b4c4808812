// Running totals. Floats are combined in double and integers in int64, as on the CPU.
#include "tensel/ops/kernels/scans.h"

#include "tensel/cuda/columns.cuh"
#include "tensel/cuda/rows.cuh"
#include "tensel/math/scalar_arithmetic.h"

namespace tensel::cuda {
namespace {

template <class T>
struct RunningTotal {
  using State = std::conditional_t<std::is_integral_v<T>, int64_t, double>;
  static constexpr bool kIsRunning = true;

  __device__ State start() const { return multiplies ? 1 : 0; }
  __device__ State merge(State a, State b) const {
    return multiplies ? math::scalar::mul(a, b) : math::scalar::add(a, b);
  }
  __device__ State add(State state, T value) const {
    return merge(state, device_cast<State>(value));
  }
  __device__ T result(State state, T /*value*/) const {
    return device_cast<T>(static_cast<MathType<T>>(state));
  }

  bool multiplies;
};

/// Up to a warp of threads scans each segment of a contiguous row.
template <class T, bool Writes>
__global__ void __launch_bounds__(kBlockThreads)
    scan_rows(T* output, const T* input, typename RunningTotal<T>::State* totals, Segments segments,
              int lane_shift, RunningTotal<T> op) {
  using State = typename RunningTotal<T>::State;
  constexpr int kPacket = packet_size(sizeof(T));
  constexpr int kInFlight = 2;
  const int lanes = 1 << lane_shift;
  const int lane = static_cast<int>(threadIdx.x) & (lanes - 1);
  const int64_t piece = thread_index() >> lane_shift;
  if (piece >= segments.lines.outer * segments.count) return;
  const unsigned group = (~0U >> (32 - lanes)) << (threadIdx.x & 31 & -lanes);
  const int64_t segment = piece % segments.count;
  const int64_t start = piece / segments.count * segments.lines.length + segment * segments.length;
  const int64_t length = min(segments.length, segments.lines.length - segment * segments.length);

  State carry = op.start();
  if (Writes && segment > 0) {
#pragma unroll 8
    for (int64_t s = lane; s < segment; s += lanes)
      carry = op.merge(carry, totals[piece - segment + s]);
    for (int distance = lanes / 2; distance > 0; distance /= 2) {
      carry = op.merge(carry, __shfl_xor_sync(group, carry, distance));
    }
  }

  const int step = lanes * kPacket;
  const auto load = [&](int64_t at) {
    return at < length ? load_packet<T, kPacket>(place_in_row<kPacket>(input + start, at, length))
                       : Packet<T, kPacket>{};
  };
  Packet<T, kPacket> ahead[kInFlight];
#pragma unroll
  for (int j = 0; j < kInFlight; ++j) ahead[j] = load(j * step + lane * kPacket);
  for (int64_t base = 0; base < length; base += kInFlight * step) {
#pragma unroll
    for (int j = 0; j < kInFlight; ++j) {
      const int64_t at = base + j * step + lane * kPacket;
      Packet<T, kPacket> packet = ahead[j];
      ahead[j] = load(at + kInFlight * step);
      State upto[kPacket];
      State total = op.start();
#pragma unroll
      for (int i = 0; i < kPacket; ++i)
        upto[i] = total = at + i < length ? op.add(total, packet[i]) : total;
      for (int distance = 1; distance < lanes; distance *= 2) {
        const State before = __shfl_up_sync(group, total, distance, lanes);
        if (lane >= distance) total = op.merge(before, total);
      }
      const State earlier_lanes = __shfl_up_sync(group, total, 1, lanes);
      const State before = lane == 0 ? carry : op.merge(carry, earlier_lanes);
      carry = op.merge(carry, __shfl_sync(group, total, lanes - 1, lanes));
      if (Writes && at < length) {
#pragma unroll
        for (int i = 0; i < kPacket; ++i)
          packet[i] = op.result(op.merge(before, upto[i]), packet[i]);
        store_packet(place_in_row<kPacket>(output + start, at, length), packet);
      }
    }
  }
  if (!Writes && lane == 0) totals[piece] = carry;
}

template <class T>
void run_rows(T* output, const T* input, const Lines& lines, Device device, RunningTotal<T> op) {
  constexpr int64_t kShortestSegment = 2048;
  const int64_t wanted =
      lines.outer >= kResidentThreads / 128 ? 1 : kResidentThreads / 32 / lines.outer;
  const int64_t length =
      ceil_div(ceil_div(lines.length, wanted), kShortestSegment) * kShortestSegment;
  const Segments segments = {lines, ceil_div(lines.length, length), length};
  const int lane_shift = std::min(shift_for(ceil_div(lines.length, packet_size(sizeof(T)))), 5);
  const int64_t pieces = lines.outer * segments.count;
  const uint32_t blocks = blocks_for(pieces << lane_shift);
  const DeviceScratch<typename RunningTotal<T>::State> totals(segments.count > 1 ? pieces : 0,
                                                              device);
  if (segments.count > 1) {
    launch(scan_rows<T, false>, blocks, device, output, input, totals.data(), segments, lane_shift,
           op);
  }
  launch(scan_rows<T, true>, blocks, device, output, input, totals.data(), segments, lane_shift,
         op);
}

void running_totals(const TensorBase& result, const TensorBase& self, int64_t dim,
                    bool multiplies) {
  const TensorBase input = packed(self, result.dtype());
  const Lines lines(result.sizes(), dim);
  visit_dtypes<kNumericDtypes.bits>(result.dtype(), [&](auto tag) {
    using T = typename decltype(tag)::type;
    (lines.inner == 1 ? run_rows<T>(result.data_ptr<T>(), input.data_ptr<T>(), lines,
                                    result.device(), {multiplies})
                      : run_columns(result.data_ptr<T>(), input.const_data_ptr<T>(), lines,
                                    result.device(), RunningTotal<T>{multiplies}));
  });
}

}  // namespace

void cumsum(const TensorBase& result, const TensorBase& self, int64_t dim,
            std::optional<ScalarType> /*dtype*/) {
  running_totals(result, self, dim, false);
}

void cumprod(const TensorBase& result, const TensorBase& self, int64_t dim,
             std::optional<ScalarType> /*dtype*/) {
  running_totals(result, self, dim, true);
}

}  // namespace tensel::cuda
