// For a block of points, finds the offset and weight of each neighbour, then gathers each channel.
#include "tensel/cpu/grid_sampler.h"

#include <cstring>

#include "tensel/cpu/copy.h"
#include "tensel/cpu/staging.h"
#include "tensel/ops/kernels/resampling.h"
#include "tensel/runtime/highway_targets.h"
#include "tensel/runtime/parallel.h"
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

/// To [0, last]. NaN becomes 0.
template <class T>
HWY_INLINE Vec<T> clamped(Vec<T> position, T last) {
  return hn::Min(hn::IfThenElseZero(hn::Gt(position, splat<T>(0)), position), splat(last));
}

/// Brings a position into the input, unless the padding is zeros.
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
  return clamped(position, size - 1);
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
template <class T, Interpolation kMode>
HWY_NOINLINE HWY_FLATTEN void add_axis(Neighbours<T>& found, const Sampling& given, int64_t axis) {
  const Sampling sampling = given;
  const int64_t count = found.count;
  constexpr int64_t kTaps = kMode == Interpolation::Cubic    ? 4
                            : kMode == Interpolation::Linear ? 2
                                                             : 1;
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
    if (kMode != Interpolation::Cubic) position = padded(sampling, position, size);
    const Vec<T> left = kMode == Interpolation::Nearest ? hn::Round(position) : hn::Floor(position);
    const Vec<T> fraction = position - left;
    // The first tap goes last, as it overwrites the neighbours that all taps start from.
#pragma GCC unroll 4
    for (int64_t tap = kTaps - 1; tap >= 0; --tap) {
      Vec<T> place = left + splat(static_cast<T>(tap));
      Vec<T> weight = kTaps == 1 ? one : tap == 0 ? one - fraction : fraction;
      if (kMode == Interpolation::Cubic) {
        place = padded(sampling, place - one, size);
        weight = cubic<T>(hn::Abs(splat(static_cast<T>(tap - 1)) - fraction), tap == 1 || tap == 2);
      }
      auto inside = hn::And(hn::Ge(place, splat<T>(0)), hn::Lt(place, splat(size)));
      place = hn::IfThenElseZero(inside, place);
      if (kMode == Interpolation::Linear && sampling.in_pairs && axis == 0) {
        place = clamped(left, size - 2) + splat(static_cast<T>(tap));
        weight = hn::IfThenElse(hn::Eq(place, left), one - fraction, fraction);
        inside = hn::Or(hn::Eq(place, left), hn::Eq(place, left + one));
      }
      const auto index = hn::Min(hn::ConvertTo(Tag<Index<T>>(), place), last);
      const auto offset = lanes::mul(index, stride);
      const Vec<T> kept = hn::VecFromMask(Tag<T>(), inside);
      for (int64_t n = 0; n < count; ++n) {
        lanes::store(axis == 0 ? offset : offset + lanes::load(found.offsets[n] + i),
                     found.offsets[tap * count + n] + i);
        lanes::store(axis == 0 ? kept : hn::And(kept, lanes::load(found.inside[n] + i)),
                     found.inside[tap * count + n] + i);
        lanes::store(axis == 0 ? weight : weight * lanes::load(found.weights[n] + i),
                     found.weights[tap * count + n] + i);
      }
    }
  });
  found.count *= kTaps;
}

/// Copies `Run` elements from each offset, for `count` rounded up to whole vectors. Gather
/// instructions are no faster than this, and on many processors much slower.
template <int Run, class T>
HWY_INLINE void gather(T* values, const T* plane, const Index<T>* offsets, int64_t count) {
  for (int64_t i = 0; i < count; i += kLanes<T>) {
#pragma GCC unroll 16
    for (int64_t lane = 0; lane < kLanes<T>; ++lane) {
      std::memcpy(values + (i + lane) * Run, plane + offsets[i + lane], Run * sizeof(T));
      asm("" ::: "memory");  // Keeps compilers from assembling vectors lane by lane.
    }
  }
}

template <class T>
HWY_NOINLINE void sample_points(const Sampling& sampling) {
  HWY_ALIGN Neighbours<T> found;
  HWY_ALIGN T values[16 * kPoints];
  found.count = 1;
  for (int64_t axis = 0; axis < sampling.rank; ++axis) {
    switch (sampling.interpolation) {
      case Interpolation::Linear: add_axis<T, Interpolation::Linear>(found, sampling, axis); break;
      case Interpolation::Nearest:
        add_axis<T, Interpolation::Nearest>(found, sampling, axis);
        break;
      case Interpolation::Cubic: add_axis<T, Interpolation::Cubic>(found, sampling, axis); break;
    }
  }
  for (int64_t channel = 0; channel < sampling.channels; ++channel) {
    const T* plane = static_cast<const T*>(sampling.input) + channel * sampling.channel_stride;
    T* out = static_cast<T*>(sampling.out) + channel * sampling.out_stride;
    const bool in_pairs = sampling.in_pairs;
    for (int64_t n = 0; n < found.count; n += in_pairs ? 2 : 1) {
      T* row = values + n * kPoints;
      in_pairs ? gather<2>(row, plane, found.offsets[n], sampling.points)
               : gather<1>(row, plane, found.offsets[n], sampling.points);
    }
    for_vectors<T>(0, sampling.points, [&](auto at) TENSEL_LANES {
      Vec<T> sum = splat<T>(0);
      const auto add = [&](int64_t n, Vec<T> value) TENSEL_LANES {
        sum = hn::MulAdd(hn::And(value, lanes::load(found.inside[n] + at.index)),
                         lanes::load(found.weights[n] + at.index), sum);
      };
      for (int64_t n = 0; in_pairs && n < found.count; n += 2) {
        const Vec<T> lower = lanes::load(values + n * kPoints + 2 * at.index);
        const Vec<T> upper = lanes::load(values + n * kPoints + 2 * at.index + kLanes<T>);
        add(n, hn::ConcatEven(Tag<T>(), upper, lower));
        add(n + 1, hn::ConcatOdd(Tag<T>(), upper, lower));
      }
      for (int64_t n = 0; !in_pairs && n < found.count; ++n)
        add(n, lanes::load(values + n * kPoints + at.index));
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
  all.in_pairs = all.interpolation == Interpolation::Linear && all.strides[0] == 1 &&
                 all.sizes[0] >= 2 && all.sizes[0] < (1 << 24);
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
