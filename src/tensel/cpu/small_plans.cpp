// Plans of a few elements, for which arranging and tiling would cost more than the work. An
// operand that is not packed is copied to the stack one element at a time.
#include <algorithm>
#include <bit>
#include <cstring>

#include "tensel/cpu/convert.h"
#include "tensel/cpu/drivers.h"
#include "tensel/cpu/evaluator.h"

namespace tensel::cpu {
namespace {

constexpr int64_t kMostElements = 256;
/// Summed over a call's operands. Past this, tiles are faster.
constexpr int64_t kMostMoves = 448;
constexpr int kMostOperands = 6;

struct Room {
  alignas(kWidestVector) char bytes[kMostElements * sizeof(double)];
};

/// An order in which to visit the elements along up to four dimensions.
class Walk {
 public:
  explicit Walk(const IterationPlan& plan) : plan_(plan) {}

  /// Adds a dimension outside the others. Returns false if the walk is then too large.
  bool add(int64_t dim) {
    const int64_t size = plan_.sizes[dim];
    if (size == 1) return true;
    if (rank_ == kMostDims || size > kMostElements) return false;
    dims_[rank_] = dim;
    sizes_[rank_++] = size;
    count_ *= size;
    return count_ <= kMostElements;
  }
  int64_t count() const { return count_; }

  /// Whether an operand's own memory is what read() would give.
  bool is_packed(int operand, ScalarType dtype) const {
    bool packed = plan_.dtypes[operand] == dtype;
    for (int64_t d = 0, stride = element_size(dtype); d < rank_; stride *= sizes_[d++]) {
      packed &= plan_.strides[operand][dims_[d]] == stride;
    }
    return packed;
  }

  void read(int operand, char* packed, ScalarType dtype) const {
    if (plan_.dtypes[operand] == dtype) return move<true>(operand, packed);
    if (is_packed(operand, plan_.dtypes[operand])) {
      return convert_loop(dtype, plan_.dtypes[operand])(packed, plan_.data[operand], count_);
    }
    Room given;
    move<true>(operand, given.bytes);
    convert_loop(dtype, plan_.dtypes[operand])(packed, given.bytes, count_);
  }

  void write(int operand, char* packed, ScalarType dtype) const {
    if (plan_.dtypes[operand] == dtype) return move<false>(operand, packed);
    Room converted;
    convert_loop(plan_.dtypes[operand], dtype)(converted.bytes, packed, count_);
    move<false>(operand, converted.bytes);
  }

 private:
  static constexpr int kMostDims = 4;

  /// Moves the elements along the `kRank` innermost dimensions. Returns where `packed` then ends.
  template <bool kReads, int kWidth, int kRank>
  TENSEL_ALWAYS_INLINE char* move(char* __restrict packed, char* __restrict data,
                                  const int64_t* strides) const {
    if constexpr (kRank == 0) {
      std::memcpy(kReads ? packed : data, kReads ? data : packed, kWidth);
      return packed + kWidth;
    } else {
      const int64_t stride = kRank <= rank_ ? strides[dims_[kRank - 1]] : 0;
      for (int64_t i = 0, size = sizes_[kRank - 1]; i < size; ++i) {
        packed = move<kReads, kWidth, kRank - 1>(packed, data + i * stride, strides);
      }
      return packed;
    }
  }

  template <bool kReads, int kWidth>
  void move(char* packed, char* data, const int64_t* strides) const {
    rank_ <= 2 ? move<kReads, kWidth, 2>(packed, data, strides)
               : move<kReads, kWidth, kMostDims>(packed, data, strides);
  }

  template <bool kReads>
  void move(int operand, char* packed) const {
    char* data = plan_.data[operand];
    const int64_t* strides = plan_.strides[operand];
    switch (element_size(plan_.dtypes[operand])) {
      case 1: return move<kReads, 1>(packed, data, strides);
      case 2: return move<kReads, 2>(packed, data, strides);
      case 4: return move<kReads, 4>(packed, data, strides);
      default: return move<kReads, 8>(packed, data, strides);
    }
  }

