#include "tensel/cuda/columns.cuh"
#include "tensel/cuda/rows.cuh"
#include "tensel/ops/kernels/normalization.h"
#include "tensel/runtime/identities.h"

namespace tensel::cuda {
namespace {

/// The GPU's quick exponential is as good as exact once rounded to 16 bits.
template <class T>
__device__ MathType<T> power_of_e(MathType<T> x) {
  if constexpr (is_float16_v<T>) {
    return __expf(x);
  } else {
    return exp(x);
  }
}

// The maximum ignores NaN, which reaches every result through the sum.
template <class T, bool Logarithm, bool Regular>
__global__ void __launch_bounds__(kBlockThreads)
    softmax_rows(T* output, const T* input, RowGrid grid) {
  using V = MathType<T>;
  Row<T, Regular> row(input, grid);
  const V largest =
      row.fold(kLowest<V>, [](V x) { return x; }, [](V a, V b) { return fmax(a, b); });
  const V sum = row.fold(
      0,
      [&](V& x) {
        const V power = power_of_e<T>(x - largest);
        if (!Logarithm) x = power;
        return power;
      },
      [](V a, V b) { return a + b; });
  const V factor = Logarithm ? log(sum) : 1 / sum;
  row.for_each_packet([&](auto& values, int position, int) {
    if (!Logarithm && !row.is_held()) {
      for (V& x : values.values) x = power_of_e<T>(x - largest);
    }
    for (V& x : values.values) x = Logarithm ? x - largest - factor : x * factor;
    row.store(output, position, values);
  });
}

template <class T>
struct SoftmaxColumns {
  using V = MathType<T>;
  static constexpr bool kIsRunning = false;
  /// The sum of power_of_e<T>(x - largest).
  struct State {
    V largest, sum;
  };

  // Finite, so that an element of minus infinity adds zero rather than NaN.
  __device__ State start() const { return {std::numeric_limits<V>::lowest(), 0}; }
  __device__ State merge(State a, State b) const {
    const V ratio = exp(-fabs(a.largest - b.largest));
    return a.largest >= b.largest ? State{a.largest, fma(b.sum, ratio, a.sum)}
                                  : State{b.largest, fma(a.sum, ratio, b.sum)};
  }
  __device__ State add(State state, T value) const {
    return merge(state, {device_cast<V>(value), 1});
  }
  /// Turns the sum into what result() applies. A line with no finite maximum gives NaN.
  __device__ State finish(State state) const {
    const V sum = state.sum > 0 && state.largest < kHighest<V> ? state.sum : V{NAN};
    return {state.largest, logarithm ? log(sum) : 1 / sum};
  }
  __device__ T result(State state, T value) const {
    const V shifted = device_cast<V>(value) - state.largest;
    return device_cast<T>(logarithm ? shifted - state.sum : exp(shifted) * state.sum);
  }

  bool logarithm;
};

void softmax_lines(const TensorBase& result, const TensorBase& self, int64_t dim, bool logarithm) {
  const TensorBase input = packed(self, result.dtype());
  const Lines lines(result.sizes(), dim);
  visit_dtypes<kFloatingDtypes.bits>(result.dtype(), [&](auto tag) {
    using T = typename decltype(tag)::type;
    T* to = result.data_ptr<T>();
    const T* from = input.data_ptr<T>();
    if (lines.inner > 1)
      return run_columns(to, from, lines, result.device(), SoftmaxColumns<T>{logarithm});
    visit_rows<T>(lines.outer, lines.length, {to, from}, [&](const RowGrid& grid, auto regular) {
      constexpr bool kRegular = decltype(regular)::value;
      launch(logarithm ? softmax_rows<T, true, kRegular> : softmax_rows<T, false, kRegular>,
             grid.blocks(), result.device(), to, from, grid);
    });
  });
}

}  // namespace

void softmax(const TensorBase& result, const TensorBase& self, int64_t dim,
             std::optional<ScalarType> /*dtype*/) {
  softmax_lines(result, self, dim, false);
}

void log_softmax(const TensorBase& result, const TensorBase& self, int64_t dim,
                 std::optional<ScalarType> /*dtype*/) {
  softmax_lines(result, self, dim, true);
}

}  // namespace tensel::cuda
