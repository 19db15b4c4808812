// For a block of points, finds the offset and weight of each neighbour, then gathers each channel.
#include "tensel/cpu/grid_sampler.h"

#include <cstring>

#include "tensel/cpu/buffer.h"
#include "tensel/cpu/copy.h"
#include "tensel/cpu/gemm_plan.h"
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

/// One neighbour of each of a vector of points.
template <class T>
struct Neighbour {
  Index<T> offsets[kLanes<T>];  ///< Always of some element.
  Vec<T> inside;                ///< Has all its bits set, or none for a neighbour in the padding.
  Vec<T> weight;
};

/// The neighbours of a block of points. Unless each has only one, they come in pairs along x, and
/// only the first of a pair has offsets.
template <class T>
struct Neighbours {
  int64_t total;  ///< For each vector of points.
  Neighbour<T> all[16 * kPoints / kLanes<T>];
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

/// A neighbour along one axis.
template <class T>
struct Tap {
  Vec<T> place;
  Vec<T> weight;
  lanes::Mask<T> inside;
};

/// Moves two taps that are at most one element apart onto two adjacent elements, to be read as one.
template <class T>
HWY_INLINE void make_adjacent(Tap<T>& first, Tap<T>& second, T size) {
  const Tap<T> a = first;
  const Tap<T> b = second;
  const auto onto = [&](Vec<T> place) TENSEL_LANES {
    const auto takes_a = hn::And(a.inside, hn::Eq(a.place, place));
    const auto takes_b = hn::And(b.inside, hn::Eq(b.place, place));
    // A weight that is NaN shows in the result even from the padding, as in PyTorch.
    const Vec<T> other = hn::IfThenElse(takes_b, b.weight, b.weight * splat<T>(0));
    return Tap<T>{place, hn::IfThenElseZero(takes_a, a.weight) + other, hn::Or(takes_a, takes_b)};
  };
  const Vec<T> start = clamped(hn::Min(a.place, b.place), std::max<T>(size - 2, 0));
  first = onto(start);
  second = onto(start + splat<T>(1));
}

/// Splits each of the `count` neighbours found so far into its `kTaps` along one more axis.
template <class T, int kTaps>
HWY_NOINLINE void add_axis(Neighbours<T>& found, int64_t count, const Sampling& given,
                           int64_t axis) {
  const Sampling sampling = given;
  const auto size = static_cast<T>(sampling.sizes[axis]);
  const Vec<T> one = splat<T>(1);
  const Vec<T> scale = splat((sampling.align_corners ? size - 1 : size) / 2);
  const Vec<T> origin = splat<T>(sampling.align_corners ? 0 : -0.5);
  const auto stride = splat(static_cast<Index<T>>(sampling.strides[axis]));
  const auto last = splat(static_cast<Index<T>>(sampling.sizes[axis] - 1));
  const T* coordinates = static_cast<const T*>(sampling.coordinates) + axis * kPoints;
  const int64_t total = found.total;
  Neighbour<T>* neighbours = found.all;
  for (int64_t i = 0; i < sampling.points; i += kLanes<T>, neighbours += total) {
    Vec<T> position = hn::MulAdd(lanes::load(coordinates + i) + one, scale, origin);
    if (kTaps < 4) position = padded(sampling, position, size);
    const Vec<T> left = kTaps == 1 ? hn::Round(position) : hn::Floor(position);
    const Vec<T> fraction = position - left;
    Tap<T> taps[kTaps];
#pragma GCC unroll 4
    for (int t = 0; t < kTaps; ++t) {
      Tap<T>& tap = taps[t];
      tap.place = t == 0 ? left : left + splat(static_cast<T>(t));
      tap.weight = t == 0 ? one - fraction : fraction;
      if (kTaps == 4) {
        tap.place = padded(sampling, tap.place - one, size);
        tap.weight = cubic<T>(hn::Abs(splat(static_cast<T>(t - 1)) - fraction), t == 1 || t == 2);
      }
      tap.inside = hn::And(hn::Ge(tap.place, splat<T>(0)), hn::Lt(tap.place, splat(size)));
    }
    const auto offset_of = [&](Vec<T> place) TENSEL_LANES {
      return lanes::mul(hn::Min(hn::ConvertTo(Tag<Index<T>>(), place), last), stride);
    };
    // The first tap goes last, as it overwrites the neighbours that all taps start from.
#pragma GCC unroll 4
    for (int t = kTaps - 1; t >= 0; --t) {
      Tap<T>& tap = taps[t];
      if (axis == 0) {
        if (t % 2 == 1) make_adjacent(taps[t - t % 2], tap, size);
        if (kTaps == 1) tap.place = hn::IfThenElseZero(tap.inside, tap.place);
        if (t % 2 == 0) lanes::store(offset_of(tap.place), neighbours[t].offsets);
        neighbours[t].inside = hn::VecFromMask(Tag<T>(), tap.inside);
        if (kTaps > 1) neighbours[t].weight = tap.weight;
        continue;
      }
      const auto offset = offset_of(hn::IfThenElseZero(tap.inside, tap.place));
      const Vec<T> inside = hn::VecFromMask(Tag<T>(), tap.inside);
      for (int64_t n = 0; n < count; n += 2) {
        const Neighbour<T>* from = neighbours + n;
        Neighbour<T>* to = neighbours + t * count + n;
        lanes::store(offset + lanes::load(from->offsets), to->offsets);
#pragma GCC unroll 2
        for (int side = 0; side < HWY_MIN(kTaps, 2); ++side) {
          to[side].inside = hn::And(inside, from[side].inside);
          if (kTaps > 1) to[side].weight = tap.weight * from[side].weight;
        }
      }
    }
  }
}

template <size_t Run, class S, class T = MathType<S>>
HWY_INLINE Vec<T> gather(const S* plane, const Index<T>* offsets) {
  if constexpr (is_float16_v<S>) {
    return decode<S>(load_runs<Run>(hn::Rebind<uint16_t, Tag<T>>(),
                                    reinterpret_cast<const uint16_t*>(plane), offsets));
  } else {
    return load_runs<Run>(Tag<T>(), plane, offsets);
  }
}

/// Elements are stored as an S. Writes whole vectors of T.
template <class S, class T = MathType<S>>
HWY_NOINLINE void sample_channels(const Sampling& given, const Neighbours<T>& found) {
  const Sampling sampling = given;
  const int64_t total = found.total;
  const int64_t step = sampling.sizes[0] > 1 ? sampling.strides[0] : 0;
  for (int64_t channel = 0; channel < sampling.channels; ++channel) {
    const S* plane = static_cast<const S*>(sampling.input) + channel * sampling.channel_stride;
    T* out = static_cast<T*>(sampling.out) + channel * sampling.out_stride;
    const Neighbour<T>* next = found.all;
    if (total == 1) {
      for (int64_t i = 0; i < sampling.points; i += kLanes<T>, ++next)
        lanes::store(hn::And(gather<1>(plane, next->offsets), next->inside), out + i);
      continue;
    }
    for (int64_t i = 0; i < sampling.points; i += kLanes<T>) {
      Vec<T> sums[] = {splat<T>(0), splat<T>(0)};
      for (const Neighbour<T>* end = next + total; next < end; next += 2) {
        Vec<T> values[2];
        if (step == 1) {
          const Vec<T> lower = gather<2>(plane, next->offsets);
          const Vec<T> upper = gather<2>(plane, next->offsets + kLanes<T> / 2);
          values[0] = hn::ConcatEven(Tag<T>(), upper, lower);
          values[1] = hn::ConcatOdd(Tag<T>(), upper, lower);
        } else {
          values[0] = gather<1>(plane, next->offsets);
          values[1] = gather<1>(plane + step, next->offsets);
        }
        sums[0] = hn::MulAdd(hn::And(values[0], next[0].inside), next[0].weight, sums[0]);
        sums[1] = hn::MulAdd(hn::And(values[1], next[1].inside), next[1].weight, sums[1]);
      }
      lanes::store(sums[0] + sums[1], out + i);
    }
  }
}

/// The same sums with a lane for each channel. Writes each point's channels together.
template <class S, class T = MathType<S>>
HWY_NOINLINE void sample_pixels(const Sampling& given, const Neighbours<T>& found) {
  const Sampling sampling = given;
  const int64_t total = found.total;
  const int64_t step = sampling.sizes[0] > 1 ? sampling.strides[0] : 0;
  const auto* input = static_cast<const S*>(sampling.input);
  for (int64_t point = 0; point < sampling.points; ++point) {
    const Neighbour<T>* first = found.all + point / kLanes<T> * total;
    const int64_t lane = point % kLanes<T>;
    const auto spread = [&](const Vec<T>& each)
                            TENSEL_LANES { return splat(reinterpret_cast<const T*>(&each)[lane]); };
    T* out = static_cast<T*>(sampling.out) + point * sampling.channels;
    write_row<T>(out, sampling.channels, [&](auto at) TENSEL_LANES {
      if (total == 1) return hn::And(at.load(input + first->offsets[lane]), spread(first->inside));
      Vec<T> sums[] = {splat<T>(0), splat<T>(0)};
      for (const Neighbour<T>* pair = first; pair < first + total; pair += 2) {
#pragma GCC unroll 2
        for (int side = 0; side < 2; ++side) {
          const Vec<T> value = at.load(input + pair->offsets[lane] + side * step);
          sums[side] = hn::MulAdd(hn::And(value, spread(pair[side].inside)),
                                  spread(pair[side].weight), sums[side]);
        }
      }
      return sums[0] + sums[1];
    });
  }
}

template <class S, class T = MathType<S>>
void sample(const Sampling& sampling, const Neighbours<T>& found) {
  sampling.by_pixel ? sample_pixels<S>(sampling, found) : sample_channels<S>(sampling, found);
}

template <class T>
void sample_points(const Sampling& sampling, ScalarType dtype) {
  const int64_t taps = sampling.interpolation == Interpolation::Cubic    ? 4
                       : sampling.interpolation == Interpolation::Linear ? 2
                                                                         : 1;
  const auto add = taps == 4 ? add_axis<T, 4> : taps == 2 ? add_axis<T, 2> : add_axis<T, 1>;
  Neighbours<T> found;
  found.total = taps * taps * (sampling.rank == 3 ? taps : 1);
  for (int64_t axis = 0, count = 1; axis < sampling.rank; ++axis, count *= taps)
    add(found, count, sampling, axis);
  if constexpr (std::is_same_v<T, float>) {
    if (dtype == kHalf) return sample<Half>(sampling, found);
    if (dtype == kBFloat16) return sample<BFloat16>(sampling, found);
  }
  sample<T>(sampling, found);
}

}  // namespace
}  // namespace tensel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tensel::cpu {
namespace {

/// The stride that leads through all points of a sample's grid, if one does.
std::optional<int64_t> point_stride(const TensorBase& grid) {
  int64_t stride = 0;
  int64_t points = 1;
  for (int64_t d = grid.dim() - 2; d > 0; points *= grid.size(d--)) {
    if (points == 1) stride = grid.stride(d);
    if (grid.size(d) > 1 && grid.stride(d) != points * stride) return std::nullopt;
  }
  return stride;
}

}  // namespace

