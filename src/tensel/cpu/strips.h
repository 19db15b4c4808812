// Brings long rows with gaps between their elements to a formula's inner loop.
#pragma once

#include "tensel/cpu/convert.h"
#include "tensel/cpu/evaluator.h"

namespace tensel::cpu {

/// Evaluates rows in strips so short that all operands are on their way from memory at once.
/// Gathering a whole block of each in turn is a third slower.
class StripEvaluator {
 public:
  static bool suits(const IterationPlan& plan);

  StripEvaluator(const BoundLoop& loop, const IterationPlan& plan);

  void operator()(const TypedTile* operands, int64_t columns, int64_t rows);

 private:
  static constexpr int64_t kStripBytes = 768;

  /// An operand's way between its memory and the loop. A step that it does not need is null.
  struct Route {
    int64_t stride;
    int64_t width;
    LineCopy copy;
    ConvertLoop convert;
  };

  void run_strip(char* const* data, int64_t count);
  char* buffer(int operand) const { return buffers_.data() + (operand + 1) * kStripBytes; }

  const BoundLoop& loop_;
  int64_t strip_;
  Scratch<char> buffers_;  ///< The first holds elements that are packed, but in their own dtype.
  Route routes_[kMaxOperands];
};

}  // namespace tensel::cpu
