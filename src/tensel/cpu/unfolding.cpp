#include "tensel/cpu/unfolding.h"

#include <cstring>

namespace tensel::cpu {
namespace {

/// What one tap contributes to a block: a row for each of some channels.
class TapRows {
 public:
  TapRows(const Unfolding& all, const char* planes, int64_t channels, const Matrix& target,
          int64_t tap, Span pixels)
      : input_(all.input),
        y_(all.window.y),
        x_(all.window.x),
        planes_(const_cast<char*>(planes)),
        channels_(channels),
        target_(target),
        ty_(tap / x_.taps),
        tx_(tap % x_.taps),
        pixels_(pixels),
        rows_(y_.inside(ty_)),
        columns_(x_.inside(tx_)) {}

  void write() const {
    const int64_t width = x_.output;
    const int64_t top = std::clamp(rows_.first * width, pixels_.first, pixels_.last);
    const int64_t bottom = std::clamp(rows_.last * width, top, pixels_.last);
    if (columns_.size() == 0 || top == bottom) return clear(pixels_);
    clear({pixels_.first, top});
    clear({bottom, pixels_.last});

    // Where the rows of the input and the output keep in step, one copy runs through them all.
    const bool in_step =
        x_.stride == 1 && y_.step(input_.row_stride) == width * input_.column_stride;
    const int64_t first_row = top / width;
    const int64_t last_row = (bottom - 1) / width;
    const auto within = [&](int64_t first, int64_t last) {
      return Span{std::max(first, top), std::min(last, bottom)};
    };
    if (in_step) {
      copy(within(first_row * width + columns_.first, last_row * width + columns_.last), first_row);
    }
    for (int64_t row = first_row; row <= last_row; ++row) {
      const int64_t start = row * width;
      if (!in_step) copy(within(start + columns_.first, start + columns_.last), row);
      clear(within(start, start + columns_.first));
      clear(within(start + columns_.last, start + width));
    }
  }

 private:
  Matrix target_at(int64_t pixel) const {
    return part_of(target_, element_size(input_.dtype), 0, 0, pixel - pixels_.first);
  }

  void copy(Span pixels, int64_t row) const {
    if (pixels.size() <= 0) return;
    const int64_t offset = y_.position(row, ty_) * input_.row_stride +
                           x_.position(pixels.first - row * x_.output, tx_) * input_.column_stride;
    const Matrix source{planes_ + offset * element_size(input_.dtype), input_.channel_stride,
                        x_.step(input_.column_stride)};
    convert_matrix(target_at(pixels.first), input_.dtype, source, input_.dtype, channels_,
                   pixels.size());
  }

  void clear(Span pixels) const {
    if (pixels.size() <= 0) return;
    const int64_t width = element_size(input_.dtype);
    char* row = static_cast<char*>(target_at(pixels.first).data);
    const int64_t stride = target_.row_stride * width;
    const auto bytes = static_cast<size_t>(pixels.size() * width);
    if (bytes == sizeof(float)) {  // The usual margin, and far too short for a call.
      for (int64_t c = 0; c < channels_; ++c) std::memset(row + c * stride, 0, sizeof(float));
    } else {
      for (int64_t c = 0; c < channels_; ++c) std::memset(row + c * stride, 0, bytes);
    }
  }

  const Images& input_;
  const Axis& y_;
  const Axis& x_;
  char* planes_;
  int64_t channels_;
  Matrix target_;
  int64_t ty_;
  int64_t tx_;
  Span pixels_;
  Span rows_;  // The outputs for which the tap is inside the input.
  Span columns_;
};

/// Writes a block by transposing the runs.
void write_runs(const Images& input, const Window& window, int64_t sample, int64_t first_channel,
                const PanelRequest& block) {
  const Axis& x = window.x;
  const Matrix target{block.data, block.row_stride, 1};
  for (int64_t r = 0, taps = 0; r < block.rows; r += taps) {
    const int64_t run = (block.first_row + r) / x.taps;
    const int64_t tx = (block.first_row + r) % x.taps;
    taps = std::min(x.taps - tx, block.rows - r);
    int64_t row = block.first_column / x.output;
    int64_t column = block.first_column % x.output;
    for (int64_t c = 0, count = 0; c < block.columns; c += count, ++row, column = 0) {
      count = std::min(x.output - column, block.columns - c);
      char* corner = input.at(sample, first_channel + run / window.y.taps,
                              window.y.position(row, run % window.y.taps), x.position(column, tx));
      convert_matrix(part_of(target, element_size(input.dtype), 0, r, c), input.dtype,
                     {corner, 1, x.stride}, input.dtype, taps, count);
    }
  }
}

}  // namespace

bool has_separate_runs(const Images& input, const Window& window) {
  const auto is_inside = [](const Axis& axis) {
    return axis.padding == 0 && axis.position(axis.output - 1, axis.taps - 1) < axis.input;
  };
  return window.x.stride >= 4 && window.x.taps >= 4 && window.x.dilation == 1 &&
         input.column_stride == 1 && is_inside(window.y) && is_inside(window.x);
}

void Unfolding::write(const PanelRequest& block) const {
  const int64_t members = input.channels / groups;
  const int64_t taps = window.taps();
  const int64_t end = block.first_row + block.rows;
  const int64_t sample = block.batch / groups;
  const int64_t first_channel = block.batch % groups * members;
  if (!channels_innermost && has_separate_runs(input, window))
    return write_runs(input, window, sample, first_channel, block);
  const Span pixels{block.first_column, block.first_column + block.columns};
  const auto write_tap = [&](int64_t row, int64_t row_step, int64_t tap, int64_t channel,
                             int64_t channels) {
    const int64_t offset = (row - block.first_row) * block.row_stride * element_size(input.dtype);
    const Matrix target{static_cast<char*>(block.data) + offset, row_step * block.row_stride, 1};
    TapRows(*this, input.at(sample, first_channel + channel), channels, target, tap, pixels)
        .write();
  };
  if (channels_innermost) {
    for (int64_t row = block.first_row; row < end; row += members - row % members) {
      write_tap(row, 1, row / members, row % members, std::min(end - row, members - row % members));
    }
  } else {
    for (int64_t row = block.first_row; row < std::min(end, block.first_row + taps); ++row) {
      write_tap(row, taps, row % taps, row / taps, ceil_div(end - row, taps));
    }
  }
}

}  // namespace tensel::cpu
