// Both passes are weighted sums of whole lines. The vertical pass has rows for lines. For the
// horizontal pass a band of rows is transposed, so that each pixel becomes a line.
#include "tensel/cpu/resampler.h"

#include <cstring>

#include "tensel/cpu/filter_table.h"
#include "tensel/cpu/images.h"
#include "tensel/cpu/matrices.h"
#include "tensel/cpu/signals.h"
#include "tensel/cpu/tap_kernels.h"
#include "tensel/runtime/parallel.h"

namespace tensel::cpu {
namespace {

constexpr int64_t kBand = 32;
/// How much of a band is transposed at once, to stay in L1.
constexpr int64_t kChunkBytes = 16384;

/// The bytes of each pixel of a stack of small planes, and the most pixels in and out.
constexpr int64_t kStackBytes = 128;
constexpr int64_t kStackPixels = 1536;

enum class Order : uint8_t { RowsFirst, ColumnsFirst, AtOnce };

/// What all threads share. A plane is one channel, or several whose elements are interleaved.
struct Resampling {
  Resampling(const Images& result, const Images& source, Filter filter,
             std::optional<double> y_scale, std::optional<double> x_scale)
      : output(result),
        input(source),
        dtype(math_dtype(input.dtype)),
        from(input.dtype),
        y(filter, input.dtype, input.height, output.height, y_scale),
        x(filter, input.dtype, input.width, output.width, x_scale) {
    choose_planes();
    const int64_t pixel_bytes = depth * element_size(dtype);
    band = pixel_bytes >= 64 ? 1 : dtype == kByte ? 2 * kBand : kBand;
    // Bytes are rounded after each pass, so they keep to PyTorch's order.
    const bool reads_in_place =
        dtype != kByte && from == dtype && (stacks || input.column_stride == 1);
    const bool shrinks = output.height < input.height;
    const bool writes_in_place = stacks || splits || output.column_stride == 1;
    if (reads_in_place && writes_in_place && depth <= 4 && x.most_taps == 2 &&
        filter.kind == Filter::Linear && !filter.antialiased &&
        2 * input.width >= 3 * output.width) {
      // Transposing would move many elements for each that is made.
      while (pairs < output.width && x.starts[pairs + 1] == 2 * (pairs + 1)) ++pairs;
      band = 4;
    }
    // One pass keeps memory busy throughout, which a result that outgrows the cache waits for.
    const bool is_large =
        output.samples * output.channels * output.height * output.width >= (2 << 20);
    const int64_t long_pixel = shrinks ? 32 : is_large ? 128 : 512;
    if (reads_in_place && writes_in_place && y.most_taps * x.most_taps <= 4 &&
        pixel_bytes >= long_pixel) {
      order = Order::AtOnce;
    } else if (reads_in_place && shrinks) {
      order = Order::ColumnsFirst;
    }
  }

  void choose_planes() {
    const auto interleaves = [](const Images& images) {
      return images.channel_stride == 1 &&
             (images.width == 1 || images.column_stride == images.channels);
    };
    if (interleaves(input)) {
      depth = input.channels;
      input.column_stride = 1;
      splits = !interleaves(output);
      if (!splits) output.column_stride = 1;
      return;
    }
    if (input.has_flat_channels() && output.has_flat_channels()) {
      input.flatten_channels();
      output.flatten_channels();
    }
    const int64_t pixels = input.height * input.width + output.height * output.width;
    const int64_t width = element_size(dtype);
    stacks = pixels <= kStackPixels && input.channels * width >= kStackBytes / 2;
    if (!stacks) return;
    depth = std::min(kStackBytes / width, input.channels);
    from = dtype;
  }

  int64_t planes_per_sample() const { return ceil_div(input.channels, depth); }

  /// A plane's rows from `row` on, whose elements run through the channels of each pixel.
  Matrix rows_of(const Images& images, int64_t plane, int64_t row) const {
    const int64_t planes = planes_per_sample();
    return {images.at(plane / planes, plane % planes, row), images.row_stride,
            images.column_stride};
  }

  Images output;
  Images input;
  ScalarType dtype;  ///< Of the sums.
  ScalarType from;   ///< Of the planes.
  FilterTable y;
  FilterTable x;
  int64_t depth = 1;
  bool stacks = false;  ///< Whether planes are interleaved copies of small channels.
  bool splits = false;  ///< Whether the channels of a plane are separate in the output.
  int64_t pairs = 0;    ///< For weigh_short_taps, if that does the horizontal pass.
  int64_t band;
  Order order = Order::RowsFirst;
};

class Worker {
 public:
  explicit Worker(const Resampling& all)
      : all_(all),
        width_(element_size(all.dtype)),
        in_length_(all.input.width * all.depth),
        out_length_(all.output.width * all.depth),
        band_(all.band) {}

