#include "tensel/ops/kernels/scans.h"

#include <algorithm>
#include <cmath>

#include "tensel/cpu/copy.h"
#include "tensel/cpu/lines.h"
#include "tensel/runtime/highway_targets.h"
#include "tensel/runtime/identities.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensel/cpu/scans.cpp"
#include <hwy/foreach_target.h>

#include "tensel/math/exponential.h"
#include "tensel/math/logarithm.h"

HWY_BEFORE_NAMESPACE();
namespace tensel::cpu::HWY_NAMESPACE {
namespace {

using namespace math::HWY_NAMESPACE;

/// The running sums of floats in double, a vector at a time. Returns how many it did.
int64_t sum_vectors(const float* in, float* out, int64_t length, double& total) {
  const hn::CappedTag<double, 4> d;
  const hn::Rebind<float, decltype(d)> narrow;
  constexpr auto kStep = static_cast<int64_t>(hn::MaxLanes(d));
  auto carry = hn::Set(d, total);
  int64_t i = 0;
  for (; i + kStep <= length; i += kStep) {
    auto v = hn::PromoteTo(d, hn::LoadU(narrow, in + i));
    v = hn::Add(v, hn::ShiftLeftLanes<1>(d, v));
    auto sum = hn::DupOdd(v);
    if constexpr (kStep == 4) {
      const auto swapped = hn::SwapAdjacentBlocks(sum);
      v = hn::Add(v, hn::IfThenZeroElse(hn::FirstN(d, 2), swapped));
      sum = hn::Add(sum, swapped);
    }
    hn::StoreU(hn::DemoteTo(narrow, hn::Add(carry, v)), narrow, out + i);
    carry = hn::Add(carry, sum);
  }
  total = hn::GetLane(carry);
  return i;
}

/// Whether to copy the input to the result, and to scan it there.
bool is_better_in_place(const LineWalk& walk, const TensorBase& result, const TensorBase& self) {
  return walk.is_fragmented() && result.is_contiguous() && !self.is_contiguous();
}

/// Running sums or products. Integers are unsigned, so that they wrap.
template <class T, bool kProduct>
struct Totals {
  using Wide = std::conditional_t<std::is_floating_point_v<T>, double, uint64_t>;
  static constexpr bool kVectorRows = std::is_same_v<T, float> && !kProduct;
  static constexpr int64_t kShortestRow = 8;
  static constexpr int64_t kFewestColumns = 2;
  static constexpr int64_t kShortLine = 64;
  static constexpr int64_t kCost = 2;

  static HWY_INLINE T advance(Wide& total, T value) {
    total = kProduct ? total * static_cast<Wide>(value) : total + static_cast<Wide>(value);
    return static_cast<T>(total);
  }

  static HWY_NOINLINE void row(const T* in, T* out, int64_t length, Wide& total) {
    int64_t i = 0;
    if constexpr (kVectorRows) i = sum_vectors(in, out, length, total);
    Wide running = total;
#pragma GCC unroll 4
    for (; i < length; ++i) out[i] = advance(running, in[i]);
    total = running;
  }

  /// A few lines at once hide the latency of each step. `kLayout` is that of the panels.
  template <Layout kLayout, int kLines>
  static HWY_NOINLINE void few_lines(Panel<const T> in, Panel<T> out, int64_t length,
                                     Wide* totals) {
    Wide running[kLines];
    std::copy_n(totals, kLines, running);
    for (int64_t i = 0; i < length; ++i) {
      // The processor does not follow several short streams into the rows after them.
      if constexpr (kLayout == Layout::Rows) {
        __builtin_prefetch(in[kLines] + i * kLines);
        __builtin_prefetch(out[kLines] + i * kLines, 1);
      }
#pragma GCC unroll 4
      for (int l = 0; l < kLines; ++l) {
        if constexpr (kLayout == Layout::Rows) {
          out[l][i] = advance(running[l], in[l][i]);
        } else {
          out[i][l] = advance(running[l], in[i][l]);
        }
      }
    }
    std::copy_n(running, kLines, totals);
  }

