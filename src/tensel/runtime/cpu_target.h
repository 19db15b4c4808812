// Which of the compiled instruction sets the CPU kernels use.
#pragma once

#include <cstdint>
#include <vector>

namespace tensel {

/// Baseline is SSE4.2 on x86-64 and NEON on Arm, or this machine's best in a native build.
enum class CpuTarget : uint8_t { Baseline, Avx2, Avx512 };

/// "baseline", "avx2" or "avx512".
const char* name_of(CpuTarget target);
/// The compiled targets that this processor runs, slowest first.
std::vector<CpuTarget> supported_cpu_targets();
/// Switches every later call to a supported target. No operator may be running.
void set_cpu_target(CpuTarget target);

namespace detail {
extern int8_t chosen_cpu_target;  // Negative until chosen.
CpuTarget choose_cpu_target();
}  // namespace detail

/// By default the best supported target, or the one that TENSEL_CPU_TARGET names.
inline CpuTarget cpu_target() {
  const int8_t chosen = __atomic_load_n(&detail::chosen_cpu_target, __ATOMIC_RELAXED);
  return chosen >= 0 ? static_cast<CpuTarget>(chosen) : detail::choose_cpu_target();
}

}  // namespace tensel
