// Plans of a few elements, for which arranging and tiling would cost more than the work. Each
// operand is copied to the stack one element at a time.
#include <algorithm>
#include <cstring>

#include "tensel/cpu/convert.h"
#include "tensel/cpu/drivers.h"
#include "tensel/cpu/evaluator.h"

namespace tensel::cpu {
namespace {

constexpr int64_t kMostElements = 96;
constexpr int kMostOperands = 6;

/// An operand's elements, and the rest of their last vector.
struct Room {
  alignas(kWidestVector) char bytes[kMostElements * sizeof(double) + kWidestVector];
};

/// An order in which to visit the elements along up to three dimensions.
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

  void read(int operand, Room& room, ScalarType dtype) const {
    if (plan_.dtypes[operand] == dtype) return move<true>(operand, room);
    Room given;
    move<true>(operand, given);
    convert_loop(dtype, plan_.dtypes[operand])(room.bytes, given.bytes, count_);
  }

  void write(int operand, Room& room, ScalarType dtype) const {
    if (plan_.dtypes[operand] == dtype) return move<false>(operand, room);
    Room converted;
    convert_loop(plan_.dtypes[operand], dtype)(converted.bytes, room.bytes, count_);
    move<false>(operand, converted);
  }

 private:
  static constexpr int kMostDims = 3;

  template <bool kReads, int kWidth>
  void move(char* packed, char* data, const int64_t* strides) const {
    const auto [columns, rows, planes] = sizes_;
    const int64_t column_stride = rank_ > 0 ? strides[dims_[0]] : 0;
    const int64_t row_stride = rank_ > 1 ? strides[dims_[1]] : 0;
    const int64_t plane_stride = rank_ > 2 ? strides[dims_[2]] : 0;
    for (int64_t p = 0; p < planes; ++p) {
      for (int64_t r = 0; r < rows; ++r) {
        char* row = data + p * plane_stride + r * row_stride;
        for (int64_t c = 0; c < columns; ++c, packed += kWidth) {
          char* element = row + c * column_stride;
          std::memcpy(kReads ? packed : element, kReads ? element : packed, kWidth);
        }
      }
    }
  }

  template <bool kReads>
  void move(int operand, Room& room) const {
    char* data = plan_.data[operand];
    const int64_t* strides = plan_.strides[operand];
    switch (element_size(plan_.dtypes[operand])) {
      case 1: return move<kReads, 1>(room.bytes, data, strides);
      case 2: return move<kReads, 2>(room.bytes, data, strides);
      case 4: return move<kReads, 4>(room.bytes, data, strides);
      default: return move<kReads, 8>(room.bytes, data, strides);
    }
  }

  const IterationPlan& plan_;
  int rank_ = 0;
  int64_t count_ = 1;
  int64_t dims_[kMostDims];
  int64_t sizes_[kMostDims] = {1, 1, 1};
};

/// Leaves each result in its room.
void evaluate(const BoundLoop& loop, const IterationPlan& plan, const Walk& walk, Room* rooms) {
  Stream streams[kMostOperands];
  for (int k = 0; k < plan.operand_count; ++k) {
    const bool is_number = plan.is_constant(k);
    streams[k] = {is_number ? plan.data[k] : rooms[k].bytes, is_number};
    if (is_number || k < loop.formula.result_count) continue;
    const ScalarType dtype = loop.dtype_of(k);
    std::memset(rooms[k].bytes + walk.count() * element_size(dtype), kOrdinaryByte, kWidestVector);
    walk.read(k, rooms[k], dtype);
  }
  loop.loop.run(streams, (walk.count() + loop.loop.lanes - 1) & -loop.loop.lanes, 1);
}

}  // namespace

bool run_small_formula(const Formula& formula, const IterationPlan& plan, IntList order,
                       ScalarType dtype) {
  Walk walk(plan);
  const auto add = [&](int64_t dim) { return walk.add(dim); };
  if (plan.operand_count > kMostOperands || !std::all_of(order.begin(), order.end(), add))
    return false;
  const BoundLoop loop = BoundLoop::for_plan(formula, plan, dtype);
  Room rooms[kMostOperands];
  evaluate(loop, plan, walk, rooms);
  for (int k = 0; k < formula.result_count; ++k) walk.write(k, rooms[k], loop.dtype_of(k));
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
    walk.read(1, *terms, total_dtype);
  } else {
    const BoundLoop map(*reduction.map, dtype, plan.operand_count);
    evaluate(map, plan, walk, rooms);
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
  kept.write(0, totals, total_dtype);
  return true;
}

}  // namespace tensel::cpu
