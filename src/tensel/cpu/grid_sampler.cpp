// For a block of points, finds the offset and weight of each neighbour, then gathers each channel.
#include "tensel/cpu/copy.h"
#include "tensel/cpu/staging.h"
#include "tensel/ops/kernels/resampling.h"
#include "tensel/runtime/highway_targets.h"
#include "tensel/runtime/parallel.h"

#ifndef TENSEL_CPU_GRID_SAMPLER_ONCE_
#define TENSEL_CPU_GRID_SAMPLER_ONCE_
namespace tensel::cpu {
namespace {

enum class Interpolation : uint8_t { Linear, Nearest, Cubic };
enum class Padding : uint8_t { Zeros, Border, Reflection };

constexpr int64_t kPoints = 64;

/// Up to kPoints points in one sample. Axes are in the grid's order: x, y, z.
struct Sampling {
  Interpolation interpolation;
  Padding padding;
  bool align_corners;
  int64_t rank;
  int64_t sizes[3];
  int64_t strides[3];
  int64_t channels;
  int64_t channel_stride;
  int64_t out_stride;
  const void* input;
  const void* coordinates;  ///< kPoints for each axis.
  void* out;
  int64_t points;
};

}  // namespace
}  // namespace tensel::cpu
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensel/cpu/grid_sampler.cpp"
#include <hwy/foreach_target.h>

#include "tensel/cpu/row_lanes.h"

HWY_BEFORE_NAMESPACE();
namespace tensel::cpu::HWY_NAMESPACE {
namespace {

template <class T>
using Index = hwy::MakeSigned<T>;

/// Up to 16 neighbours of each point.
template <class T>
struct Neighbours {
  Index<T> offsets[16][kPoints];  ///< Always of some element.
  T inside[16][kPoints];          ///< Has all its bits set, or none for a neighbour in the padding.
  T weights[16][kPoints];
  int64_t count;
};

/// Brings a position into [0, size - 1], unless the padding is zeros. NaN becomes 0.
template <class T>
HWY_INLINE Vec<T> padded(const Sampling& sampling, Vec<T> position, T size) {
  if (sampling.padding == Padding::Zeros) return position;
  if (sampling.padding == Padding::Reflection) {
    const Vec<T> low = splat<T>(sampling.align_corners ? 0 : -0.5);
    const Vec<T> period = splat(2 * (sampling.align_corners ? size - 1 : size));
    const Vec<T> distance = hn::Abs(position - low);
    const Vec<T> rest = distance - hn::Floor(distance / period) * period;
    position = hn::Min(rest, period - rest) + low;
  }
  return hn::Min(hn::IfThenElseZero(hn::Gt(position, splat<T>(0)), position), splat(size - 1));
}

/// The weight of the neighbour `distance` away, which is near if that is at most 1.
template <class T>
HWY_INLINE Vec<T> cubic(Vec<T> distance, bool near) {
  const auto step = [&](Vec<T> sum, T term)
                        TENSEL_LANES { return hn::MulAdd(sum, distance, splat(term)); };
  return near ? step(step(splat<T>(1.25), -2.25) * distance, 1)
              : step(step(step(splat<T>(-0.75), 3.75), -6), 3);
}

/// Splits each neighbour found so far into its neighbours along one more axis.
template <class T>
HWY_FLATTEN void add_axis(Neighbours<T>& found, const Sampling& sampling, int64_t axis) {
  const Interpolation mode = sampling.interpolation;
  const int64_t taps = mode == Interpolation::Cubic ? 4 : mode == Interpolation::Linear ? 2 : 1;
  const auto size = static_cast<T>(sampling.sizes[axis]);
  const Vec<T> one = splat<T>(1);
  const Vec<T> scale = splat((sampling.align_corners ? size - 1 : size) / 2);
  const auto stride = splat(static_cast<Index<T>>(sampling.strides[axis]));
  const auto last = splat(static_cast<Index<T>>(sampling.sizes[axis] - 1));
  const T* coordinates = static_cast<const T*>(sampling.coordinates) + axis * kPoints;
  for_vectors<T>(0, sampling.points, [&](auto at) TENSEL_LANES {
    const int64_t i = at.index;
    Vec<T> position =
        hn::MulAdd(at.load(coordinates) + one, scale, splat<T>(sampling.align_corners ? 0 : -0.5));
    if (mode != Interpolation::Cubic) position = padded(sampling, position, size);
    const Vec<T> left = mode == Interpolation::Nearest ? hn::Round(position) : hn::Floor(position);
    const Vec<T> fraction = position - left;
    // The first tap goes last, as it overwrites the neighbours that all taps start from.
    for (int64_t tap = taps - 1; tap >= 0; --tap) {
      Vec<T> place = left + splat(static_cast<T>(tap));
      Vec<T> weight = taps == 1 ? one : tap == 0 ? one - fraction : fraction;
      if (mode == Interpolation::Cubic) {
        place = padded(sampling, place - one, size);
        weight = cubic<T>(hn::Abs(splat(static_cast<T>(tap - 1)) - fraction), tap == 1 || tap == 2);
      }
      const auto inside = hn::And(hn::Ge(place, splat<T>(0)), hn::Lt(place, splat(size)));
      const auto index =
          hn::Min(hn::ConvertTo(Tag<Index<T>>(), hn::IfThenElseZero(inside, place)), last);
      const auto offset = lanes::mul(index, stride);
      const Vec<T> kept = hn::VecFromMask(Tag<T>(), inside);
      for (int64_t n = 0; n < found.count; ++n) {
        lanes::store(axis == 0 ? offset : offset + lanes::load(found.offsets[n] + i),
                     found.offsets[tap * found.count + n] + i);
        lanes::store(axis == 0 ? kept : hn::And(kept, lanes::load(found.inside[n] + i)),
                     found.inside[tap * found.count + n] + i);
        lanes::store(axis == 0 ? weight : weight * lanes::load(found.weights[n] + i),
                     found.weights[tap * found.count + n] + i);
      }
    }
  });
  found.count *= taps;
}

template <class T>
void sample_points(const Sampling& sampling) {
  HWY_ALIGN Neighbours<T> found;
  HWY_ALIGN T values[16][kPoints];
  found.count = 1;
  for (int64_t axis = 0; axis < sampling.rank; ++axis) add_axis(found, sampling, axis);
  for (int64_t channel = 0; channel < sampling.channels; ++channel) {
    const T* plane = static_cast<const T*>(sampling.input) + channel * sampling.channel_stride;
    T* out = static_cast<T*>(sampling.out) + channel * sampling.out_stride;
    // Gather instructions are no faster than this, and on many processors much slower.
    for (int64_t n = 0; n < found.count; ++n) {
      for (int64_t i = 0; i < sampling.points; i += kLanes<T>) {
#pragma GCC unroll 16
        for (int64_t lane = 0; lane < kLanes<T>; ++lane)
          values[n][i + lane] = plane[found.offsets[n][i + lane]];
      }
    }
    for_vectors<T>(0, sampling.points, [&](auto at) TENSEL_LANES {
      Vec<T> sum = splat<T>(0);
      for (int64_t n = 0; n < found.count; ++n) {
        const Vec<T> value =
            hn::And(lanes::load(values[n] + at.index), lanes::load(found.inside[n] + at.index));
        sum = hn::MulAdd(value, lanes::load(found.weights[n] + at.index), sum);
      }
      at.store(sum, out);
    });
  }
}

}  // namespace
}  // namespace tensel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tensel::cpu {

