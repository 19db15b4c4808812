// tensel: PyTorch's tensors as a small static library. This is the one header to include.
#pragma once

#include "tensel/composite/aten.h"
#include "tensel/composite/from_data.h"
#include "tensel/composite/losses.h"
#include "tensel/composite/operators.h"
#include "tensel/composite/tensor_index.h"
#include "tensel/core/aten_macros.h"
#include "tensel/core/linalg_error.h"
#include "tensel/core/visit_dtype.h"
#include "tensel/cuda/runtime.h"
#include "tensel/io/dlpack.h"
#include "tensel/io/files.h"
#include "tensel/io/print.h"
#include "tensel/ops/functions.h"
#include "tensel/runtime/cpu_target.h"
#include "tensel/runtime/parallel.h"
#include "tensel/shape/promotion.h"
