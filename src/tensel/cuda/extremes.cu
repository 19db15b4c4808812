// The largest or smallest element of each line, by rounds that each leave fewer candidates.
#include "tensel/ops/kernels/extremes.h"

#include "tensel/cuda/packets.cuh"
#include "tensel/cuda/staging.cuh"

namespace tensel::cuda {
namespace {

/// Values, and the indices that they came from. Without indices they are the line itself.
template <class T>
struct Candidates {
  T* values;
  int64_t* indices;
};

/// Thread `part` of a line takes every `parts`-th candidate. NaN beats any number, and of equals
/// the first wins.
template <class T>
__global__ void __launch_bounds__(kBlockThreads)
    narrow_candidates(Candidates<T> to, Candidates<T> from, Lines lines, int64_t parts,
                      bool largest) {
  const int64_t slot = thread_index();
  if (slot >= lines.count() * parts) return;
  const int64_t part = slot / lines.inner % parts;
  const int64_t start =
      slot / lines.inner / parts * lines.length * lines.inner + slot % lines.inner;
  T best = {};
  int64_t best_index = -1;
#pragma unroll 8
  for (int64_t i = part; i < lines.length; i += parts) {
    const T value = from.values[start + i * lines.inner];
    const int64_t index = from.indices ? from.indices[start + i * lines.inner] : i;
    const auto a = device_cast<MathType<T>>(value);
    const auto b = device_cast<MathType<T>>(best);
    const bool ties = a == b || (a != a && b != b);
    if (best_index < 0 || (ties ? index < best_index : a != a || (largest ? a > b : a < b))) {
      best = value;
      best_index = index;
    }
  }
  if (to.values) to.values[slot] = best;
  to.indices[slot] = best_index;
}

template <class T>
void find_extremes(Candidates<T> results, Candidates<T> from, Lines lines, bool largest,
                   Device device) {
  constexpr int64_t kEach = 16;
  const int64_t least = lines.inner == 1 ? 32 : 1;  // A warp reads a row together.
  const int64_t parts =
      lines.length <= 4 * kEach
          ? 1
          : std::min(std::max(kResidentThreads / lines.count(), least), lines.length / kEach);
  const int64_t slots = lines.count() * parts;
  const DeviceScratch<T> values(parts > 1 ? slots : 0, device);
  const DeviceScratch<int64_t> indices(parts > 1 ? slots : 0, device);
  const Candidates<T> to = parts > 1 ? Candidates<T>{values.data(), indices.data()} : results;
  launch(narrow_candidates<T>, blocks_for(slots), device, to, from, lines, parts, largest);
  lines.length = parts;
  if (parts > 1) find_extremes(results, to, lines, largest, device);
}

}  // namespace

void extreme(const TensorBase& values_out, const TensorBase& indices_out, const TensorBase& self,
             int64_t dim, bool /*keepdim*/, bool largest) {
  const TensorBase input = packed(self);
  visit_dtypes<kAllDtypes.bits>(self.dtype(), [&](auto tag) {
    using T = typename decltype(tag)::type;
    find_extremes<T>({values_out.defined() ? values_out.data_ptr<T>() : nullptr,
                      indices_out.data_ptr<int64_t>()},
                     {input.data_ptr<T>(), nullptr}, Lines(self.sizes(), dim), largest,
                     self.device());
  });
}

void extreme_index(const TensorBase& result, const TensorBase& self, int64_t dim, bool keepdim,
                   bool largest) {
  cuda::extreme({}, result, self, dim, keepdim, largest);
}

}  // namespace tensel::cuda
