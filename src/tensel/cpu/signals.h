#pragma once

#include "tensel/cpu/images.h"
#include "tensel/cpu/resampler.h"

namespace tensel::cpu {

/// Resamples a few lines, such as sound, for which a FilterTable would cost more than it saves.
/// Returns false for any other images.
bool resample_signals(const Images& output, const Images& input, Filter filter,
                      std::optional<double> scale);

}  // namespace tensel::cpu
