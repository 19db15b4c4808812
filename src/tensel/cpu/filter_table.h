// Which inputs each output of a resampled axis reads, and with what weights.
#pragma once

#include "tensel/cpu/buffer.h"
#include "tensel/cpu/resampler.h"

namespace tensel::cpu {

/// Output o has taps [starts[o], starts[o + 1]), at least one, of consecutive inputs. Neither its
/// first nor its last input comes before that of the output before it.
class FilterTable {
 public:
  /// For images of `dtype`.
  FilterTable(Filter filter, ScalarType dtype, int64_t inputs, int64_t outputs,
              std::optional<double> scale);

  int64_t first_input(int64_t o) const { return indices[starts[o]]; }
  int64_t last_input(int64_t o) const { return indices[starts[o + 1] - 1]; }

  int64_t* starts;
  int64_t* indices;
  ScalarType weight_dtype;  ///< The math dtype, or for uint8 a fixed-point int16 as in PyTorch.
  void* weights;
  int fraction_bits = 0;
  int64_t most_taps = 1;

 private:
  Buffer memory_;
};

}  // namespace tensel::cpu
