// Any input or result of a spatial layer as [N, C, H, W], without making a view.
#pragma once

#include "tensel/cpu/staging.h"
#include "tensel/shape/batch_dims.h"
#include "tensel/shape/window.h"

namespace tensel::cpu {

/// Planes of rows of columns. Strides count elements.
struct Box {
  void* data;
  ScalarType dtype;
  std::array<int64_t, 3> strides;
};

/// Copies and converts between boxes that do not overlap, on the calling thread.
void convert_box(const Box& target, const Box& source, const std::array<int64_t, 3>& sizes);

/// [0, size) in the fewest parts of at most `most`, all but the last of one length.
struct EvenParts {
  EvenParts(int64_t total, int64_t most)
      : size(total),
        step(total <= most ? total : ceil_div(total, ceil_div(total, most))),
        count(total <= most ? int64_t{total > 0} : ceil_div(total, step)) {}

  Span operator[](int64_t index) const {
    return {index * step, std::min(size, (index + 1) * step)};
  }

  int64_t size;
  int64_t step;
  int64_t count;
};

/// Missing dimensions have size 1. The strides of all those of size 1 are zero.
struct Images {
  /// `rank` is the number of spatial dimensions, 1 or 2.
  Images(const TensorBase& tensor, int64_t rank)
      : data(tensor.impl().data()),
        dtype(tensor.dtype()),
        samples(tensor.dim() > rank + 1 ? tensor.size(0) : 1),
        channels(tensor.size(-1 - rank)),
        height(rank > 1 ? tensor.size(-2) : 1),
        width(tensor.size(-1)),
        sample_stride(broadcast_stride(tensor.impl(), rank + 1)),
        channel_stride(broadcast_stride(tensor.impl(), rank)),
        row_stride(rank > 1 ? broadcast_stride(tensor.impl(), 1) : 0),
        column_stride(broadcast_stride(tensor.impl(), 0)) {}

  char* at(int64_t sample, int64_t channel, int64_t row = 0, int64_t column = 0) const {
    const int64_t offset = sample * sample_stride + channel * channel_stride + row * row_stride +
                           column * column_stride;
    return data + offset * element_size(dtype);
  }

  /// The channels, rows and columns from an element on.
  Box box(int64_t sample, int64_t channel, int64_t row, int64_t column) const {
    return {at(sample, channel, row, column), dtype, {channel_stride, row_stride, column_stride}};
  }

  /// Whether one stride, pixel_stride(), leads through all pixels of a plane.
  bool has_flat_planes() const {
    return height == 1 || width == 1 || row_stride == width * column_stride;
  }
  int64_t pixel_stride() const { return width > 1 ? column_stride : row_stride; }
  /// Whether the samples' channels follow one another as those of a single sample would.
  bool has_flat_channels() const {
    return samples == 1 || channels == 1 || sample_stride == channels * channel_stride;
  }
  void flatten_channels() {
    if (channels == 1) channel_stride = sample_stride;
    channels *= std::exchange(samples, 1);
  }

  char* data;
  ScalarType dtype;
  int64_t samples;
  int64_t channels;
  int64_t height;
  int64_t width;
  int64_t sample_stride;
  int64_t channel_stride;
  int64_t row_stride;
  int64_t column_stride;
};

}  // namespace tensel::cpu
