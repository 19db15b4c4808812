// Pooling of so few elements that setting up tiles and vectors would take longer than the work.
#pragma once

#include "tensel/cpu/images.h"

namespace tensel::cpu {

inline constexpr int64_t kFewWindows = 96;
inline constexpr int64_t kFewPooledElements = 512;

/// The part of an axis that windows read, padding included.
inline int64_t padded_size(const Axis& axis) {
  return std::max(axis.position(axis.output - 1, axis.taps - 1) + 1, axis.input) + axis.padding;
}

inline bool has_few_windows(const Images& output, const Images& input, const Window& window) {
  const int64_t windows = output.channels * output.height * output.width;
  const int64_t rows = padded_size(window.y);
  const int64_t columns = padded_size(window.x);
  return output.samples == 1 && windows <= kFewWindows && is_floating(input.dtype) &&
         std::max(rows, columns) <= kFewPooledElements &&
         input.channels * rows * columns <= kFewPooledElements &&
         windows * window.taps() <= 4 * kFewWindows;
}

/// The windows of one sample, numbered by channel, row and column. T is the math dtype.
template <class T>
class FewWindows {
 public:
  FewWindows(const Images& input, const Window& window, T fill)
      : window_(window), channels_(input.channels), source_(input.box(0, 0, 0, 0)) {
    const int64_t rows = padded_size(window.y);
    const int64_t pitch = padded_size(window.x);
    if (rows != input.height || pitch != input.width || input.dtype != dtype_of<T>) {
      std::fill_n(padded_, channels_ * rows * pitch, fill);
      const Box inside{padded_ + window.y.padding * pitch + window.x.padding,
                       dtype_of<T>,
                       {rows * pitch, pitch, 1}};
      convert_box(inside, source_, {channels_, input.height, input.width});
      source_ = {padded_, dtype_of<T>, inside.strides};
    }
    const auto [channel_stride, row_stride, column_stride] = source_.strides;
    const int64_t down = window.y.stride * row_stride;
    const int64_t across = window.x.stride * column_stride;
    for_each(
        [&, spacing = channel_stride](int64_t i, int64_t channel, int64_t row, int64_t column) {
          corners_[i] = channel * spacing + row * down + column * across;
        });
  }

  int64_t count() const { return channels_ * window_.y.output * window_.x.output; }

  /// Calls `visit(number, channel, row, column)` for each window.
  template <class Visit>
  void for_each(Visit visit) const {
    const int64_t channels = channels_;
    const int64_t rows = window_.y.output;
    const int64_t columns = window_.x.output;
    for (int64_t channel = 0, i = 0; channel < channels; ++channel) {
      for (int64_t row = 0; row < rows; ++row) {
        for (int64_t column = 0; column < columns; ++column) visit(i++, channel, row, column);
      }
    }
  }

  /// Calls `take(window, element, tap's row, tap's column)` for every window, one tap after
  /// another.
  template <class Take>
  void fold(Take take) const {
    const int64_t windows = count();
    for (int64_t ty = 0; ty < window_.y.taps; ++ty) {
      for (int64_t tx = 0; tx < window_.x.taps; ++tx) {
        const T* tap = static_cast<const T*>(source_.data) +
                       ty * window_.y.dilation * source_.strides[1] +
                       tx * window_.x.dilation * source_.strides[2];
#pragma GCC unroll 2
        for (int64_t i = 0; i < windows; ++i) take(i, tap[corners_[i]], ty, tx);
      }
    }
  }

  /// Writes a value for each window.
  template <class Value>
  void store(const Images& output, Value* values) const {
    const int64_t columns = output.width;
    convert_box(output.box(0, 0, 0, 0),
                {values, dtype_of<Value>, {output.height * columns, columns, 1}},
                {channels_, output.height, columns});
  }

 private:
  const Window& window_;
  int64_t channels_;
  Box source_;
  int64_t corners_[kFewWindows];
  T padded_[kFewPooledElements];
};

}  // namespace tensel::cpu
