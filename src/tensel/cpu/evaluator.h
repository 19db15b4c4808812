// Brings tiles of any layout and dtype to a formula's inner loop.
#pragma once

#include "tensel/core/allocator.h"
#include "tensel/cpu/tiling.h"
#include "tensel/runtime/formula.h"
#include "tensel/runtime/plan_layout.h"

namespace tensel::cpu {

inline constexpr int64_t kWidestVector = 64;
/// Repeated, it is an ordinary value in every dtype, so spare lanes that hold it take no slow path.
inline constexpr int kOrdinaryByte = 0x3f;

/// A formula's loop for one dtype, with the operands it is about to get.
struct BoundLoop {
  BoundLoop(const Formula& formula, ScalarType dtype, int operand_count)
      : formula(formula), loop(formula.cpu(dtype)), dtype(dtype), operand_count(operand_count) {}

  /// The loop for `dtype`, or one that reads the plan's 16-bit floats as they are.
  static BoundLoop for_plan(const Formula& formula, const IterationPlan& plan, ScalarType dtype) {
    const ScalarType stored = storage_dtype(plan, formula.masks, dtype);
    const bool is_read = stored != dtype && formula.cpu(stored).run != nullptr;
    return {formula, is_read ? stored : dtype, plan.operand_count};
  }

  /// Runs over any number of elements. The last, partial vector goes through the same code as the
  /// others, so that a result does not depend on its position.
  void run(const Stream* streams, int64_t columns, int64_t rows = 1) const {
    const bool fits =
        (columns & (loop.lanes - 1)) == 0 || (columns > loop.lanes && may_repeat(streams));
    fits ? loop.run(streams, columns, rows) : run_ragged(streams, columns, rows);
  }

  ScalarType dtype_of(int operand) const { return formula.loop_dtype(operand, dtype); }
  /// A stream that repeats one element never holds a 16-bit float.
  ScalarType repeated_dtype_of(int operand) const { return math_dtype(dtype_of(operand)); }

  const Formula& formula;
  Loop loop;
  ScalarType dtype;
  int operand_count;

 private:
  bool may_repeat(const Stream* streams) const {
    bool may = formula.result_count == 1 && !streams[0].bypasses_cache;
    for (int k = 1; k < operand_count; ++k) may &= streams[k].data != streams[0].data;
    return may;
  }
  void run_ragged(const Stream* streams, int64_t columns, int64_t rows) const;
};

/// Evaluates a formula tile by tile on one thread. An operand that the loop cannot use where it
/// lies passes through a block buffer.
class Evaluator {
 public:
  /// With `streaming`, packed results go to memory around the cache. A buffer has `blocks` blocks.
  explicit Evaluator(const BoundLoop& loop, bool streaming = false, int64_t blocks = 1);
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

  char* buffer(int operand) const { return buffers_.data() + operand * pitch_; }
  Tile load(int operand, const TypedTile& source, ScalarType dtype, int64_t columns, int64_t rows);

  const BoundLoop& loop_;
  bool streaming_;
  int64_t pitch_;
  Scratch<char> buffers_;
  Contents contents_[kMaxOperands];
};

}  // namespace tensel::cpu
