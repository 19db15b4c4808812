// What distances need from an instruction set.
#pragma once

#include "tensel/cpu/matrix_kernels.h"

namespace tensel::cpu {

inline constexpr int64_t kDistanceRows = 8;

/// Serial kernels for one p-norm, and float or double.
template <class T>
struct DistanceKernels {
  /// From rows of `a`, best a multiple of kDistanceRows, to points that lie feature by feature.
  void (*to_points)(const Slab<T>& out, const Matrix& a, const Slab<T>& features, T p);
  /// From a contiguous `x` to each of some rows. Results are `step` apart.
  void (*to_rows)(T* out, int64_t step, const T* x, const Slab<T>& rows, T p);

  /// Copies rows less `origin`, and gives their squared lengths.
  void (*centre)(const Slab<T>& target, T* squares, const T* rows, int64_t stride, const T* origin);
  /// Turns a row of -2 x.y into Euclidean distances. Those that cancellation would spoil come from
  /// `exact(j)`.
  void (*finish_row)(T* row, int64_t count, T own_square, const T* squares,
                     FunctionRef<T(int64_t)> exact);
};

/// The current target's kernels.
template <class T>
const DistanceKernels<T>& distance_kernels(double p);

}  // namespace tensel::cpu
