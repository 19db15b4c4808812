// Every primitive that a formula may call, on the current target's vectors. docs/accuracy.md gives
// their error bounds. This file has no guard: each header below is read once per target.
#include "tensel/math/arithmetic.h"
#include "tensel/math/division.h"
#include "tensel/math/error_function.h"
#include "tensel/math/exponential.h"
#include "tensel/math/gamma.h"
#include "tensel/math/lanes.h"
#include "tensel/math/logarithm.h"
#include "tensel/math/power.h"
#include "tensel/math/representation.h"
#include "tensel/math/trigonometry.h"
