// Small matrices side by side, one in each vector lane. What differs between them, such as a pivot,
// is chosen by masks, so that a matrix's result never depends on its neighbours.
#if defined(TENSEL_CPU_MATRIX_LANES_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TENSEL_CPU_MATRIX_LANES_H_
#undef TENSEL_CPU_MATRIX_LANES_H_
#else
#define TENSEL_CPU_MATRIX_LANES_H_
#endif

#include "tensel/core/allocator.h"
#include "tensel/cpu/factorisations.h"
#include "tensel/math/lanes.h"
#include "tensel/runtime/parallel.h"

HWY_BEFORE_NAMESPACE();
namespace tensel::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using math::HWY_NAMESPACE::kLanes;
using math::HWY_NAMESPACE::Mask;
using math::HWY_NAMESPACE::splat;
using math::HWY_NAMESPACE::Tag;
using math::HWY_NAMESPACE::Vec;

/// The matrices of a batch that share the lanes. Spare lanes repeat the last one.
struct Group {
  int64_t first;
  int64_t count;
};

/// A view of a matrix whose elements are vectors. Strides count vectors, and may be negative.
template <class T>
struct LaneMatrix {
  Vec<T>* data;
  int64_t rows, columns, row_stride, column_stride;

  Vec<T>& operator()(int64_t row, int64_t column) const {
    return data[row * row_stride + column * column_stride];
  }
  LaneMatrix transposed() const { return {data, columns, rows, column_stride, row_stride}; }
  LaneMatrix upside_down() const {
    return {&(*this)(rows - 1, 0), rows, columns, -row_stride, column_stride};
  }
  /// Both orders reversed, which makes an upper triangle a lower one.
  LaneMatrix reversed() const { return upside_down().transposed().upside_down().transposed(); }
  LaneMatrix block(int64_t row, int64_t column, int64_t height, int64_t width) const {
    return {&(*this)(row, column), height, width, row_stride, column_stride};
  }

  void set_identity() const {
    for (int64_t j = 0; j < columns; ++j) {
      for (int64_t i = 0; i < rows; ++i) (*this)(i, j) = splat<T>(i == j ? 1 : 0);
    }
  }

  void clear_below_diagonal() const {
    for (int64_t j = 0; j < columns; ++j) {
      for (int64_t i = j + 1; i < rows; ++i) (*this)(i, j) = splat<T>(0);
    }
  }

  void swap_rows(int64_t a, int64_t b, Mask<T> where) const {
    for (int64_t j = 0; j < columns; ++j) {
      const Vec<T> first = (*this)(a, j);
      const Vec<T> second = (*this)(b, j);
      (*this)(a, j) = hn::IfThenElse(where, second, first);
      (*this)(b, j) = hn::IfThenElse(where, first, second);
    }
  }

  /// Reads as many columns as fit, from `first_column` on.
  void load(const Matrices& from, Group group, int64_t first_column = 0) const {
    if (group.count == 1) {
      const T* source = from.at<T>(group.first);
      visit(from, first_column, [&](Vec<T>& v, int64_t at) HWY_ATTR { v = splat(source[at]); });
      return;
    }
    const T* sources[kLanes<T>];
    locate(from, group, sources);
    visit(from, first_column, [&](Vec<T>& v, int64_t at) HWY_ATTR {
#pragma GCC unroll 16
      for (int64_t lane = 0; lane < kLanes<T>; ++lane) lanes_of(v)[lane] = sources[lane][at];
    });
  }

  void store(const Matrices& to, Group group, int64_t first_column = 0) const {
    if (group.count == 1) {
      T* target = to.at<T>(group.first);
      visit(to, first_column, [&](Vec<T>& v, int64_t at) HWY_ATTR { target[at] = hn::GetLane(v); });
      return;
    }
    T* targets[kLanes<T>];
    locate(to, group, targets);
    visit(to, first_column, [&](Vec<T>& v, int64_t at) HWY_ATTR {
#pragma GCC unroll 16
      for (int64_t lane = 0; lane < kLanes<T>; ++lane) targets[lane][at] = lanes_of(v)[lane];
    });
  }

  static T* lanes_of(Vec<T>& v) { return reinterpret_cast<T*>(&v); }

 private:
  template <class Pointer>
  static void locate(const Matrices& matrices, Group group, Pointer* pointers) {
    for (int64_t lane = 0; lane < kLanes<T>; ++lane) {
      pointers[lane] = matrices.at<T>(group.first + std::min(lane, group.count - 1));
    }
  }

  template <class Body>
  HWY_INLINE void visit(const Matrices& other, int64_t first_column, const Body& body) const {
    const LaneMatrix self = *this;
    const int64_t step = other.row_stride;
    for (int64_t j = 0; j < self.columns; ++j) {
      const int64_t column = (first_column + j) * other.column_stride;
      for (int64_t i = 0; i < self.rows; ++i) body(self(i, j), column + i * step);
    }
  }
};

/// Hands out the parts of one thread's working memory.
template <class T>
struct Workspace {
  Vec<T>* next;

  LaneMatrix<T> take(int64_t rows, int64_t columns) {
    return {std::exchange(next, next + rows * columns), rows, columns, 1, rows};
  }
};

/// Calls `body(group, workspace)` for each group of a batch, with room for `elements` vectors.
/// `cost` is a group's, in elements of cheap work.
template <class T, class Body>
void for_each_group(int64_t count, int64_t elements, int64_t cost, const Body& body) {
  const int64_t groups = ceil_div(count, kLanes<T>);
  parallel_for(
      0, groups, groups == 1 ? 1 : grain_for(cost), [&](int64_t begin, int64_t end) HWY_ATTR {
        const Scratch<Vec<T>> memory(elements);
        for (int64_t first = begin * kLanes<T>; begin < end; ++begin, first += kLanes<T>) {
          body(Group{first, std::min(kLanes<T>, count - first)}, Workspace<T>{memory.data()});
        }
      });
}

}  // namespace tensel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
