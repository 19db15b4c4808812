// Brings tiles of any layout and dtype to a formula's inner loop.
#pragma once

#include "tensel/core/allocator.h"
#include "tensel/cpu/tiling.h"
#include "tensel/runtime/formula.h"

namespace tensel::cpu {

/// A formula's loop for one dtype, with the operands it is about to get.
struct BoundLoop {
  BoundLoop(const Formula& formula, ScalarType dtype, int operand_count)
      : formula(formula), loop(formula.cpu(dtype)), dtype(dtype), operand_count(operand_count) {}

  /// Runs over any number of elements. The last, partial vector goes through the same code as the
  /// others, so that a result does not depend on its position. May change `streams`.
  void run(Stream* streams, int64_t count) const {
    const int64_t whole = count & -loop.lanes;
    if (whole != 0) loop.run(streams, whole);
    if (whole != count) run_tail(streams, whole, count);
  }

  ScalarType dtype_of(int operand) const { return formula.loop_dtype(operand, dtype); }
  /// A stream that repeats one element never holds a 16-bit float.
  ScalarType repeated_dtype_of(int operand) const { return math_dtype(dtype_of(operand)); }

  const Formula& formula;
  Loop loop;
  ScalarType dtype;
  int operand_count;

 private:
  void run_tail(Stream* streams, int64_t whole, int64_t count) const;
};

/// Evaluates a formula tile by tile on one thread. An operand that the loop cannot use where it
/// lies passes through a block buffer.
class Evaluator {
 public:
  /// With `streaming`, packed results go to memory around the cache.
  explicit Evaluator(const BoundLoop& loop, bool streaming = false);
  Evaluator(const Evaluator&) = delete;
  Evaluator& operator=(const Evaluator&) = delete;
  ~Evaluator();

  /// Whether a tile with long rows would pass through a buffer, which limits its size.
  static bool needs_buffer(const BoundLoop& loop, const IterationPlan& plan);

  void operator()(const TypedTile* operands, int64_t columns, int64_t rows);

 private:
  /// What a buffer holds, so that a broadcast input is not packed again for each tile.
  struct Contents {
    const char* source;
    int64_t columns, rows;
    ScalarType dtype;
  };

  char* buffer(int operand) const { return buffers_.data() + operand * (kBlockBytes + kAlignment); }
  Tile load(int operand, const TypedTile& source, ScalarType dtype, int64_t columns, int64_t rows);

  const BoundLoop& loop_;
  bool streaming_;
  Scratch<char> buffers_;
  Contents contents_[kMaxOperands];
};

}  // namespace tensel::cpu