  const IterationPlan& plan_;
  int rank_ = 0;
  int64_t count_ = 1;
  int64_t dims_[kMostDims];
  int64_t sizes_[kMostDims] = {1, 1, 1, 1};
};

/// A bit for each operand from `first` on that the loop cannot use where it lies.
uint32_t moved_operands(const BoundLoop& loop, const IterationPlan& plan, const Walk& walk,
                        int first) {
  const bool is_padded = walk.count() < loop.loop.lanes;
  uint32_t moved = 0;
  for (int k = first; k < plan.operand_count; ++k) {
    if (plan.is_constant(k)) continue;
    if (is_padded || !walk.is_packed(k, loop.dtype_of(k))) moved |= 1U << k;
  }
  return moved;
}

/// Reads the `moved` inputs into their rooms, and leaves the `moved` results in theirs.
void evaluate(const BoundLoop& loop, const IterationPlan& plan, const Walk& walk, uint32_t moved,
              Room* rooms) {
  Stream streams[kMostOperands];
  for (int k = 0; k < plan.operand_count; ++k) {
    const bool is_moved = ((moved >> k) & 1U) != 0;
    streams[k] = {is_moved ? rooms[k].bytes : plan.data[k], plan.is_constant(k)};
    if (!is_moved || k < loop.formula.result_count) continue;
    std::memset(rooms[k].bytes, kOrdinaryByte, kWidestVector);
    walk.read(k, rooms[k].bytes, loop.dtype_of(k));
  }
  loop.loop.run(streams, std::max(walk.count(), loop.loop.lanes), 1);
}

}  // namespace

bool run_small_formula(const Formula& formula, const IterationPlan& plan, IntList order,
                       ScalarType dtype) {
  Walk walk(plan);
  const auto add = [&](int64_t dim) { return walk.add(dim); };
  if (plan.operand_count > kMostOperands || !std::all_of(order.begin(), order.end(), add))
    return false;
  const BoundLoop loop = BoundLoop::for_plan(formula, plan, dtype);
  const uint32_t moved = moved_operands(loop, plan, walk, 0);
  if (std::popcount(moved) * walk.count() > kMostMoves) return false;
  Room rooms[kMostOperands];
  evaluate(loop, plan, walk, moved, rooms);
  for (int k = 0; k < formula.result_count; ++k) {
    if (((moved >> k) & 1U) != 0) walk.write(k, rooms[k].bytes, loop.dtype_of(k));
  }
  return true;
}

bool run_small_copy(const IterationPlan& plan) {
  Walk walk(plan);
  for (int64_t d = 0; d < plan.rank; ++d) {
    if (!walk.add(d)) return false;
  }
  if (2 * walk.count() > kMostMoves) return false;
  const bool is_packed = walk.is_packed(0, plan.dtypes[0]);
  Room room;
  walk.read(1, is_packed ? plan.data[0] : room.bytes, plan.dtypes[0]);
  if (!is_packed) walk.write(0, room.bytes, plan.dtypes[0]);
  return true;
}

bool run_small_reduction(const DeclaredReduction& reduction, const IterationPlan& plan,
                         DimSet reduced, ScalarType dtype) {
  Walk kept(plan);
  for (int64_t d = plan.rank - 1; d >= 0; --d) {
    if (!reduced.contains(d) && !kept.add(d)) return false;
  }
  Walk walk = kept;
  for (int64_t d = plan.rank - 1; d >= 0; --d) {
    if (reduced.contains(d) && !walk.add(d)) return false;
  }
  if (plan.operand_count > kMostOperands) return false;

  const ScalarType total_dtype = plan.dtypes[0];
  Room rooms[kMostOperands];
  Room* terms = &rooms[0];
  if (reduction.map == nullptr) {
    walk.read(1, terms->bytes, total_dtype);
  } else {
    const BoundLoop map(*reduction.map, dtype, plan.operand_count);
    evaluate(map, plan, walk, 1U | moved_operands(map, plan, walk, 1), rooms);
    if (map.dtype_of(0) != total_dtype) {
      convert_loop(total_dtype, map.dtype_of(0))(rooms[1].bytes, terms->bytes, walk.count());
      terms = &rooms[1];
    }
  }
  const Fold fold = reduction.cpu(total_dtype);
  Room totals;
  if (kept.count() == 1) {
    fold.each_row(totals.bytes, terms->bytes, 0, walk.count(), 1);
  } else {
    fold.each_column(totals.bytes, terms->bytes, kept.count() * element_size(total_dtype),
                     kept.count(), walk.count() / kept.count());
  }
  kept.write(0, totals.bytes, total_dtype);
  return true;
}

}  // namespace tensel::cpu
