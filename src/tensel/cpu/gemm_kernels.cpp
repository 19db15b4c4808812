#include "tensel/cpu/gemm_kernels.h"

#include "tensel/runtime/highway_targets.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensel/cpu/gemm_kernels.cpp"
#include <hwy/foreach_target.h>

#include "tensel/cpu/gemm_dot.h"
#include "tensel/cpu/gemm_outer.h"
#include "tensel/cpu/gemm_small.h"

HWY_BEFORE_NAMESPACE();
namespace tensel::cpu::HWY_NAMESPACE {
namespace {

template <class T>
constexpr GemmKernels kKernels = {.lanes = kLanes<T>,
                                  .panel_columns = kPanelColumns<T>,
                                  .small_columns = kSmallColumns<T>,
                                  .small = multiply_small<T>,
                                  .outer = multiply_outer<T>,
                                  .dot = multiply_dots<T>,
                                  .single_dot = multiply_single_dot<T>,
                                  .pack_panels = pack_panels<T>};

}  // namespace
}  // namespace tensel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tensel::cpu {

const GemmKernels& gemm_kernels(ScalarType accumulator) {
  switch (accumulator) {
    case kFloat: return TENSEL_FOR_TARGET(kKernels<float>);
    case kDouble: return TENSEL_FOR_TARGET(kKernels<double>);
    case kInt: return TENSEL_FOR_TARGET(kKernels<uint32_t>);
    default: return TENSEL_FOR_TARGET(kKernels<uint64_t>);
  }
}

}  // namespace tensel::cpu
#endif
