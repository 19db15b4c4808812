#include "tensel/cpu/winograd_kernels.h"

#include "tensel/runtime/highway_targets.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensel/cpu/winograd_kernels.cpp"
#include <hwy/foreach_target.h>

#include "tensel/cpu/row_lanes.h"

HWY_BEFORE_NAMESPACE();
namespace tensel::cpu::HWY_NAMESPACE {
namespace {

/// A row or column of the transform. Each transform is applied down the columns, then along the
/// rows.
template <class V>
struct Four {
  V a, b, c, d;
};

template <class V>
HWY_INLINE Four<V> spread_filter(V a, V b, V c) {
  const V half = splat<hn::TFromV<V>>(0.5);
  const V ends = (a + c) * half;
  return {a, hn::MulAdd(b, half, ends), hn::NegMulAdd(b, half, ends), c};
}

template <class V>
HWY_INLINE Four<V> spread_input(V a, V b, V c, V d) {
  return {a - c, b + c, c - b, b - d};
}

/// Writes four points, and moves on past them.
template <class T>
HWY_INLINE void store_points(const Four<Vec<T>>& points, T*& to, int64_t stride) {
  lanes::store(points.a, to);
  lanes::store(points.b, to + stride);
  lanes::store(points.c, to + 2 * stride);
  lanes::store(points.d, to + 3 * stride);
  to += 4 * stride;
}

template <class T>
void transform_filters(const PointMatrices& target, const void* weights, int64_t depth,
                       int64_t filters) {
  const auto [data, point_stride, row_stride] = target;
  for (int64_t k = 0; k < depth; ++k) {
    for (int64_t i = 0; i < filters; i += kLanes<T>) {
      const T* in = static_cast<const T*>(weights) + k * 9 * filters + i;
      const auto column = [&](int64_t x) TENSEL_LANES {
        return spread_filter(lanes::load(in + x * filters), lanes::load(in + (3 + x) * filters),
                             lanes::load(in + (6 + x) * filters));
      };
      const auto p = column(0), q = column(1), r = column(2);
      T* out = static_cast<T*>(data) + k * row_stride + i;
      store_points(spread_filter(p.a, q.a, r.a), out, point_stride);
      store_points(spread_filter(p.b, q.b, r.b), out, point_stride);
      store_points(spread_filter(p.c, q.c, r.c), out, point_stride);
      store_points(spread_filter(p.d, q.d, r.d), out, point_stride);
    }
  }
}

template <class T>
void transform_inputs(const PointMatrices& target, const TileGrid& source) {
  const auto [data, point_stride, row_stride] = target;
  const int64_t channels = source.channels;
  const int64_t pitch = (2 * source.columns + 2) * channels;
  T* tile = static_cast<T*>(data);
  for (int64_t row = 0; row < source.rows; ++row) {
    const T* corner = static_cast<const T*>(source.pixels) + 2 * row * pitch;
    for (int64_t left = source.columns; left > 0;
         --left, corner += 2 * channels, tile += row_stride) {
      for (int64_t i = 0; i < channels; i += kLanes<T>) {
        const auto column = [&](int64_t x) TENSEL_LANES {
          const T* in = corner + x * channels + i;
          return spread_input(lanes::load(in), lanes::load(in + pitch), lanes::load(in + 2 * pitch),
                              lanes::load(in + 3 * pitch));
        };
        const auto p = column(0), q = column(1), r = column(2), s = column(3);
        T* out = tile + i;
        store_points(spread_input(p.a, q.a, r.a, s.a), out, point_stride);
        store_points(spread_input(p.b, q.b, r.b, s.b), out, point_stride);
        store_points(spread_input(p.c, q.c, r.c, s.c), out, point_stride);
        store_points(spread_input(p.d, q.d, r.d, s.d), out, point_stride);
      }
    }
  }
}

template <class T>
bool transform_outputs(const TileGrid& target, const PointMatrices& source, const void* biases) {
  const int64_t channels = target.channels;
  const int64_t pitch = 2 * target.columns * channels;
  const int64_t stride = source.point_stride;
  const T* tile = static_cast<const T*>(source.data);
  Vec<T> poison = splat<T>(0);  // Becomes NaN with the first result that is not finite.
  for (int64_t row = 0; row < target.rows; ++row) {
    T* corner = static_cast<T*>(target.pixels) + 2 * row * pitch;
    for (int64_t left = target.columns; left > 0;
         --left, corner += 2 * channels, tile += source.row_stride) {
      for (int64_t i = 0; i < channels; i += kLanes<T>) {
        Vec<T> upper[4];
        Vec<T> lower[4];
#pragma GCC unroll 4
        for (int64_t x = 0; x < 4; ++x) {
          const T* in = tile + x * stride + i;
          const Vec<T> b = lanes::load(in + 4 * stride);
          const Vec<T> c = lanes::load(in + 8 * stride);
          upper[x] = lanes::load(in) + (b + c);
          lower[x] = (b - c) - lanes::load(in + 12 * stride);
        }
        const Vec<T> bias = lanes::load(static_cast<const T*>(biases) + i);
        const auto finish = [&](const Vec<T>* v, T* out) TENSEL_LANES {
          const Vec<T> first = v[0] + (v[1] + v[2]) + bias;
          const Vec<T> second = (v[1] - v[2]) - v[3] + bias;
          lanes::store(first, out);
          lanes::store(second, out + channels);
          return first + second;
        };
        const Vec<T> sum = finish(upper, corner + i) + finish(lower, corner + pitch + i);
        poison = hn::MulAdd(sum, splat<T>(0), poison);
      }
    }
  }
  return hn::AllFalse(Tag<T>(), hn::IsNaN(poison));
}

template <class T>
constexpr WinogradKernels kKernels = {transform_filters<T>, transform_inputs<T>,
                                      transform_outputs<T>};

}  // namespace
}  // namespace tensel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tensel::cpu {

const WinogradKernels& winograd_kernels(ScalarType dtype) {
  return dtype == kDouble ? TENSEL_FOR_TARGET(kKernels<double>)
                          : TENSEL_FOR_TARGET(kKernels<float>);
}

}  // namespace tensel::cpu
#endif
