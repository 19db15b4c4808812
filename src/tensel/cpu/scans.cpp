#include "tensel/ops/kernels/scans.h"

#include <algorithm>

#include "tensel/cpu/copy.h"
#include "tensel/cpu/lines.h"
#include "tensel/runtime/highway_targets.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensel/cpu/scans.cpp"
#include <hwy/foreach_target.h>

#include "tensel/math/lanes.h"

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

/// Running sums or products. Integers are unsigned, so that they wrap.
template <class T, bool kProduct>
struct Totals {
  using Wide = std::conditional_t<std::is_floating_point_v<T>, double, uint64_t>;
  static constexpr bool kVectorRows = std::is_same_v<T, float> && !kProduct;
  static constexpr int64_t kShortestRow = 8;
  static constexpr int64_t kCost = 2;

  static HWY_INLINE T advance(Wide& total, T value) {
    total = kProduct ? total * static_cast<Wide>(value) : total + static_cast<Wide>(value);
    return static_cast<T>(total);
  }

  /// Several rows at once hide the latency of each step.
  template <int64_t kRows>
  static void rows(Panel<const T> in, Panel<T> out, int64_t length, Wide* totals) {
    Wide running[kRows];
    std::copy_n(totals, kRows, running);
    int64_t i = 0;
    if constexpr (kVectorRows) i = sum_vectors(in[0], out[0], length, running[0]);
    for (; i < length; ++i) {
#pragma GCC unroll 4
      for (int64_t l = 0; l < kRows; ++l) out[l][i] = advance(running[l], in[l][i]);
    }
    std::copy_n(running, kRows, totals);
  }

  static void segment(Layout layout, Panel<const T> in, Panel<T> out, int64_t count, int64_t length,
                      Wide* totals) {
    if (layout == Layout::Columns) {
      for (int64_t i = 0; i < length; ++i) {
        const T* from = in[i];
        T* to = out[i];
#pragma omp simd
        for (int64_t l = 0; l < count; ++l) to[l] = advance(totals[l], from[l]);
      }
      return;
    }
    int64_t l = 0;
    if constexpr (std::is_floating_point_v<T> && !kVectorRows) {
      for (; l + 2 <= count; l += 2)
        rows<2>({in[l], in.pitch}, {out[l], out.pitch}, length, totals + l);
    }
    for (; l < count; ++l) rows<1>({in[l], 0}, {out[l], 0}, length, totals + l);
  }

  static void scan(const TensorBase& result, const TensorBase& self, int64_t dim) {
    const LineWalk walk(dim, {&self, &result});
    const Layout layout = walk.best_layout(kShortestRow);
    walk.run(layout, kCost, [&](const LineGroup& group) {
      const int64_t count = group[0].count;
      Wide totals[kMaxGroupLines];
      std::fill_n(totals, count, kProduct ? 1 : 0);
      const int64_t longest = Stage::segment_for(count, walk.length());
      const Stage in(group[0], layout, dtype_of<T>, longest);
      const Stage out(group[1], layout, dtype_of<T>, longest);
      for (int64_t first = 0; first < walk.length(); first += longest) {
        const int64_t size = std::min(longest, walk.length() - first);
        segment(layout, in.read<T>(first, size), out.target<T>(first, size), count, size, totals);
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

}  // namespace tensel::cpu
#endif