  /// Computes rows [first, last) of a plane. Here and below, `out` begins at row `first`.
  void resize(const Matrix& out, const Matrix& in, int64_t first, int64_t last) {
    switch (all_.order) {
      case Order::RowsFirst: return stretch_then_blend(out, in, first, last);
      case Order::ColumnsFirst: return shrink_then_stretch(out, in, first, last);
      case Order::AtOnce: return blend_pixels(out, in, first, last);
    }
  }

  void resize_and_split(int64_t sample, const Matrix& in, int64_t first, int64_t last) {
    constexpr int64_t kRows = 2 * kBand;
    const Matrix out = rows_in(stack_out_, std::min(kRows, last - first), out_length_);
    for (; first < last; first += kRows) {
      const int64_t count = std::min(kRows, last - first);
      resize(out, in, first, first + count);
      convert_box(all_.output.box(sample, 0, first, 0),
                  {out.data, all_.from, {1, out_length_, all_.depth}},
                  {all_.depth, count, all_.output.width});
    }
  }

  void resize_stack(int64_t plane) {
    const Images& input = all_.input;
    const Images& output = all_.output;
    const int64_t sample = plane / all_.planes_per_sample();
    const int64_t channel = plane % all_.planes_per_sample() * all_.depth;
    const int64_t channels = std::min(all_.depth, input.channels - channel);
    const Matrix in = rows_in(stack_in_, input.height, in_length_);
    const Matrix out = rows_in(stack_out_, output.height, out_length_);
    if (channels < all_.depth)
      std::memset(in.data, 0, static_cast<size_t>(input.height * in_length_ * width_));
    convert_box({in.data, all_.dtype, {1, in_length_, all_.depth}},
                input.box(sample, channel, 0, 0), {channels, input.height, input.width});
    resize(out, in, 0, output.height);
    convert_box(output.box(sample, channel, 0, 0),
                {out.data, all_.dtype, {1, out_length_, all_.depth}},
                {channels, output.height, output.width});
  }

  /// The horizontal pass alone, for rows [first, last).
  void stretch_rows(const Matrix& out, const Matrix& in, int64_t first, int64_t last) {
    const ScalarType dtype = all_.from;
    for (; first < last; first += band_) {
      stretch(row_of(out, dtype, first), dtype, row_of(in, dtype, first), dtype,
              std::min(band_, last - first));
    }
  }

 private:
  /// Both passes as one sum, for long pixels with few taps.
  void blend_pixels(const Matrix& out, const Matrix& in, int64_t first, int64_t last) {
    const FilterTable& y = all_.y;
    const FilterTable& x = all_.x;
    const int64_t pixels = all_.output.width;
    const int64_t most = y.most_taps * x.starts[pixels];
    auto* starts =
        static_cast<int64_t*>(lists_.reserve((pixels + 1 + most) * int64_t{sizeof(int64_t)}));
    int64_t* offsets = starts + pixels + 1;
    visit_float_or_double(all_.dtype, [&]<class T>() {
      auto* weights = static_cast<T*>(sums_.reserve(most * width_));
      const auto* across = static_cast<const T*>(x.weights);
      int64_t listed = 0;  // The vertical taps that the offsets are for.
      for (int64_t row = first; row < last; ++row) {
        const int64_t count = y.starts[row + 1] - y.starts[row];
        if (count != listed) {
          listed = count;
          for (int64_t o = 0; o <= pixels; ++o) starts[o] = x.starts[o] * count;
          for (int64_t t = 0; t < x.starts[pixels]; ++t) {
            for (int64_t i = 0; i < count; ++i)
              offsets[t * count + i] = i * in.row_stride + x.indices[t] * all_.depth;
          }
        }
        for (int64_t i = 0; i < count; ++i) {
          const T down = static_cast<const T*>(y.weights)[y.starts[row] + i];
          for (int64_t t = 0, end = x.starts[pixels]; t < end; ++t)
            weights[t * count + i] = down * across[t];
        }
        weigh_taps(
            all_.dtype,
            {row_of(out, all_.dtype, row - first).data,
             row_of(in, all_.dtype, y.first_input(row)).data, all_.depth, pixels, starts, offsets},
            weights);
      }
    });
  }

