// Work along a dimension that is not the innermost. Neighbouring threads take neighbouring lines,
// and a long line is cut into segments: one pass sums each up, and a second writes.
#pragma once

#include <cmath>

#include "tensel/cuda/staging.cuh"

namespace tensel::cuda {

struct Segments {
  Lines lines;
  int64_t count, length;
};

/// Calls `body(offset, value)` along one segment, with several loads in flight.
template <class T, class Body>
__device__ __forceinline__ void walk_segment(const T* input, const Segments& segments, int64_t line,
                                             int64_t segment, const Body& body) {
  constexpr int kInFlight = 8;
  const int64_t stride = segments.lines.inner;
  int64_t offset = segments.lines.start(line) + segment * segments.length * stride;
  int64_t left = min(segments.length, segments.lines.length - segment * segments.length);
  for (; left >= kInFlight; left -= kInFlight, offset += kInFlight * stride) {
    T values[kInFlight];
#pragma unroll
    for (int i = 0; i < kInFlight; ++i) values[i] = input[offset + i * stride];
#pragma unroll
    for (int i = 0; i < kInFlight; ++i) body(offset + i * stride, values[i]);
  }
  for (; left > 0; --left, offset += stride) body(offset, input[offset]);
}

/// `Op` has a State that `start`, `add` and `merge` build, and `result(state, value)`. If it
/// `kIsRunning`, an element sees the state of its line up to itself; otherwise of the whole line.
template <class Op, class T, bool Writes>
__global__ void __launch_bounds__(kBlockThreads)
    columns_kernel(T* output, const T* input, typename Op::State* states, Segments segments,
                   Op op) {
  const int64_t lines = segments.lines.count();
  const int64_t line = thread_index() % lines;
  const int64_t segment = thread_index() / lines;
  if (segment >= segments.count) return;
  typename Op::State state = op.start();
  if (!Writes || (!Op::kIsRunning && segments.count == 1)) {
    walk_segment(input, segments, line, segment,
                 [&](int64_t, T value) { state = op.add(state, value); });
  } else {
    for (int64_t s = 0; s < (Op::kIsRunning ? segment : segments.count); ++s) {
      state = op.merge(state, states[s * lines + line]);
    }
  }
  if constexpr (Writes) {
    if constexpr (!Op::kIsRunning) state = op.finish(state);
    walk_segment(input, segments, line, segment, [&](int64_t offset, T value) {
      if (Op::kIsRunning) state = op.add(state, value);
      output[offset] = op.result(state, value);
    });
  } else {
    states[segment * lines + line] = state;
  }
}

template <class Op, class T>
void run_columns(T* output, const T* input, const Lines& lines, Device device, const Op& op) {
  const auto most = static_cast<int64_t>(std::sqrt(static_cast<double>(lines.length)));
  const int64_t wanted =
      lines.length <= 32 ? 1 : std::clamp<int64_t>(kResidentThreads / lines.count(), 1, most);
  const int64_t length = ceil_div(lines.length, wanted);
  const Segments segments = {lines, ceil_div(lines.length, length), length};
  const int64_t threads = segments.count * lines.count();
  const DeviceScratch<typename Op::State> states(segments.count > 1 ? threads : 0, device);
  if (segments.count > 1) {
    launch(columns_kernel<Op, T, false>, blocks_for(threads), device, output, input, states.data(),
           segments, op);
  }
  launch(columns_kernel<Op, T, true>, blocks_for(threads), device, output, input, states.data(),
         segments, op);
}

}  // namespace tensel::cuda
