// Walks the lines of tensors along one dimension, for kernels that scan, search or sort them.
// A LineWalk hands out groups of lines, and a Stage shows a group in the form that a kernel wants.
#pragma once

#include <initializer_list>

#include "tensel/core/function_ref.h"
#include "tensel/core/tensor_base.h"
#include "tensel/runtime/iteration_plan.h"

namespace tensel::cpu {

/// In Rows each line is contiguous. In Columns the lines lie side by side, one to a vector lane.
enum class Layout : uint8_t { Rows, Columns };

/// Evenly spaced lines: element `i` of line `l` is at `data + l * pitch + i * step`.
struct Lines {
  char* data;
  int64_t step;
  int64_t pitch;
  int64_t count;
  ScalarType dtype;
};

inline constexpr int kMaxLineOperands = 3;
inline constexpr int64_t kMaxGroupLines = 1024;
/// Fewer lines than this do not fill a vector.
inline constexpr int64_t kFewLines = 8;

/// The same lines of each of a walk's tensors.
using LineGroup = Lines[kMaxLineOperands];

class LineWalk {
 public:
  /// The first tensor is the input, which has elements. The others differ from it only in `dim`,
  /// which they may lack.
  LineWalk(int64_t dim, std::initializer_list<const TensorBase*> tensors);

  /// The input's size along the dimension.
  int64_t length() const { return length_; }

  /// Whether the tensors' strides leave only small groups, or ones that lie far apart.
  bool is_fragmented() const { return is_fragmented_; }

  /// The layout that costs least, for a kernel that prefers Columns below `shortest_row`, and for
  /// at least `fewest_columns` lines that lie side by side.
  Layout best_layout(int64_t shortest_row, int64_t fewest_columns = kFewLines) const;

  /// Calls `body` on every group, on several threads if that pays. An element takes about as long
  /// as `cost` additions. When there is only one group, `body` has the threads to itself.
  void run(Layout layout, int64_t cost, FunctionRef<void(const LineGroup&)> body) const;

 private:
  void plan_contiguous(int64_t dim, std::initializer_list<const TensorBase*> tensors);
  void plan_strided(int64_t dim, std::initializer_list<const TensorBase*> tensors);
  /// Per element, the bytes in lines that lie side by side, less those in lines that do not.
  int64_t bytes_side_by_side() const;
  int64_t group_size(Layout layout, int64_t line_cost) const;
  void run_groups(int64_t first, int64_t last, int64_t size,
                  FunctionRef<void(const LineGroup&)> body) const;

  int64_t length_;
  int64_t interleaved_ = 1;  ///< The groups that share cache lines, and so follow one another.
  bool is_fragmented_ = false;
  int64_t steps_[kMaxLineOperands];
  bool has_lines_[kMaxLineOperands];  ///< As long as the input's.
  IterationPlan starts_;              ///< Of the lines. A group lies along its first dimension.
};

/// Contiguous runs of elements, `pitch` elements apart: lines in Rows, positions in Columns.
template <class T>
struct Panel {
  T* data;
  int64_t pitch;

  T* operator[](int64_t run) const { return data + run * pitch; }
};

/// Shows segments of lines in a layout and a dtype: where they are if they have both already, and
/// otherwise in a buffer.
class Stage {
 public:
  /// Segments have at most `longest` elements.
  Stage(const Lines& lines, Layout layout, ScalarType dtype, int64_t longest)
      : lines_(lines), layout_(layout), dtype_(dtype) {
    const bool rows = layout == Layout::Rows;
    const bool packed = (rows ? longest : lines.count) == 1 ||
                        (rows ? lines.step : lines.pitch) == element_size(dtype);
    if (!packed || dtype != lines.dtype) reserve(longest);
  }
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;
  ~Stage() {
    if (buffer_ != nullptr) free_block(buffer_, bytes_);
  }

  /// A segment length that keeps the buffers of `count` lines in the first-level cache.
  /// Short of the whole length it is a multiple of 8, so that vectors split a line in one way.
  static int64_t segment_for(int64_t count, int64_t length) {
    if (count * length <= kElements) return length;
    const int64_t segment = (kElements / count + 7) & ~int64_t{7};
    return segment < length ? segment : length;
  }

  bool is_buffered() const { return buffer_ != nullptr; }

  /// Elements [first, first + length) of each line. T is the dtype's type, or char.
  template <class T>
  Panel<const T> read(int64_t first, int64_t length) const {
    if (is_buffered()) transfer(first, length, true);
    return target<const T>(first, length);
  }

  /// Where to put those elements before calling write().
  template <class T>
  Panel<T> target(int64_t first, int64_t length) const {
    const bool rows = layout_ == Layout::Rows;
    const int64_t pitch = is_buffered() ? (rows ? length : lines_.count) * element_size(dtype_)
                                        : (rows ? lines_.pitch : lines_.step);
    return {reinterpret_cast<T*>(is_buffered() ? buffer_ : lines_.data + first * lines_.step),
            pitch / int64_t{sizeof(T)}};
  }

  void write(int64_t first, int64_t length) const {
    if (is_buffered()) transfer(first, length, false);
  }

  static constexpr int64_t kElements = 2048;

 private:
  void reserve(int64_t longest);
  void transfer(int64_t first, int64_t length, bool reading) const;

  const Lines& lines_;
  Layout layout_;
  ScalarType dtype_;
  char* buffer_ = nullptr;
  size_t bytes_ = 0;
};

}  // namespace tensel::cpu