void grid_sampler(const TensorBase& result, const TensorBase& input, const TensorBase& grid,
                  int64_t interpolation_mode, int64_t padding_mode, bool align_corners) {
  // Beside float lanes, offsets have 32 bits.
  const int64_t extent = input.impl().extent() - (input.size(0) - 1) * input.stride(0) -
                         (input.size(1) - 1) * input.stride(1);
  const bool is_huge = extent > INT32_MAX || product(input.sizes().slice(2)) > INT32_MAX;
  const ScalarType dtype = is_huge ? kDouble : math_dtype(input.dtype());
  const TensorBase source = dtype == input.dtype() ? input : packed(input, dtype);
  const TensorBase points = packed(grid, grid.dtype());

  const int64_t rank = input.dim() - 2;
  const int64_t channels = input.size(1);
  const int64_t area = product(result.sizes().slice(2));
  const int64_t blocks = ceil_div(area, kPoints);
  const bool is_direct = dtype == result.dtype();
  Sampling all{};
  all.interpolation = static_cast<Interpolation>(interpolation_mode);
  all.padding = static_cast<Padding>(padding_mode);
  all.align_corners = align_corners;
  all.rank = rank;
  for (int64_t axis = 0; axis < rank; ++axis) {
    all.sizes[axis] = source.size(-1 - axis);
    all.strides[axis] = source.stride(-1 - axis);
  }
  all.channels = channels;
  all.channel_stride = source.stride(1);
  all.out_stride = is_direct ? area : kPoints;

  const int64_t grain = grain_for(8 * std::min(area, kPoints) * (channels + 2));
  parallel_for(0, input.size(0) * blocks, grain, [&](int64_t first, int64_t last) {
    double coordinates[3 * kPoints];
    const Scratch<double> sums(is_direct ? 0 : channels * kPoints);
    Sampling block = all;
    block.coordinates = coordinates;
    for (int64_t task = first; task < last; ++task) {
      const int64_t sample = task / blocks;
      const int64_t point = task % blocks * kPoints;
      block.points = std::min(kPoints, area - point);
      const Matrix given = part_of({points.data_ptr(), 1, rank, area * rank}, points.element_size(),
                                   sample, 0, point);
      convert_matrix({coordinates, kPoints, 1}, dtype, given, points.dtype(), rank, block.points);
      const Matrix out = part_of({result.data_ptr(), area, 1, channels * area},
                                 result.element_size(), sample, 0, point);
      block.input = source.impl().data() + sample * source.stride(0) * source.element_size();
      block.out = is_direct ? out.data : sums.data();
      dtype == kDouble ? TENSEL_FOR_TARGET(sample_points<double>)(block)
                       : TENSEL_FOR_TARGET(sample_points<float>)(block);
      if (!is_direct)
        convert_matrix(out, result.dtype(), {sums.data(), kPoints, 1}, dtype, channels,
                       block.points);
    }
  });
}

}  // namespace tensel::cpu
#endif