  static void columns(Panel<const T> in, Panel<T> out, int64_t count, int64_t length,
                      Wide* totals) {
    switch (count) {
      case 2: return few_lines<Layout::Columns, 2>(in, out, length, totals);
      case 3: return few_lines<Layout::Columns, 3>(in, out, length, totals);
      case 4: return few_lines<Layout::Columns, 4>(in, out, length, totals);
      default: break;
    }
    for (int64_t i = 0; i < length; ++i) {
      const T* from = in[i];
      T* to = out[i];
#pragma omp simd
      for (int64_t l = 0; l < count; ++l) to[l] = advance(totals[l], from[l]);
    }
  }

  static void rows(Panel<const T> in, Panel<T> out, int64_t count, int64_t length, Wide* totals) {
    int64_t l = 0;
    if constexpr (std::is_floating_point_v<T> && !kVectorRows) {
      for (; l + 3 <= count; l += 3) {
        few_lines<Layout::Rows, 3>({in[l], in.pitch}, {out[l], out.pitch}, length, totals + l);
      }
    }
    for (; l < count; ++l) row(in[l], out[l], length, totals[l]);
  }

  /// The processor overlaps short lines by itself, which is quicker than packing them.
  static HWY_NOINLINE void short_lines(const Lines in, const Lines out, int64_t length) {
    for (int64_t l = 0; l < in.count; ++l) {
      const char* from = in.data + l * in.pitch;
      char* to = out.data + l * out.pitch;
      Wide total = kProduct ? 1 : 0;
      for (int64_t i = 0; i < length; ++i, from += in.step, to += out.step) {
        *reinterpret_cast<T*>(to) = advance(total, *reinterpret_cast<const T*>(from));
      }
    }
  }

  static void scan(const TensorBase& result, const TensorBase& self, int64_t dim) {
    const LineWalk walk(dim, {&self, &result});
    if (is_better_in_place(walk, result, self)) {
      copy(result, self);
      return scan(result, result, dim);
    }
    const Layout layout = walk.best_layout(kShortestRow, kFewestColumns);
    const bool is_short = walk.length() < kShortLine && walk.length() * int64_t{sizeof(T)} > 16 &&
                          self.dtype() == dtype_of<T> && result.dtype() == dtype_of<T>;
    walk.run(layout, kCost, [&](const LineGroup& group) {
      if (is_short && (layout == Layout::Rows ? group[0].step : group[0].pitch) != sizeof(T)) {
        return short_lines(group[0], group[1], walk.length());
      }
      const int64_t count = group[0].count;
      Wide totals[kMaxGroupLines];
      std::fill_n(totals, count, kProduct ? 1 : 0);
      const int64_t longest = Stage::segment_for(count, walk.length());
      const Stage in(group[0], layout, dtype_of<T>, longest);
      const Stage out(group[1], layout, dtype_of<T>, longest);
      for (int64_t first = 0; first < walk.length(); first += longest) {
        const int64_t size = std::min(longest, walk.length() - first);
        (layout == Layout::Rows ? rows : columns)(in.read<T>(first, size),
                                                  out.target<T>(first, size), count, size, totals);
        out.write(first, size);
      }
    });
  }
};

template <bool kProduct>
void running_totals(const TensorBase& result, const TensorBase& self, int64_t dim) {
  const ScalarType dtype = result.dtype();
  // Elements are rounded to the result's dtype first, which staging them as float would skip.
  if (is_float16(dtype) && self.dtype() != dtype) {
    return running_totals<kProduct>(result, packed(self, dtype), dim);
  }
  switch (math_dtype(dtype)) {
    case kFloat: return Totals<float, kProduct>::scan(result, self, dim);
    case kDouble: return Totals<double, kProduct>::scan(result, self, dim);
    default: return Totals<int64_t, kProduct>::scan(result, self, dim);
  }
}

/// Running maxima or minima, with the last position of each.
template <class T, bool kLargest>
struct Records {
  static HWY_INLINE bool takes_over(T value, T record) {
    return static_cast<int>(kLargest ? value >= record : value <= record) |
           static_cast<int>(std::isnan(value));
  }

