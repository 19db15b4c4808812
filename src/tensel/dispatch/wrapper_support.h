// Everything that generated wrappers call.
#pragma once

#include <tuple>

#include "tensel/dispatch/arguments.h"
#include "tensel/dispatch/formulas.h"
#include "tensel/dispatch/results.h"
#include "tensel/shape/broadcast.h"
#include "tensel/shape/infer_size.h"

/// Calls the version of a hand-written kernel for `device`.
#define TENSEL_ON_DEVICE(device, ...) ::tensel::cpu::__VA_ARGS__
