#include "tensel/ops/kernels/histograms.h"

#include <algorithm>

#include "tensel/cpu/convert.h"
#include "tensel/cpu/lines.h"
#include "tensel/runtime/highway_targets.h"
#include "tensel/runtime/parallel.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensel/cpu/histograms.cpp"
#include <hwy/foreach_target.h>

#include "tensel/math/lanes.h"

HWY_BEFORE_NAMESPACE();
namespace tensel::cpu::HWY_NAMESPACE {
namespace {

using namespace math::HWY_NAMESPACE;

/// Writes each value's bin as a whole number, or `bins` for one that is out of range or NaN.
template <class T>
void find_bins(const T* values, T* found, int64_t count, T low, T high, T bins) {
  for (int64_t i = 0; i < count; i += kLanes<T>) {
    const Vec<T> v = load_partial(values + i, std::min(kLanes<T>, count - i), low);
    const Vec<T> scaled = hn::Div(hn::Mul(hn::Sub(v, splat(low)), splat(bins)), splat(high - low));
    const Mask<T> inside = hn::And(hn::Le(splat(low), v), hn::Le(v, splat(high)));
    const Vec<T> last = splat<T>(bins - 1);
    store(hn::IfThenElse(inside, hn::IfThenElse(hn::Lt(scaled, last), scaled, last), splat(bins)),
          found + i);
  }
}

}  // namespace
}  // namespace tensel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tensel::cpu {
namespace {

constexpr int64_t kSegment = Stage::kElements;

Lines line_of(const TensorBase& vector) {
  const int64_t stride = vector.numel() > 1 ? vector.stride(0) : 1;
  return {vector.impl().data(), stride * vector.element_size(), 0, 1, vector.dtype()};
}

/// Has `add(table, first, last)` add up parts of `count` elements, each in its own table with one
/// spare bin, and stores the totals. The parts do not depend on the threads, so sums do not either.
template <class Total>
void tally(const TensorBase& result, int64_t count,
           FunctionRef<void(Total*, int64_t, int64_t)> add) {
  const int64_t bins = result.numel();
  const int64_t parts = std::clamp<int64_t>(count / std::max(kGrainSize / 2, 16 * bins), 1, 32);
  const int64_t pitch = (bins + 16) & ~int64_t{7};
  const int64_t share = ceil_div(count, parts);
  const Scratch<Total> tables(parts * pitch);
  parallel_for(0, parts, 1, [&](int64_t first, int64_t last) {
    for (int64_t p = first; p < last; ++p) {
      std::fill_n(&tables[p * pitch], bins + 1, 0);
      add(&tables[p * pitch], p * share, std::min(count, (p + 1) * share));
    }
  });
  for (int64_t p = 1; p < parts; ++p) {
#pragma omp simd
    for (int64_t bin = 0; bin < bins; ++bin) tables[bin] += tables[p * pitch + bin];
  }
  convert_loop(result.dtype(), dtype_of<Total>)(result.data_ptr(), tables.data(), bins);
}

int64_t checked_bin(int64_t index, int64_t bins) {
  TENSEL_CHECK(static_cast<uint64_t>(index) < static_cast<uint64_t>(bins),
               "the elements of self must not be negative, but one is ", index);
  return index;
}

/// Neighbouring pixels are often equal, so they are counted apart and need not wait for each other.
void count_bytes(int64_t* table, int64_t bins, const uint8_t* bytes, int64_t count) {
  constexpr int64_t kWays = 4;
  int64_t counts[kWays][256 + 8] = {};  // The padding keeps the ways in different cache sets.
  int64_t i = 0;
  for (; i + kWays <= count; i += kWays) {
#pragma GCC unroll 4
    for (int64_t way = 0; way < kWays; ++way) ++counts[way][bytes[i + way]];
  }
  for (; i < count; ++i) ++counts[0][bytes[i]];
  for (const auto& way : counts) {
    for (int64_t bin = 0; bin < std::min<int64_t>(bins, 256); ++bin) table[bin] += way[bin];
  }
}

template <class T>
void count_values(const TensorBase& result, const TensorBase& self, int64_t bins, T low, T high) {
  const Lines line = line_of(self);
  tally<int64_t>(result, self.numel(), [&](int64_t* table, int64_t first, int64_t last) {
    const Stage input(line, Layout::Rows, dtype_of<T>, kSegment);
    for (T found[kSegment]; first < last; first += kSegment) {
      const int64_t size = std::min(kSegment, last - first);
      TENSEL_FOR_TARGET(find_bins<T>)
      (input.read<T>(first, size).data, found, size, low, high, static_cast<T>(bins));
#pragma GCC unroll 4
      for (int64_t i = 0; i < size; ++i) ++table[static_cast<int64_t>(found[i])];
    }
  });
}

}  // namespace

void count_indices(const TensorBase& result, const TensorBase& self, const TensorBase& weights,
                   int64_t bins) {
  const Lines line = line_of(self);
  if (!weights.defined() && self.dtype() == kByte && line.step == 1 && self.numel() > kSegment) {
    return tally<int64_t>(result, self.numel(), [&](int64_t* table, int64_t first, int64_t last) {
      count_bytes(table, bins, self.data_ptr<uint8_t>() + first, last - first);
    });
  }
  if (!weights.defined()) {
    return tally<int64_t>(result, self.numel(), [&](int64_t* table, int64_t first, int64_t last) {
      const Stage input(line, Layout::Rows, kLong, kSegment);
      for (const int64_t limit = bins; first < last; first += kSegment) {
        const int64_t size = std::min(kSegment, last - first);
        const int64_t* indices = input.read<int64_t>(first, size).data;
#pragma GCC unroll 4
        for (int64_t i = 0; i < size; ++i) ++table[checked_bin(indices[i], limit)];
      }
    });
  }
  const Lines weight_line = line_of(weights);
  tally<double>(result, self.numel(), [&](double* table, int64_t first, int64_t last) {
    const Stage input(line, Layout::Rows, kLong, kSegment);
    const Stage weighing(weight_line, Layout::Rows, kDouble, kSegment);
    for (; first < last; first += kSegment) {
      const int64_t size = std::min(kSegment, last - first);
      const int64_t* indices = input.read<int64_t>(first, size).data;
      const double* amounts = weighing.read<double>(first, size).data;
#pragma GCC unroll 4
      for (int64_t i = 0; i < size; ++i) table[checked_bin(indices[i], bins)] += amounts[i];
    }
  });
}

void count_in_bins(const TensorBase& result, const TensorBase& self, int64_t bins, double low,
                   double high) {
  // Float rounds as PyTorch does, where it can count the bins and scale the range.
  const auto narrow_low = static_cast<float>(low);
  const auto narrow_high = static_cast<float>(high);
  if (self.dtype() != kDouble && bins <= (1 << 24) && narrow_low < narrow_high &&
      std::max(-low, high) * static_cast<double>(bins) < 1e38) {
    return count_values(result, self, bins, narrow_low, narrow_high);
  }
  count_values(result, self, bins, low, high);
}

}  // namespace tensel::cpu
#endif
