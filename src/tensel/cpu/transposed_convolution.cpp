// A matrix product gives what each input pixel adds at each tap, a band of pixels at a time.
#include "tensel/cpu/buffer.h"
#include "tensel/cpu/copy.h"
#include "tensel/cpu/images.h"
#include "tensel/ops/kernels/convolution.h"
#include "tensel/runtime/parallel.h"

namespace tensel::cpu {
namespace {

/// Adds a row of `terms` for each tap, with a column for each of `pixels`, to one output plane.
/// `window` is that of the convolution which would undo the change of size.
template <class T>
void scatter_terms(const Matrix& plane, const Matrix& terms, const Window& window, Span pixels) {
  const Axis& y = window.y;
  const Axis& x = window.x;
  const int64_t step = x.step(plane.column_stride);
  const Span all_rows{pixels.first / x.output, ceil_div(pixels.last, x.output)};
  const T* tap_terms = static_cast<const T*>(terms.data);
  for (int64_t ty = 0; ty < y.taps; ++ty) {
    const Span rows = y.inside(ty, all_rows);
    for (int64_t tx = 0; tx < x.taps; ++tx, tap_terms += terms.row_stride) {
      const Span columns = x.inside(tx, {0, x.output});
      for (int64_t row = rows.first; row < rows.last; ++row) {
        const int64_t start = row * x.output - pixels.first;
        const int64_t first = std::max(columns.first, -start);
        const int64_t count = std::min(columns.last, pixels.size() - start) - first;
        if (count <= 0) continue;
        const T* in = tap_terms + (start + first);
        T* out = static_cast<T*>(plane.data) + y.position(row, ty) * plane.row_stride +
                 x.position(first, tx) * plane.column_stride;
        if (step == 1) {
#pragma omp simd
          for (int64_t i = 0; i < count; ++i) out[i] += in[i];
        } else {
#pragma GCC unroll 4
          for (int64_t i = 0; i < count; ++i) out[i * step] += in[i];
        }
      }
    }
  }
}

}  // namespace

void convolve_transposed(const TensorBase& result, const TensorBase& input,
                         const TensorBase& weight, const TensorBase& bias, IntList window,
                         int64_t groups) {
  const Window geometry = Window::unpack(window);
  const int64_t rank = geometry.rank;
  const TensorBase flat =
      Images(input, rank).has_flat_planes() ? input : packed(input, input.dtype());
  const Images images(flat, rank);
  const Images output(result, rank);
  const ScalarType dtype = is_floating(output.dtype) ? math_dtype(output.dtype) : kLong;
  const int64_t width = element_size(dtype);
  const auto scatter = dtype == kFloat    ? scatter_terms<float>
                       : dtype == kDouble ? scatter_terms<double>
                                          : scatter_terms<uint64_t>;
  const Parameters weights(weight, dtype);
  const int64_t members = images.channels / groups;
  const int64_t filters = output.channels / groups;
  const int64_t taps = geometry.taps();
  const int64_t area = output.height * output.width;
  const EvenParts chunks(filters, ceil_div(96, taps));
  const EvenParts bands(images.height * images.width,
                        std::max<int64_t>(128, kGrainSize / (chunks.step * taps)));
  const bool is_direct = dtype == output.dtype && result.is_contiguous();

  const int64_t work = std::min(chunks.step * taps, kGrainSize) * std::min(bands.size, kGrainSize) *
                       (2 + members / 16);
  parallel_for(
      0, output.samples * groups * chunks.count, grain_for(work), [&](int64_t first, int64_t last) {
        Buffer planes, staged, products;
        const Matrix terms{products.reserve(chunks.step * taps * (bands.step + 16) * width),
                           (bands.step + 15) & -16, 1};
        for (int64_t task = first; task < last; ++task) {
          const int64_t sample = task / chunks.count / groups;
          const int64_t group = task / chunks.count % groups;
          const Span chunk = chunks[task % chunks.count];
          const int64_t channel = group * filters + chunk.first;
          const Matrix target{output.at(sample, channel), output.channel_stride,
                              output.pixel_stride()};
          const Matrix sums{is_direct ? target.data : planes.reserve(chunk.size() * area * width),
                            area, 1};
          int64_t zero = 0;
          const Matrix biases = bias.defined() ? part_of({bias.data_ptr(), bias.stride(0)},
                                                         bias.element_size(), 0, channel, 0)
                                               : Matrix{&zero};
          convert_matrix(sums, dtype, biases, output.dtype, chunk.size(), area);

          const Matrix a = part_of({weights.data(), 1, filters * taps}, width, 0,
                                   chunk.first * taps, group * members);
          for (int64_t band = 0; band < bands.count; ++band) {
            const Span pixels = bands[band];
            Matrix b = part_of(
                {images.at(sample, group * members), images.channel_stride, images.pixel_stride()},
                input.element_size(), 0, 0, pixels.first);
            if (images.dtype != dtype) {
              const Matrix narrow = std::exchange(
                  b, {staged.reserve(members * pixels.size() * width), pixels.size(), 1});
              convert_matrix(b, dtype, narrow, images.dtype, members, pixels.size());
            }
            gemm(dtype, {1, chunk.size() * taps, pixels.size(), members}, a, b, terms);
            for (int64_t c = 0; c < chunk.size(); ++c) {
              scatter({part_of(sums, width, 0, c, 0).data, output.width, 1},
                      part_of(terms, width, 0, c * taps, 0), geometry, pixels);
            }
          }
          if (!is_direct) convert_matrix(target, output.dtype, sums, dtype, chunk.size(), area);
        }
      });
}

}  // namespace tensel::cpu
