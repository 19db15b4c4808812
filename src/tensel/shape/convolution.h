#pragma once

#include "tensel/shape/window.h"

namespace tensel {

/// Checks im2col's arguments and counts its windows.
Window unfolding_window(const TensorBase& self, IntList kernel_size, IntList dilation,
                        IntList padding, IntList stride);

/// A convolution's result, which has its channels innermost if the input or the weight does.
Spec convolution_spec(const TensorBase& input, const TensorBase& weight, const Window& window,
                      int64_t channels);

}  // namespace tensel
