// Which inputs each output of a resampled axis reads, and with what weights.
#pragma once

#include "tensel/cpu/buffer.h"
#include "tensel/cpu/resampler.h"

namespace tensel::cpu {

/// Output o has taps [starts[o], starts[o + 1]), at least one, of consecutive inputs. Neither its
/// first nor its last input comes before that of the output before it.
class FilterTable {
 public:
  /// For images of `dtype`. Weights are double for double, and otherwise float. For uint8 they are
  /// rounded to PyTorch's fixed point.
  FilterTable(Filter filter, ScalarType dtype, int64_t inputs, int64_t outputs,
              std::optional<double> scale);

  int64_t first_input(int64_t o) const { return indices[starts[o]]; }
  int64_t last_input(int64_t o) const { return indices[starts[o + 1] - 1]; }

  int64_t* starts;
  int64_t* indices;
  void* weights;
  int64_t most_taps = 1;

 private:
  Buffer memory_;
};

}  // namespace tensel::cpu
