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
    columns >= loop.lanes ? loop.run(streams, columns, rows) : run_padded(streams, columns, rows);
  }

  ScalarType dtype_of(int operand) const { return formula.loop_dtype(operand, dtype); }
  /// A stream that repeats one element never holds a 16-bit float.
  ScalarType repeated_dtype_of(int operand) const { return math_dtype(dtype_of(operand)); }

  const Formula& formula;
  Loop loop;
  ScalarType dtype;
  int operand_count;

 private:
  void run_padded(const Stream* streams, int64_t columns, int64_t rows) const;
};

/// Whether a loop is best run on the plan's rows where they lie, with no Evaluator.
bool suits_bare_loop(const BoundLoop& loop, const IterationPlan& plan);

/// Evaluates a formula tile by tile on one thread. An operand that the loop cannot use where it
/// lies passes through a block buffer, which bounds the size of a tile.
class Evaluator {
 public:
  /// With `streaming`, packed results go to memory around the cache. A buffer has `blocks` blocks.
  explicit Evaluator(const BoundLoop& loop, bool streaming = false, int64_t blocks = 1);
  Evaluator(const Evaluator&) = delete;
  Evaluator& operator=(const Evaluator&) = delete;
  ~Evaluator();

  /// Tiles of one size must have the same strides and dtypes at each call.
  void operator()(const TypedTile* operands, int64_t columns, int64_t rows);

 private:
  /// An operand's way between its memory and the loop, for tiles of the present size.
  struct Route {
    bool is_buffered;
    bool follows_previous;  ///< Whether it could share the buffer of the input before.
    ScalarType dtype;
    int64_t columns, rows;
    const char* held;  ///< The input that the buffer holds, so that a broadcast is packed once.
  };

  char* buffer(int operand) const { return buffers_.data() + operand * pitch_; }
  void choose_routes(const TypedTile* operands, int64_t columns, int64_t rows);
  char* load(int operand, const TypedTile& source);

  const BoundLoop& loop_;
  bool streaming_;
  int64_t pitch_;
  Scratch<char> buffers_;
  int64_t columns_ = 0;
  int64_t rows_ = 0;
  bool is_one_run_ = false;  ///< Whether the rows follow one another in every stream.
  Route routes_[kMaxOperands];
  Stream streams_[kMaxOperands];
};

}  // namespace tensel::cpu