  static HWY_NOINLINE void row(const T* in, T* values, int64_t* indices, int64_t first,
                               int64_t length, T& best, int64_t& where) {
    T record = best;
    int64_t position = where;
    for (int64_t i = 0, run = 0; i < length;) {
      const int64_t start = i;
      // Records soon become rare, and a vector without one only repeats the last.
      for (; i + kLanes<T> <= length; i += kLanes<T>) {
        const Vec<T> v = load(in + i);
        if (!hn::AllTrue(Tag<T>(), kLargest ? hn::Lt(v, splat(record)) : hn::Gt(v, splat(record))))
          break;
        store(splat(record), values + i);
        for (int64_t j = 0; j < kLanes<T>; j += kLanes<int64_t>)
          store(splat(position), indices + i + j);
      }
      // Where records stay common, whole vectors are tested less often.
      run = i == start ? std::min<int64_t>(run + kLanes<T>, 64) : kLanes<T>;
      for (const int64_t end = std::min(i + run, length); i < end; ++i) {
        if (takes_over(in[i], record)) {
          record = in[i];
          position = first + i;
        }
        values[i] = record;
        indices[i] = position;
      }
    }
    best = record;
    where = position;
  }

  static HWY_NOINLINE void across(const T* in, T* values, int64_t* indices, int64_t position,
                                  int64_t count, T* best, int64_t* where) {
#pragma omp simd
    for (int64_t l = 0; l < count; ++l) {
      const T value = in[l];
      const T record = best[l];
      const int64_t previous = where[l];
      const bool is_new = takes_over(value, record);
      values[l] = best[l] = is_new ? value : record;
      indices[l] = where[l] = is_new ? position : previous;
    }
  }

