#include "tensel/ops/kernels/normalization.h"

#include <limits>

#include "tensel/cuda/rows.cuh"

namespace tensel::cuda {
namespace {

/// A row's scale and shift. Element i of row r has parameter
/// `r % groups * per_group + i / per_parameter`.
template <class P>
struct Affine {
  const P* weight;
  const P* bias;
  int64_t groups, per_group, per_parameter;

  template <class T, bool Regular>
  __device__ __forceinline__ auto load(const P* parameters, const Row<T, Regular>& row,
                                       int position, int count) const {
    constexpr int kPacket = Row<T, Regular>::kPacket;
    if (groups == 1 && per_parameter == 1) {
      return cast_packet<MathType<T>>(load_packet<P, kPacket>(row.place(parameters, position)));
    }
    return load_grouped<MathType<T>, kPacket>(parameters + row.index() % groups * per_group,
                                              position, count, per_parameter);
  }

  template <class V, int N>
  static __device__ __noinline__ Packet<V, N> load_grouped(const P* parameters, int64_t position,
                                                           int count, int64_t repeats) {
    const int64_t first = position / repeats;
    Packet<V, N> values = splat_packet<V, N>(device_cast<V>(parameters[first]));
    if (position + count <= (first + 1) * repeats) return values;
#pragma unroll
    for (int i = 1; i < N; ++i) {
      if (i < count) values[i] = device_cast<V>(parameters[(position + i) / repeats]);
    }
    return values;
  }
};

template <class T, class P, bool Regular>
__global__ void __launch_bounds__(kBlockThreads)
    normalize_rows(T* output, const T* input, RowGrid grid, Affine<P> affine, MathType<T> eps,
                   bool centres) {
  using V = MathType<T>;
  constexpr int kPacket = Row<T, Regular>::kPacket;
  const auto plus = [](V a, V b) { return a + b; };
  const auto count = static_cast<V>(grid.length);
  Row<T, Regular> row(input, grid);
  const V mean = centres ? row.fold(0, [](V x) { return x; }, plus) / count : 0;
  const V variance = row.fold(0, [&](V x) { return (x - mean) * (x - mean); }, plus) / count;
  const V scale = 1 / sqrt(variance + eps);
  row.for_each_packet([&](auto& values, int position, int size) {
    auto weight = splat_packet<V, kPacket>(1);
    auto bias = splat_packet<V, kPacket>(0);
    if (affine.weight) weight = affine.load(affine.weight, row, position, size);
    if (affine.bias) bias = affine.load(affine.bias, row, position, size);
#pragma unroll
    for (int i = 0; i < kPacket; ++i)
      values[i] = fma((values[i] - mean) * scale, weight[i], bias[i]);
    row.store(output, position, values);
  });
}

template <class T>
const T* data_or_null(const TensorBase& tensor) {
  return tensor.defined() ? tensor.data_ptr<T>() : nullptr;
}

/// Normalises runs of `per_group * per_parameter` elements.
void normalize(const TensorBase& result, const TensorBase& self, const TensorBase& weight,
               const TensorBase& bias, int64_t groups, int64_t per_group, int64_t per_parameter,
               double eps, bool centres) {
  const ScalarType dtype = self.dtype();
  const bool same =
      (!weight.defined() || weight.dtype() == dtype) && (!bias.defined() || bias.dtype() == dtype);
  const TensorBase input = packed(self);
  const TensorBase scales = packed(weight, same ? dtype : math_dtype(dtype));
  const TensorBase shifts = packed(bias, same ? dtype : math_dtype(dtype));
  const int64_t length = per_group * per_parameter;
  write_packed(result, [&](const TensorBase& output) {
    visit_dtypes<kFloatingDtypes.bits>(dtype, [&](auto tag) {
      using T = typename decltype(tag)::type;
      const auto run = [&](auto parameter) {
        using P = decltype(parameter);
        const Affine<P> affine = {data_or_null<P>(scales), data_or_null<P>(shifts), groups,
                                  per_group, per_parameter};
        T* to = output.data_ptr<T>();
        const T* from = input.data_ptr<T>();
        visit_rows<T>(output.numel() / length, length, {to, from, affine.weight, affine.bias},
                      [&](const RowGrid& grid, auto regular) {
                        launch(normalize_rows<T, P, decltype(regular)::value>, grid.blocks(),
                               output.device(), to, from, grid, affine,
                               static_cast<MathType<T>>(eps), centres);
                      });
      };
      same ? run(T()) : run(MathType<T>());
    });
  });
}

template <class T>
struct NormalizeChannels {
  using V = MathType<T>;

  __device__ void operator()(int64_t i) const {
    const int64_t c = i / channel_stride % channels;
    const V scale = (weight ? weight[c] : 1) / sqrt(variance[c] + eps);
    output[i] =
        device_cast<T>(fma(device_cast<V>(input[i]) - mean[c], scale, bias ? bias[c] : V{0}));
  }

  T* output;
  const T* input;
  const V *mean, *variance, *weight, *bias;
  int64_t channels, channel_stride;
  V eps;
};

}  // namespace

void layer_norm(const TensorBase& result, const TensorBase& input, IntList normalized_shape,
                const TensorBase& weight, const TensorBase& bias, double eps,
                bool /*cudnn_enable*/) {
  normalize(result, input, weight, bias, 1, product(normalized_shape), 1, eps, true);
}

void rms_norm(const TensorBase& result, const TensorBase& input, IntList normalized_shape,
              const TensorBase& weight, std::optional<double> eps) {
  const double epsilon = input.dtype() == kDouble ? std::numeric_limits<double>::epsilon()
                                                  : std::numeric_limits<float>::epsilon();
  normalize(result, input, weight, {}, 1, product(normalized_shape), 1, eps.value_or(epsilon),
            false);
}

void group_norm(const TensorBase& result, const TensorBase& input, int64_t num_groups,
                const TensorBase& weight, const TensorBase& bias, double eps,
                bool /*cudnn_enabled*/) {
  normalize(result, input, weight, bias, num_groups, input.size(1) / num_groups,
            product(input.sizes().slice(2)), eps, true);
}

void normalize_channels(const TensorBase& result, const TensorBase& input, const TensorBase& mean,
                        const TensorBase& variance, const TensorBase& weight,
                        const TensorBase& bias, double eps) {
  const bool same_layout = input.strides() == result.strides();
  if (!same_layout) copy(result, input);
  const ScalarType dtype = math_dtype(input.dtype());
  const TensorBase parameters[] = {packed(mean, dtype), packed(variance, dtype),
                                   packed(weight, dtype), packed(bias, dtype)};
  visit_dtypes<kFloatingDtypes.bits>(input.dtype(), [&](auto tag) {
    using T = typename decltype(tag)::type;
    using V = MathType<T>;
    for_each_index(
        result.numel(), result.device(),
        NormalizeChannels<T>{result.data_ptr<T>(), (same_layout ? input : result).data_ptr<T>(),
                             data_or_null<V>(parameters[0]), data_or_null<V>(parameters[1]),
                             data_or_null<V>(parameters[2]), data_or_null<V>(parameters[3]),
                             result.size(1), std::max<int64_t>(result.stride(1), 1),
                             static_cast<V>(eps)});
  });
}

}  // namespace tensel::cuda