  /// The faster order when rows become fewer.
  void shrink_then_stretch(const Matrix& out, const Matrix& in, int64_t first, int64_t last) {
    const Matrix band = rows_in(band_rows_, band_, in_length_);
    for (int64_t row = first; row < last; row += band_) {
      const int64_t count = std::min(band_, last - row);
      const FilterTable& y = all_.y;
      weigh(y,
            {band.data, in.data, in_length_, count, y.starts + row, y.indices, 0, in.row_stride});
      stretch(row_of(out, all_.from, row - first), all_.from, band, all_.dtype, count);
    }
  }

  /// Keeps the latest stretched rows in a ring, and skips those that no output reads.
  void stretch_then_blend(const Matrix& out, const Matrix& in, int64_t first, int64_t last) {
    const FilterTable& y = all_.y;
    const int64_t capacity = (ceil_div(y.most_taps, band_) + 1) * band_;
    const Matrix ring = rows_in(ring_, capacity, out_length_);
    const int64_t first_tap = y.starts[first];
    const int64_t taps = y.starts[last] - first_tap;
    // Each input row that is read, the place in the ring of each tap's, and each output's first
    // tap.
    auto* rows = static_cast<int64_t*>(lists_.reserve((3 * taps + 1) * int64_t{sizeof(int64_t)}));
    int64_t* places = rows + taps;
    int64_t* starts = places + taps;
    if (listed_ != Span{first, last}) {
      listed_ = {first, last};
      needed_ = 0;
      for (int64_t t = 0, next = 0; t < taps; ++t) {
        const int64_t row = y.indices[first_tap + t];
        if (needed_ == 0 || row > rows[needed_ - 1]) {
          rows[needed_++] = row;
          next = next == capacity ? 1 : next + 1;
        }
        const int64_t place = next - 1 - (rows[needed_ - 1] - row);
        places[t] = place < 0 ? place + capacity : place;
      }
      for (int64_t o = first; o <= last; ++o) starts[o - first] = y.starts[o] - first_tap;
    }

    const bool is_direct = all_.from == all_.dtype && out.column_stride == 1 &&
                           (out.row_stride == out_length_ || last - first == 1);
    const int64_t most_rows =
        is_direct ? last : std::max<int64_t>(kChunkBytes / (out_length_ * width_), 1);
    const Matrix sums = rows_in(band_rows_, is_direct ? 0 : most_rows, out_length_);
    for (int64_t o = first, done = 0; o < last;) {
      while (done == 0 || rows[done - 1] < y.last_input(o)) {
        const int64_t count = std::min(band_, needed_ - done);
        stretch(row_of(ring, all_.dtype, done % capacity), all_.dtype,
                gather(in, rows + done, count), all_.from, count);
        done += count;
      }
      int64_t ready = 1;
      while (ready < most_rows && o + ready < last && y.last_input(o + ready) <= rows[done - 1])
        ++ready;
      const Matrix target = row_of(out, all_.from, o - first);
      weigh(y,
            {is_direct ? target.data : sums.data, ring.data, out_length_, ready,
             starts + (o - first), places, 0, out_length_},
            first_tap);
      if (!is_direct) convert_matrix(target, all_.from, sums, all_.dtype, ready, out_length_);
      o += ready;
    }
  }

  static Matrix row_of(const Matrix& matrix, ScalarType dtype, int64_t row, int64_t column = 0) {
    return part_of(matrix, element_size(dtype), 0, row, column);
  }

  Matrix rows_in(Buffer& buffer, int64_t rows, int64_t length) const {
    return {buffer.reserve(checked_mul(rows * width_, length)), length, 1};
  }

  void weigh(const FilterTable& table, const Taps& taps, int64_t first_tap = 0) const {
    const void* weights =
        static_cast<char*>(table.weights) + first_tap * element_size(table.weight_dtype);
    if (all_.dtype != kByte) return weigh_taps(all_.dtype, taps, weights);
    weigh_byte_taps(taps, static_cast<const int16_t*>(weights), table.fraction_bits);
  }

  /// Rising rows of the input as one matrix.
  Matrix gather(const Matrix& in, const int64_t* rows, int64_t count) {
    const ScalarType dtype = all_.from;
    if (rows[count - 1] - rows[0] == count - 1) return row_of(in, dtype, rows[0]);
    const Matrix copy = rows_in(gathered_, count, in_length_);
    for (int64_t r = 0; r < count; ++r) {
      convert_matrix(row_of(copy, dtype, r), dtype, row_of(in, dtype, rows[r]), dtype, 1,
                     in_length_);
    }
    return copy;
  }

