// The Highway targets that kernels are compiled for, and the choice among them at run time.
// A file with vector code has this shape:
//
//   #include "tensel/runtime/highway_targets.h"   // before any Highway header
//   #undef HWY_TARGET_INCLUDE
//   #define HWY_TARGET_INCLUDE "tensel/cpu/this_file.cpp"
//   #include <hwy/foreach_target.h>
//
//   #include "tensel/math/vector.h"
//
//   HWY_BEFORE_NAMESPACE();
//   namespace tensel::cpu::HWY_NAMESPACE { void kernel(...) { ... } }
//   HWY_AFTER_NAMESPACE();
//
//   #if HWY_ONCE
//   namespace tensel::cpu { void front(...) { TENSEL_FOR_TARGET(kernel)(...); } }
//   #endif
#pragma once

// Highway's baseline on x86-64 is SSE4 (the build passes -msse4.2), so that every target has real
// vectors of at least 128 bits, and of a width known at compile time.
#define HWY_DISABLE_PCLMUL_AES
#ifdef TENSEL_NATIVE
#define HWY_COMPILE_ONLY_STATIC
#endif
#if defined(__x86_64__)
#define HWY_DISABLED_TARGETS (~(HWY_SSE4 | HWY_AVX2 | HWY_AVX3))
#elif defined(__aarch64__)
#define HWY_COMPILE_ONLY_STATIC
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#endif

#include <hwy/targets.h>

#include "tensel/runtime/cpu_target.h"

namespace tensel::detail {

template <class T>
const T& for_target(const T& baseline, const T& avx2, const T& avx512) {
  const CpuTarget target = cpu_target();
  if (target == CpuTarget::Avx512) return avx512;
  return target == CpuTarget::Avx2 ? avx2 : baseline;
}

}  // namespace tensel::detail

#if HWY_TARGETS & HWY_AVX2
#define TENSEL_AVX2(...) N_AVX2::__VA_ARGS__
#else
#define TENSEL_AVX2(...) TENSEL_BASELINE(__VA_ARGS__)
#endif
#if HWY_TARGETS & HWY_AVX3
#define TENSEL_AVX512(...) N_AVX3::__VA_ARGS__
#else
#define TENSEL_AVX512(...) TENSEL_BASELINE(__VA_ARGS__)
#endif
// The last pass over a file is the baseline's, and only that pass dispatches.
#define TENSEL_BASELINE(...) HWY_NAMESPACE::__VA_ARGS__

/// The current target's instance of a function or a constant. For use under `#if HWY_ONCE`.
#define TENSEL_FOR_TARGET(...)                                                         \
  ::tensel::detail::for_target(TENSEL_BASELINE(__VA_ARGS__), TENSEL_AVX2(__VA_ARGS__), \
                               TENSEL_AVX512(__VA_ARGS__))
