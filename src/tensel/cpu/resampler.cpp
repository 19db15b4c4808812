// Both passes are weighted sums of whole lines. The vertical pass has rows for lines. For the
// horizontal pass a band of rows is transposed, so that each pixel becomes a line.
#include "tensel/cpu/resampler.h"

#include "tensel/cpu/filter_table.h"
#include "tensel/cpu/images.h"
#include "tensel/cpu/tap_kernels.h"
#include "tensel/runtime/parallel.h"

namespace tensel::cpu {
namespace {

constexpr int64_t kBand = 32;
/// How much of a band is transposed at once, to stay in L1.
constexpr int64_t kChunkBytes = 16384;

/// What all threads share. A plane is one channel, or all of them where they are interleaved.
struct Resampling {
  Resampling(const TensorBase& result, const TensorBase& source, Filter filter,
             std::optional<double> y_scale, std::optional<double> x_scale)
      : output(result, 2),
        input(source, 2),
        dtype(math_dtype(input.dtype)),
        y(filter, input.dtype, input.height, output.height, y_scale),
        x(filter, input.dtype, input.width, output.width, x_scale) {
    const auto interleaves = [](const Images& images) {
      return images.channel_stride == 1 &&
             (images.width == 1 || images.column_stride == images.channels);
    };
    if (interleaves(input) && interleaves(output)) {
      depth = input.channels;
      input.column_stride = output.column_stride = 1;
    }
  }

  /// A plane's rows, whose elements run through the channels of each pixel.
  Matrix plane_of(const Images& images, int64_t plane) const {
    const int64_t planes = images.channels / depth;
    return {images.at(plane / planes, plane % planes), images.row_stride, images.column_stride};
  }

  Images output;
  Images input;
  ScalarType dtype;  ///< Of the sums.
  FilterTable y;
  FilterTable x;
  int64_t depth = 1;
};

class Worker {
 public:
  explicit Worker(const Resampling& all)
      : all_(all),
        width_(element_size(all.dtype)),
        in_length_(all.input.width * all.depth),
        out_length_(all.output.width * all.depth),
        band_(all.depth * width_ >= 128 ? 1
              : width_ == 1             ? 2 * kBand
                                        : kBand) {}

  /// The faster order when rows become fewer.
  void shrink_then_stretch(const Matrix& out, const Matrix& in, int64_t first, int64_t last) {
    const Matrix band = rows_in(band_rows_, band_, in_length_);
    for (; first < last; first += band_) {
      const int64_t count = std::min(band_, last - first);
      const FilterTable& y = all_.y;
      weigh(y,
            {band.data, in.data, in_length_, count, y.starts + first, y.indices, 0, in.row_stride});
      stretch(row_of(out, all_.output.dtype, first), all_.output.dtype, band, all_.dtype, count);
    }
  }

  /// Keeps the latest stretched rows in a ring, and skips those that no output reads.
  void stretch_then_blend(const Matrix& out, const Matrix& in, int64_t first, int64_t last) {
    const FilterTable& y = all_.y;
    const int64_t capacity = (ceil_div(y.most_taps, band_) + 1) * band_;
    const Matrix ring = rows_in(ring_, capacity, out_length_);
    const int64_t first_tap = y.starts[first];
    // Each input row that is read, and the place in the ring of each tap's.
    auto* rows = static_cast<int64_t*>(
        lists_.reserve(2 * (y.starts[last] - first_tap) * int64_t{sizeof(int64_t)}));
    int64_t* places = rows + y.starts[last] - first_tap;
    int64_t needed = 0;
    for (int64_t t = first_tap; t < y.starts[last]; ++t) {
      if (needed == 0 || y.indices[t] > rows[needed - 1]) rows[needed++] = y.indices[t];
      places[t - first_tap] = (needed - 1 - (rows[needed - 1] - y.indices[t])) % capacity;
    }

    const bool is_direct = all_.output.dtype == all_.dtype && out.column_stride == 1;
    const Matrix sums = rows_in(band_rows_, is_direct ? 0 : 1, out_length_);
    int64_t done = 0;
    for (int64_t o = first; o < last; ++o) {
      while (done == 0 || rows[done - 1] < y.last_input(o)) {
        const int64_t count = std::min(band_, needed - done);
        stretch(row_of(ring, all_.dtype, done % capacity), all_.dtype,
                gather(in, rows + done, count), all_.input.dtype, count);
        done += count;
      }
      const Matrix target = row_of(out, all_.output.dtype, o);
      const int64_t starts[] = {y.starts[o] - first_tap, y.starts[o + 1] - first_tap};
      weigh(y,
            {is_direct ? target.data : sums.data, ring.data, out_length_, 1, starts, places, 0,
             out_length_},
            first_tap);
      if (!is_direct) convert_matrix(target, all_.output.dtype, sums, all_.dtype, 1, out_length_);
    }
  }

 private:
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
    const ScalarType dtype = all_.input.dtype;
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
    const int64_t line = depth * count;
    const int64_t pixels = all_.output.width;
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
  Buffer band_rows_, ring_, lists_, gathered_, lines_, sums_;
};

}  // namespace

void resample(const TensorBase& result, const TensorBase& input, Filter filter,
              std::optional<double> y_scale, std::optional<double> x_scale) {
  const Resampling all(result, input, filter, y_scale, x_scale);
  const int64_t height = all.output.height;
  // Bytes are rounded after each pass, so they keep to PyTorch's order.
  const bool shrinks = height < all.input.height && all.dtype != kByte &&
                       all.input.dtype == all.dtype && all.input.column_stride == 1;
  const int64_t length = all.output.width * all.depth;
  const int64_t work = length + std::min(all.input.width * all.depth, kGrainSize) *
                                    std::min(all.y.most_taps, kGrainSize);
  parallel_for(0, result.numel() / length, grain_for(work), [&](int64_t row, int64_t last) {
    Worker worker(all);
    while (row < last) {
      const Matrix out = all.plane_of(all.output, row / height);
      const Matrix in = all.plane_of(all.input, row / height);
      const int64_t first = row % height;
      const int64_t end = std::min(height, first + last - row);
      shrinks ? worker.shrink_then_stretch(out, in, first, end)
              : worker.stretch_then_blend(out, in, first, end);
      row += end - first;
    }
  });
}

}  // namespace tensel::cpu