  static void scan(const LineGroup& group, Layout layout, int64_t length) {
    const int64_t count = group[0].count;
    const int64_t longest = Stage::segment_for(count, length);
    const Stage input(group[0], layout, dtype_of<T>, longest);
    const Stage values(group[1], layout, dtype_of<T>, longest);
    const Stage indices(group[2], layout, kLong, longest);
    T best[kMaxGroupLines];
    int64_t where[kMaxGroupLines];
    std::fill_n(best, count, kLargest ? kLowest<T> : kHighest<T>);
    std::fill_n(where, count, 0);
    for (int64_t first = 0; first < length; first += longest) {
      const int64_t size = std::min(longest, length - first);
      const Panel<const T> in = input.read<T>(first, size);
      const Panel<T> out = values.target<T>(first, size);
      const Panel<int64_t> at = indices.target<int64_t>(first, size);
      if (layout == Layout::Rows) {
        for (int64_t l = 0; l < count; ++l)
          row(in[l], out[l], at[l], first, size, best[l], where[l]);
      } else {
        for (int64_t i = 0; i < size; ++i)
          across(in[i], out[i], at[i], first + i, count, best, where);
      }
      values.write(first, size);
      indices.write(first, size);
    }
  }
};

template <bool kLargest>
void running_extremes(const TensorBase& values, const TensorBase& indices, const TensorBase& self,
                      int64_t dim) {
  const ScalarType dtype = math_dtype(self.dtype());
  auto* scan = dtype == kFloat    ? Records<float, kLargest>::scan
               : dtype == kDouble ? Records<double, kLargest>::scan
                                  : Records<int64_t, kLargest>::scan;
  const LineWalk walk(dim, {&self, &values, &indices});
  if (is_better_in_place(walk, values, self)) {
    copy(values, self);
    return running_extremes<kLargest>(values, indices, values, dim);
  }
  const Layout layout = walk.best_layout(16);
  walk.run(layout, 4, [&](const LineGroup& group) { scan(group, layout, walk.length()); });
}

/// A sum of exponentials, kept as exp(peak) * (1 + rest) so that nothing overflows.
struct ExponentialSum {
  double peak;
  double rest;
};

/// Continues `count` packed rows. The two chains are scalar; exp and log1p, between them, are not.
void log_sum_rows(Panel<const double> in, double* out, int64_t count, int64_t length,
                  ExponentialSum* sums, double* work) {
  const int64_t total = count * length;
  double* peaks = work;
  double* terms = work + total + kLanes<double>;
  for (int64_t l = 0, at = 0; l < count; ++l) {
    double peak = sums[l].peak;
    for (int64_t i = 0; i < length; ++i, ++at) {
      const double value = in[l][i];
      terms[at] = value == peak ? 0 : value - peak;
      peaks[at] = peak = std::max(peak, value);
    }
    sums[l].peak = peak;
  }
  std::fill_n(terms + total, kLanes<double>, 0);
  for (int64_t i = 0; i < total; i += kLanes<double>) {
    const Vec<double> rise = load(terms + i);
    store(hn::CopySignToAbs(exp(hn::Neg(hn::Abs(rise))), rise), terms + i);
  }
  for (int64_t l = 0, at = 0; l < count; ++l) {
    double rest = sums[l].rest;
    for (int64_t i = 0; i < length; ++i, ++at) {
      const double term = terms[at];
      terms[at] = rest = std::signbit(term) ? rest - term : (rest + 1) * term;
    }
    sums[l].rest = rest;
  }
  for (int64_t i = 0; i < total; i += kLanes<double>) {
    const int64_t size = std::min(kLanes<double>, total - i);
    store_partial(hn::Add(load_partial(peaks + i, size, 0.0), log1p(load(terms + i))), out + i,
                  size);
  }
}

void running_log_sums(const TensorBase& result, const TensorBase& self, int64_t dim) {
  const LineWalk walk(dim, {&self, &result});
  walk.run(Layout::Rows, 16, [&](const LineGroup& group) {
    const int64_t count = group[0].count;
    const int64_t longest = Stage::segment_for(count, walk.length());
    const Stage input(group[0], Layout::Rows, kDouble, longest);
    const Stage output(group[1], Layout::Rows, kDouble, longest);
    const Scratch<double> work(2 * (count * longest + kLanes<double>));
    ExponentialSum sums[kMaxGroupLines];
    std::fill_n(sums, count, ExponentialSum{kLowest<double>, 0});
    for (int64_t first = 0; first < walk.length(); first += longest) {
      const int64_t size = std::min(longest, walk.length() - first);
      const Panel<const double> in = input.read<double>(first, size);
      const Panel<double> out = output.target<double>(first, size);
      const int64_t together = out.pitch == size ? count : 1;
      for (int64_t l = 0; l < count; l += together) {
        log_sum_rows({in[l], in.pitch}, out[l], together, size, sums + l, work.data());
      }
      output.write(first, size);
    }
  });
}

}  // namespace
}  // namespace tensel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tensel::cpu {

void cumsum(const TensorBase& result, const TensorBase& self, int64_t dim,
            std::optional<ScalarType> /*dtype*/) {
  TENSEL_FOR_TARGET(running_totals<false>)(result, self, dim);
}

void cumprod(const TensorBase& result, const TensorBase& self, int64_t dim,
             std::optional<ScalarType> /*dtype*/) {
  TENSEL_FOR_TARGET(running_totals<true>)(result, self, dim);
}

void cummax(const TensorBase& values_out, const TensorBase& indices_out, const TensorBase& self,
            int64_t dim) {
  TENSEL_FOR_TARGET(running_extremes<true>)(values_out, indices_out, self, dim);
}

void cummin(const TensorBase& values_out, const TensorBase& indices_out, const TensorBase& self,
            int64_t dim) {
  TENSEL_FOR_TARGET(running_extremes<false>)(values_out, indices_out, self, dim);
}

void logcumsumexp(const TensorBase& result, const TensorBase& self, int64_t dim) {
  TENSEL_FOR_TARGET(running_log_sums)(result, self, dim);
}

}  // namespace tensel::cpu
#endif
