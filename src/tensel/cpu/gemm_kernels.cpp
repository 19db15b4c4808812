#include "tensel/cpu/gemm_kernels.h"

#include "tensel/runtime/highway_targets.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensel/cpu/gemm_kernels.cpp"
#include <hwy/foreach_target.h>

#include "tensel/cpu/gemm_dot.h"
#include "tensel/cpu/gemm_outer.h"
#include "tensel/cpu/gemm_row_sum.h"
#include "tensel/cpu/gemm_small.h"

namespace tensel::cpu::HWY_NAMESPACE {
namespace {

template <class T, class B>
constexpr FewRowKernels kFewRowKernels = {multiply_dots<T, B>, sum_rows<T, B>,
                                          multiply_single_dot<T, B>};

template <class Input, class T = MathType<Input>>
constexpr GemmKernels kKernels = {
    .lanes = kLanes<T>,
    .panel_columns = kPanelColumns<T>,
    .small_columns = kSmallColumns<T>,
    .small = multiply_small<T>,
    .outer = multiply_outer<T>,
    .plain = kFewRowKernels<T, T>,
    .widening = is_float16_v<Input> ? kFewRowKernels<T, Input> : FewRowKernels{},
    .pack_panels = pack_panels<T>};

}  // namespace
}  // namespace tensel::cpu::HWY_NAMESPACE

#if HWY_ONCE
namespace tensel::cpu {

const GemmKernels& gemm_kernels(ScalarType dtype) {
  if (dtype == kFloat) return TENSEL_FOR_TARGET(kKernels<float>);
  if (dtype == kDouble) return TENSEL_FOR_TARGET(kKernels<double>);
  if (dtype == kHalf) return TENSEL_FOR_TARGET(kKernels<Half>);
  if (dtype == kBFloat16) return TENSEL_FOR_TARGET(kKernels<BFloat16>);
  if (dtype == kLong) return TENSEL_FOR_TARGET(kKernels<uint64_t>);
  return TENSEL_FOR_TARGET(kKernels<uint32_t>);
}

}  // namespace tensel::cpu
#endif
