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

template <class T>
HWY_INLINE T mean_of(const T* in, int64_t step, int64_t count) {
  constexpr int64_t kFew = 12;
  const double weight = 1 / static_cast<double>(count);
  double mean = 0;
#pragma omp simd reduction(+ : mean) if (count > kFew)
  for (int64_t i = 0; i < count; ++i) mean += weight * in[i * step];
  return static_cast<T>(mean);
}

template <class T>
void resample_part(const Images& output, const Images& input, Filter filter,
                   std::optional<double> scale, Span part) {
  constexpr int64_t kBlock = 256;
  const int64_t width = input.width;
  const int64_t in_step = input.column_stride;
  const int64_t out_step = output.column_stride;
  const T ratio = source_ratio<T>(width, output.width, scale, filter.align_corners);
  for (int64_t first = part.first; first < part.last; first += kBlock) {
    const int64_t count = std::min(kBlock, part.last - first);
    if (filter.kind == Filter::Box) {
      Span boxes[kBlock];
      for (int64_t o = 0; o < count; ++o) boxes[o] = box_of(width, output.width, first + o);
      for_lines<T>(output, input, [&](T* out, const T* in) HWY_ATTR {
        for (int64_t o = 0; o < count; ++o) {
          out[(first + o) * out_step] =
              mean_of(in + boxes[o].first * in_step, in_step, boxes[o].size());
        }
      });
      continue;
    }
    Between<T> places[kBlock];
    const Filter linear = {Filter::Linear, false, filter.align_corners};
    for (int64_t o = 0; o < count; ++o) places[o] = locate(linear, ratio, width, first + o);
    for_lines<T>(output, input, [&](T* out, const T* in) HWY_ATTR {
      for (int64_t o = 0; o < count; ++o) {
        const auto [left, fraction] = places[o];
        const T* pair = in + left * in_step;
        out[(first + o) * out_step] =
            left == width - 1 ? *pair : (1 - fraction) * pair[0] + fraction * pair[in_step];
      }
    });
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
