// The parts of the Tensor class that have files of their own.
#pragma once

#include <vector>

#include "python/interpreter.h"

namespace tensel::python {

/// Arithmetic, comparisons and conversions to Python's numbers.
std::vector<PyType_Slot> number_slots();

/// `[]` and `len`.
std::vector<PyType_Slot> subscript_slots();

}  // namespace tensel::python
