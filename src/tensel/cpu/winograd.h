// 3 x 3 convolution by Winograd's F(2 x 2, 3 x 3), with 16 multiplications where the definition
// has 36.
//
// Larger tiles would save more, but this one is as good as the definition: it only adds and halves,
// so small integers stay exact, and each output is made from the inputs in its own window alone.
#pragma once

#include "tensel/cpu/images.h"
#include "tensel/shape/window.h"

namespace tensel::cpu {

/// Whether convolve_winograd() applies, and repays its transforms.
bool suits_winograd(const Images& output, const Images& input, const Window& window);

/// Returns false if a result is not finite: the transforms turn infinities into NaNs, so the caller
/// must then convolve by the definition.
[[nodiscard]] bool convolve_winograd(const Images& output, const Images& input,
                                     const TensorBase& weight, const TensorBase& bias,
                                     const Window& window);

}  // namespace tensel::cpu
