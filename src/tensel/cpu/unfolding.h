// The matrix whose columns are an image's windows, made a block at a time.
#pragma once

#include "tensel/cpu/images.h"
#include "tensel/shape/window.h"

namespace tensel::cpu {

/// Whether each row of each window is a run of the input, and those runs are far apart, as with
/// patches. They unfold fast.
bool has_separate_runs(const Images& input, const Window& window);

/// A row for each channel of a group and tap of the window, and a column for each output pixel.
struct Unfolding {
  /// Writes a block, whose `batch` counts through the groups of every sample.
  void write(const PanelRequest& block) const;

  Images input;
  Window window;
  int64_t groups;
  bool channels_innermost;  ///< Whether the rows go through the channels before the taps.
};

}  // namespace tensel::cpu
