// Everything that generated wrappers call.
#pragma once

#include <tuple>

#include "tensel/core/draw_guard.h"
#include "tensel/core/enum_checks.h"
#include "tensel/core/failure.h"
#include "tensel/cuda/runtime.h"
#include "tensel/dispatch/arguments.h"
#include "tensel/dispatch/formulas.h"
#include "tensel/dispatch/results.h"
#include "tensel/shape/broadcast.h"
#include "tensel/shape/infer_size.h"

/// Calls the version of a hand-written kernel for `device`.
#ifdef TENSEL_WITH_CUDA
#define TENSEL_ON_DEVICE(device, ...)             \
  ((device).is_cpu() ? ::tensel::cpu::__VA_ARGS__ \
                     : (::tensel::cuda::DeviceGuard(device), ::tensel::cuda::__VA_ARGS__))
#else
#define TENSEL_ON_DEVICE(device, ...) ::tensel::cpu::__VA_ARGS__
#endif
