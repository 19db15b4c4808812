#include "tensel/cpu/signals.h"

#include "tensel/cpu/filter_positions.h"
#include "tensel/runtime/highway_targets.h"
#include "tensel/runtime/parallel.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensel/cpu/signals.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h, which includes this file once per target.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tensel::cpu::HWY_NAMESPACE {
namespace {

/// Calls `write(out, in)` with each line of the images.
template <class T, class Write>
HWY_INLINE void for_lines(const Images& output, const Images& input, const Write& write) {
  for (int64_t sample = 0; sample < input.samples; ++sample) {
    for (int64_t channel = 0; channel < input.channels; ++channel) {
      write(reinterpret_cast<T*>(output.at(sample, channel)),
            reinterpret_cast<const T*>(input.at(sample, channel)));
    }
  }
}

/// The outputs whose places among the inputs are found together, and used for every line.
constexpr int64_t kBlock = 256;

template <class T>
void average_block(const Images& output, const Images& input, Span block) {
  const int64_t in_step = input.column_stride;
  Span boxes[kBlock];
  BoxWalk walk(input.width, output.width, block.first);
  for (int64_t o = 0; o < block.size(); ++o) boxes[o] = walk.next();
  for_lines<T>(output, input, [&](T* out, const T* in) HWY_ATTR {
    for (int64_t o = 0; o < block.size(); ++o) {
      const T* box = in + boxes[o].first * in_step;
      const int64_t count = boxes[o].size();
      const double weight = 1 / static_cast<double>(count);
      double mean = 0;
#pragma omp simd reduction(+ : mean)
      for (int64_t i = 0; i < count; ++i) mean += weight * box[i * in_step];
      out[(block.first + o) * output.column_stride] = static_cast<T>(mean);
    }
  });
}

template <class T>
void interpolate_block(const Images& output, const Images& input, Filter filter,
                       std::optional<double> scale, Span block) {
  const int64_t width = input.width;
  const int64_t in_step = input.column_stride;
  const T ratio = source_ratio<T>(width, output.width, scale, filter.align_corners);
  const Filter linear = {Filter::Linear, false, filter.align_corners};
  Between<T> places[kBlock];
  for (int64_t o = 0; o < block.size(); ++o)
    places[o] = locate(linear, ratio, width, block.first + o);
  for_lines<T>(output, input, [&](T* out, const T* in) HWY_ATTR {
    for (int64_t o = 0; o < block.size(); ++o) {
      const auto [left, fraction] = places[o];
      const T* pair = in + left * in_step;
      out[(block.first + o) * output.column_stride] =
          left == width - 1 ? *pair : (1 - fraction) * pair[0] + fraction * pair[in_step];
    }
  });
}

template <class T>
void resample_part(const Images& output, const Images& input, Filter filter,
                   std::optional<double> scale, Span part) {
  for (int64_t first = part.first; first < part.last; first += kBlock) {
    const Span block = {first, std::min(first + kBlock, part.last)};
    filter.kind == Filter::Box ? average_block<T>(output, input, block)
                               : interpolate_block<T>(output, input, filter, scale, block);
  }
}

}  // namespace
}  // namespace tensel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tensel::cpu {

bool resample_signals(const Images& output, const Images& input, Filter filter,
                      std::optional<double> scale) {
  constexpr int64_t kMostLines = 8;
  const int64_t lines = input.samples * input.channels;
  if (input.height > 1 || output.height > 1 || input.width == output.width || lines > kMostLines ||
      filter.kind == Filter::Cubic || filter.antialiased ||
      (input.dtype != kFloat && input.dtype != kDouble)) {
    return false;
  }
  const auto kernel = input.dtype == kFloat ? TENSEL_FOR_TARGET(resample_part<float>)
                                            : TENSEL_FOR_TARGET(resample_part<double>);
  const int64_t cost = 4 + (filter.kind == Filter::Box ? input.width / output.width : 0);
  parallel_for(0, output.width, grain_for(lines * cost), [&](int64_t first, int64_t last) {
    kernel(output, input, filter, scale, {first, last});
  });
  return true;
}

}  // namespace tensel::cpu
#endif
