#pragma once

#include "tensel/shape/window.h"

namespace tensel {

/// Checks im2col's arguments and counts its windows.
Window unfolding_window(const TensorBase& self, IntList kernel_size, IntList dilation,
                        IntList padding, IntList stride);

}  // namespace tensel
