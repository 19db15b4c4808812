// Scatters. They check every index first, and give each target element to one thread.
#include "tensel/ops/kernels/scattering.h"

#include "tensel/core/visit_dtype.h"
#include "tensel/cpu/indexed_tile.h"
#include "tensel/cpu/move_bytes.h"
#include "tensel/math/scalar_arithmetic.h"
#include "tensel/runtime/parallel.h"

namespace tensel::cpu {
namespace {

using ScatterLoop = void (*)(const IndexedTile&);

void assign_tile(const IndexedTile& tile) {
  if (tile.has_whole_rows()) {
    return visit_mover(tile.columns * tile.width, [&](auto move) {
      for_each_row(tile, [move](const char* from, char* to) { move(to, from); });
    });
  }
  visit_width(tile.width, [&]<class T>() {
    for_each_element(tile, [](const char* from, char* to) { std::memcpy(to, from, sizeof(T)); });
  });
}

template <Combine How, class T>
TENSEL_ALWAYS_INLINE T combined(T target, T value) {
  const MathType<T> a = target;
  const MathType<T> b = value;
  if constexpr (How == kAdd) return static_cast<T>(math::scalar::add(a, b));
  if constexpr (How == kMultiply) return static_cast<T>(math::scalar::mul(a, b));
  if constexpr (How == kMaximum) return static_cast<T>(math::scalar::maximum(a, b));
  if constexpr (How == kMinimum) return static_cast<T>(math::scalar::minimum(a, b));
}

template <Combine How, class T>
void combine_tile(const IndexedTile& tile) {
  if (!is_float16_v<T> && tile.has_whole_rows() && tile.columns * sizeof(T) >= 16) {
    return for_each_row(tile, [columns = tile.columns](const char* from, char* to) {
      const T* values = reinterpret_cast<const T*>(from);
      T* targets = reinterpret_cast<T*>(to);
#pragma omp simd
      for (int64_t c = 0; c < columns; ++c) targets[c] = combined<How>(targets[c], values[c]);
    });
  }
  for_each_element(tile, [](const char* from, char* to) {
    T& target = *reinterpret_cast<T*>(to);
    target = combined<How>(target, *reinterpret_cast<const T*>(from));
  });
}

ScatterLoop scatter_loop(int64_t combine, ScalarType dtype) {
  if (combine == kAssign) return assign_tile;
  if (dtype == kBool) {
    const bool is_or = combine == kAdd || combine == kMaximum;
    return is_or ? combine_tile<kMaximum, uint8_t> : combine_tile<kMinimum, uint8_t>;
  }
  return visit_dtype<kNumericDtypes>(dtype, [&]<class T>() -> ScatterLoop {
    switch (combine) {
      case kAdd: return combine_tile<kAdd, T>;
      case kMultiply: return combine_tile<kMultiply, T>;
      case kMaximum: return combine_tile<kMaximum, T>;
      default: return combine_tile<kMinimum, T>;
    }
  });
}

/// The outermost dimension whose positions have separate targets, or -1.
int64_t divisible_dim(const IndexPlan& plan) {
  for (int64_t d = plan.rank - 1; d >= 0; --d) {
    if (plan.strides[IndexPlan::kIndexed][d] != 0) return d;
  }
  return -1;
}

void run_serially(const IndexPlan& plan, ScatterLoop loop) {
  const IndexedTiles tiles(plan);
  tiles.visit(0, tiles.count(), loop);
}

void run_scatter(IndexPlan&& plan, ScatterLoop loop) {
  plan.arrange_for_scatter();
  const int64_t dim = divisible_dim(plan);
  if (dim < 0 || plan.numel() < kGrainSize) return run_serially(plan, loop);
  // Threads that write within a few cache lines of each other only get in the way.
  constexpr int64_t kLeastBytes = 256;
  const int64_t grain = std::max(grain_for(2 * (plan.numel() / plan.sizes[dim])),
                                 kLeastBytes / plan.strides[IndexPlan::kIndexed][dim]);
  parallel_for(0, plan.sizes[dim], grain, [&](int64_t first, int64_t last) {
    IndexPlan part = plan;
    part.sizes[dim] = last - first;
    for (int k = 0; k < plan.operand_count; ++k) part.data[k] += first * plan.strides[k][dim];
    run_serially(part, loop);
  });
}

}  // namespace

void scatter_slices_(const TensorBase& self, IntList dims, ArrayRef<TensorBase> indices,
                     const TensorBase& values, int64_t combine, bool wraps) {
  check_indices(self.impl(), dims, indices, wraps);
  const IndexedShape shape(self.sizes(), dims, indices);
  const int64_t count = product(shape.sizes);
  if (count == 0) return;
  const ScatterLoop loop = scatter_loop(combine, self.dtype());
  if (dims.size() == 1 && values.numel() == count) {
    const auto tile = single_tile(values.impl(), self.impl(), dims[0], indices[0].impl(), wraps);
    if (tile) return loop(*tile);
  }
  run_scatter(IndexPlan(values.impl(), self.impl(), dims, indices, shape, wraps), loop);
}

void scatter_elements_(const TensorBase& self, int64_t dim, const TensorBase& index,
                       const TensorBase& src, int64_t combine) {
  if (index.numel() == 0) return;
  check_indices(self.impl(), dim, index, false);
  const ScatterLoop loop = scatter_loop(combine, self.dtype());
  if (self.dim() == 1 && src.dim() == 1) {
    const auto tile = single_tile(src.impl(), self.impl(), dim, index.impl(), false);
    if (tile) return loop(*tile);
  }
  run_scatter(IndexPlan(src.impl(), self.impl(), dim, index.impl(), false), loop);
}

}  // namespace tensel::cpu
