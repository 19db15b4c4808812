// The sums behind a variance of floats, in one pass. Lines are cut into parts by their sizes alone,
// so that the thread count changes no bit.
#include "tensel/ops/kernels/moments.h"

#include <algorithm>

#include "tensel/runtime/highway_targets.h"
#include "tensel/runtime/parallel.h"
#include "tensel/shape/spec.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensel/cpu/moments.cpp"
#include <hwy/foreach_target.h>

#include "tensel/cpu/column_deviations.h"
#include "tensel/cpu/row_lanes.h"

HWY_BEFORE_NAMESPACE();
namespace tensel::cpu::HWY_NAMESPACE {
namespace {

/// Sums `length` elements of each of `count` lines, which are `pitch` apart and start at `origins`.
void sum_rows(double* sums, double* squares, const float* origins, const float* in, int64_t count,
              int64_t length, int64_t pitch) {
  constexpr int kChains = 4;
  constexpr int64_t kStep = kLanes<double>;
  for (int64_t l = 0; l < count; ++l, in += pitch) {
    const double origin = origins[l * pitch];
    double sum = 0;
    double square = 0;
    int64_t i = 0;
    if (length >= kChains * kStep) {
      const Vec<double> zero = splat(0.0);
      Vec<double> firsts[kChains] = {zero, zero, zero, zero};
      Vec<double> seconds[kChains] = {zero, zero, zero, zero};
      while (i + kChains * kStep <= length) {
#pragma GCC unroll 4
        for (int c = 0; c < kChains; ++c, i += kStep) {
          const auto gap = WholeVector<double>{i}.load(in) - splat(origin);
          firsts[c] = firsts[c] + gap;
          seconds[c] = hn::MulAdd(gap, gap, seconds[c]);
        }
      }
      sum = lanes::fold_lanes<double>(firsts[0] + firsts[1] + (firsts[2] + firsts[3]), Sum());
      square =
          lanes::fold_lanes<double>(seconds[0] + seconds[1] + (seconds[2] + seconds[3]), Sum());
    }
    for (; i < length; ++i) {
      const double gap = in[i] - origin;
      sum += gap;
      square += gap * gap;
    }
    sums[l] = sum;
    squares[l] = square;
  }
}

/// The same for lines that lie side by side, whose elements are `pitch` apart.
void sum_columns(double* sums, double* squares, const float* origins, const float* in,
                 int64_t count, int64_t length, int64_t pitch) {
  const ColumnDeviations<double> found(origins, in, count, length, pitch);
  std::copy_n(found.sums, count, sums);
  std::copy_n(found.squares, count, squares);
}

}  // namespace
}  // namespace tensel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tensel::cpu {

TensorBase shifted_sums(const TensorBase& self, DimSet dim, bool keepdim) {
  int64_t length = 1;
  int64_t inner = 1;
  for (int64_t d = 0; d < self.dim(); ++d) {
    length *= dim.contains(d) ? self.size(d) : 1;
    inner = dim.contains(d) ? 1 : inner * self.size(d);
  }
  const int64_t lines = self.numel() / length;
  const bool by_rows = inner == 1;
  const int64_t part_length = std::max<int64_t>(8192 / inner, 256);
  const int64_t parts = ceil_div(length, part_length);
  DimVector sizes{2, parts};
  sizes.append(reduced_sizes(self.sizes(), dim, keepdim));
  TensorBase result = allocate(sizes, kDouble);

  // A task is one part of a group of evenly spaced lines.
  const int64_t run = by_rows ? lines : inner;
  const int64_t group =
      std::min(run, by_rows ? ceil_div(part_length, length)
                            : TENSEL_FOR_TARGET(ColumnDeviations<double>::kMostColumns));
  const int64_t groups = ceil_div(run, group);
  const int64_t grain = grain_for(group * std::min(length, part_length));
  const auto kernel = by_rows ? TENSEL_FOR_TARGET(sum_rows) : TENSEL_FOR_TARGET(sum_columns);
  parallel_for(0, lines / run * groups * parts, grain, [&](int64_t first, int64_t last) {
    for (int64_t task = first; task < last; ++task) {
      const int64_t part = task % parts;
      const int64_t within = task / parts % groups * group;
      const int64_t line = task / parts / groups * run + within;
      const float* origins = self.data_ptr<float>() + line / inner * length * inner + line % inner;
      double* sums = result.data_ptr<double>() + part * lines + line;
      kernel(sums, sums + parts * lines, origins, origins + part * part_length * inner,
             std::min(group, run - within), std::min(part_length, length - part * part_length),
             by_rows ? length : inner);
    }
  });
  return result;
}

}  // namespace tensel::cpu
#endif
