#include "tensel/runtime/cpu_target.h"

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "tensel/core/error.h"
#include "tensel/runtime/highway_targets.h"

namespace tensel {

int8_t detail::chosen_cpu_target = -1;

const char* name_of(CpuTarget target) {
  constexpr const char* kNames[] = {"baseline", "avx2", "avx512"};
  return kNames[static_cast<int>(target)];
}

std::vector<CpuTarget> supported_cpu_targets() {
  std::vector<CpuTarget> targets = {CpuTarget::Baseline};
#ifdef __x86_64__
  // The compiler is asked rather than libhwy, which takes 3 ms to load.
  constexpr int64_t kCompiled = HWY_TARGETS & ~HWY_STATIC_TARGET;
  __builtin_cpu_init();
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                    __builtin_cpu_supports("bmi2");
  const bool avx512 = avx2 && __builtin_cpu_supports("avx512vl") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
  if ((kCompiled & HWY_AVX2) != 0 && avx2) targets.push_back(CpuTarget::Avx2);
  if ((kCompiled & HWY_AVX3) != 0 && avx512) targets.push_back(CpuTarget::Avx512);
#endif
  return targets;
}

void set_cpu_target(CpuTarget target) {
  const std::vector<CpuTarget> targets = supported_cpu_targets();
  TENSEL_CHECK(std::find(targets.begin(), targets.end(), target) != targets.end(), "the ",
               name_of(target), " target is not available on this processor or in this build");
  __atomic_store_n(&detail::chosen_cpu_target, static_cast<int8_t>(target), __ATOMIC_RELAXED);
}

CpuTarget detail::choose_cpu_target() {
  const char* wanted = std::getenv("TENSEL_CPU_TARGET");
  CpuTarget choice = CpuTarget::Baseline;
  for (const CpuTarget target : supported_cpu_targets()) {
    choice = target;
    if (wanted != nullptr && std::string_view(wanted) == name_of(target)) break;
  }
  set_cpu_target(choice);
  return choice;
}

}  // namespace tensel