void grid_sampler(const TensorBase& result, const TensorBase& input, const TensorBase& grid,
                  int64_t interpolation_mode, int64_t padding_mode, bool align_corners) {
  // Beside float lanes, offsets have 32 bits and places are exact to 24.
  const int64_t extent = input.impl().extent() - (input.size(0) - 1) * input.stride(0) -
                         (input.size(1) - 1) * input.stride(1);
  const bool is_huge = extent > INT32_MAX || product(input.sizes().slice(2)) > INT32_MAX ||
                       input.size(-1) > (1 << 24);
  const TensorBase source = is_huge && input.dtype() != kDouble ? packed(input, kDouble) : input;
  const ScalarType dtype = math_dtype(source.dtype());
  const TensorBase points = point_stride(grid) ? grid : packed(grid, grid.dtype());
  const Matrix all_points{points.data_ptr(), points.stride(-1), point_stride(points).value_or(0),
                          points.stride(0)};

  const int64_t rank = input.dim() - 2;
  const int64_t channels = input.size(1);
  const int64_t area = product(result.sizes().slice(2));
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
  all.by_pixel = all.channel_stride == 1 && channels >= 8;

  // There is room for 16 neighbours of kPoints points, and a cubic in three dimensions has 64.
  const bool is_tricubic = rank == 3 && all.interpolation == Interpolation::Cubic;
  const int64_t block_points = is_tricubic ? kPoints / 4 : kPoints;
  const int64_t blocks = ceil_div(area, block_points);
  const int64_t grain = grain_for(4 * std::min(area, kPoints) * (channels + 2));
  parallel_for(0, input.size(0) * blocks, grain, [&](int64_t first, int64_t last) {
    double coordinates[3 * kPoints];
    Buffer sums;
    Sampling block = all;
    block.coordinates = coordinates;
    for (int64_t task = first; task < last; ++task) {
      const int64_t sample = task / blocks;
      const int64_t point = task % blocks * block_points;
      block.points = std::min(block_points, area - point);
      const int64_t room = pad_to(block.points, kMostLanes);
      const Matrix staged{coordinates, kPoints, 1};
      for (int64_t axis = 0; room > block.points && axis < rank; ++axis) {
        std::memset(part_of(staged, element_size(dtype), 0, axis, room - kMostLanes).data, 0,
                    static_cast<size_t>(kMostLanes * element_size(dtype)));
      }
      convert_matrix(staged, dtype, part_of(all_points, points.element_size(), sample, 0, point),
                     points.dtype(), rank, block.points);
      const Matrix out = part_of({result.data_ptr(), area, 1, channels * area},
                                 result.element_size(), sample, 0, point);
      const bool is_direct = !all.by_pixel && dtype == result.dtype() && room == block.points;
      block.input = source.impl().data() + sample * source.stride(0) * source.element_size();
      block.out = is_direct ? out.data : sums.reserve(channels * room * element_size(dtype));
      block.out_stride = is_direct ? area : room;
      dtype == kDouble ? TENSEL_FOR_TARGET(sample_points<double>)(block, kDouble)
                       : TENSEL_FOR_TARGET(sample_points<float>)(block, source.dtype());
      const Matrix written =
          all.by_pixel ? Matrix{block.out, 1, channels} : Matrix{block.out, room, 1};
      if (!is_direct) convert_matrix(out, result.dtype(), written, dtype, channels, block.points);
    }
  });
}

}  // namespace tensel::cpu
#endif