  /// The horizontal pass over a band of `count` rows.
  void stretch(const Matrix& out, ScalarType to, const Matrix& in, ScalarType from, int64_t count) {
    const FilterTable& x = all_.x;
    const int64_t depth = all_.depth;
    const int64_t pixels = all_.output.width;
    if (all_.pairs > 0) {
      for (int64_t r = 0; r < count; ++r) {
        weigh_short_taps(
            to,
            {row_of(out, to, r).data, row_of(in, from, r).data, depth, pixels, x.starts, x.indices},
            all_.pairs, x.weights);
      }
      return;
    }
    const int64_t line = depth * count;
    const int64_t budget = std::max(kChunkBytes / (line * width_), 4 * x.most_taps);
    const int64_t step = std::max<int64_t>(16, budget / ceil_div(all_.input.width, pixels) & -16);
    const auto transposed = [&](Buffer& buffer, int64_t size) {
      return Matrix{buffer.reserve(size * line * width_), count, 1};
    };
    for (int64_t first = 0; first < pixels; first += step) {
      const int64_t outputs = std::min(step, pixels - first);
      const int64_t origin = x.first_input(first);
      const int64_t inputs = x.last_input(first + outputs - 1) + 1 - origin;
      const Matrix source = row_of(in, from, 0, origin * depth);
      const Matrix target = row_of(out, to, 0, first * depth);
      // A single row is its own transpose.
      const bool reads_directly = count == 1 && from == all_.dtype && in.column_stride == 1;
      const bool writes_directly = count == 1 && to == all_.dtype && out.column_stride == 1;
      const Matrix lines = reads_directly ? source : transposed(lines_, inputs);
      const Matrix sums = writes_directly ? target : transposed(sums_, outputs);
      if (!reads_directly)
        convert_matrix(lines, all_.dtype, source.transposed(), from, inputs * depth, count);
      if (count > 1 && first + outputs < pixels) {
        const int64_t next = origin + inputs;
        prefetch_rows(row_of(in, from, 0, next * depth), element_size(from), count,
                      std::min(inputs, all_.input.width - next) * depth);
        prefetch_rows(target, element_size(to), count, outputs * depth);
      }
      weigh(x, {sums.data, lines.data, line, outputs, x.starts + first, x.indices, origin, line});
      if (!writes_directly)
        convert_matrix(target, to, sums.transposed(), all_.dtype, count, outputs * depth);
    }
  }

  const Resampling& all_;
  int64_t width_;
  int64_t in_length_;
  int64_t out_length_;
  int64_t band_;
  Span listed_{};  // The outputs that lists_ is for, and how many rows they read.
  int64_t needed_ = 0;
  Buffer band_rows_, ring_, lists_, gathered_, lines_, sums_, stack_in_, stack_out_;
};

}  // namespace

void resample(const TensorBase& result, const TensorBase& input, Filter filter,
              std::optional<double> y_scale, std::optional<double> x_scale) {
  const Images targets(result, 2);
  const Images sources(input, 2);
  if (resample_signals(targets, sources, filter, x_scale)) return;
  const Resampling all(targets, sources, filter, y_scale, x_scale);
  const int64_t planes = all.input.samples * all.planes_per_sample();
  const int64_t height = all.output.height;
  const int64_t work =
      all.output.width * all.depth +
      std::min(all.input.width * all.depth, kGrainSize) * std::min(all.y.most_taps, kGrainSize);
  if (all.stacks) {
    return parallel_for(0, planes, grain_for(work * height), [&](int64_t first, int64_t last) {
      Worker worker(all);
      for (; first < last; ++first) worker.resize_stack(first);
    });
  }
  if (height == 1 && all.input.height == 1 && all.input.samples == 1 && all.depth == 1) {
    const auto as_rows = [](const Images& images) {
      return Matrix{images.data, images.channel_stride, images.column_stride};
    };
    return parallel_for(0, planes, grain_for(work), [&](int64_t first, int64_t last) {
      Worker(all).stretch_rows(as_rows(all.output), as_rows(all.input), first, last);
    });
  }
  parallel_for(0, planes * height, grain_for(work), [&](int64_t row, int64_t last) {
    Worker worker(all);
    while (row < last) {
      const int64_t first = row % height;
      const int64_t end = std::min(height, first + last - row);
      const int64_t plane = row / height;
      const Matrix in = all.rows_of(all.input, plane, 0);
      all.splits ? worker.resize_and_split(plane, in, first, end)
                 : worker.resize(all.rows_of(all.output, plane, first), in, first, end);
      row += end - first;
    }
  });
}

}  // namespace tensel::cpu
