// A task is one block of tiles and one panel of filters: a small matrix product for each point.
#include "tensel/cpu/winograd.h"

#include <atomic>
#include <cstring>

#include "tensel/cpu/buffer.h"
#include "tensel/cpu/copy.h"
#include "tensel/cpu/gemm_plan.h"
#include "tensel/cpu/winograd_kernels.h"
#include "tensel/runtime/parallel.h"

namespace tensel::cpu {
namespace {

constexpr int64_t kBlockTiles = 64;
constexpr int64_t kChunkDepth = 128;
constexpr int64_t kLine =
    16;  // Added to the strides of points, to spread them over the cache's sets.

/// What all threads share.
struct Plan {
  Plan(const Images& out, const Images& in, const TensorBase& weights, const TensorBase& bias,
       const Window& geometry)
      : output(out),
        input(in),
        weight(weights, 2),
        window(geometry),
        dtype(math_dtype(in.dtype)),
        width(element_size(dtype)),
        products(gemm_kernels(dtype)),
        transforms(winograd_kernels(dtype)),
        panel(products.panel_columns),
        columns(ceil_div(out.width, 2), kBlockTiles / 2),
        rows(ceil_div(out.height, 2), kBlockTiles / columns.step),
        samples(out.samples, kBlockTiles / (columns.step * rows.step)),
        panels(ceil_div(out.channels, panel)),
        chunks(in.channels, kChunkDepth),
        biases(panels * panel * width) {
    std::memset(biases.data(), 0, static_cast<size_t>(panels * panel * width));
    if (!bias.defined()) return;
    convert_matrix({biases.data(), 0, 1}, dtype, {bias.data_ptr(), 0, bias.stride(0)}, bias.dtype(),
                   1, out.channels);
  }

  int64_t blocks() const { return samples.count * rows.count * columns.count; }
  Span filters_of(int64_t index) const {
    return {index * panel, std::min(output.channels, (index + 1) * panel)};
  }
  int64_t padded(int64_t channels) const { return pad_to(channels, products.lanes); }
  PointMatrices filter_matrices(void* data) const {
    return {data, chunks.step * panel + kLine, panel};
  }
  int64_t chunk_bytes() const {
    return kWinogradPoints * filter_matrices(nullptr).point_stride * width;
  }

  /// Transforms one chunk of the input channels of a panel's filters.
  void transform_filters(void* target, Span filters, Span channels) const {
    constexpr int64_t kStep = 16;  // Channels that are transposed at once.
    const int64_t lanes = padded(filters.size());
    const Scratch<char> staged(kStep * 9 * lanes * width);
    if (lanes > filters.size())
      std::memset(staged.data(), 0, static_cast<size_t>(kStep * 9 * lanes * width));
    for (int64_t done = 0; done < channels.size(); done += kStep) {
      const int64_t depth = std::min(kStep, channels.size() - done);
      char* from = weight.at(filters.first, channels.first + done);
      const int64_t tap_stride = weight.column_stride;
      if (weight.channel_stride == 9 * tap_stride) {
        convert_matrix({staged.data(), lanes, 1}, dtype, {from, tap_stride, weight.sample_stride},
                       weight.dtype, depth * 9, filters.size());
      } else {
        convert_box({staged.data(), dtype, {9 * lanes, lanes, 1}},
                    {from, weight.dtype, {weight.channel_stride, tap_stride, weight.sample_stride}},
                    {depth, 9, filters.size()});
      }
      transforms.transform_filters(
          filter_matrices(static_cast<char*>(target) + done * panel * width), staged.data(), depth,
          lanes);
    }
  }

  const Images& output;
  const Images& input;
  Images weight;
  const Window& window;
  ScalarType dtype;
  int64_t width;
  const GemmKernels& products;
  const WinogradKernels& transforms;
  int64_t panel;
  EvenParts columns;  ///< Of tiles, into blocks.
  EvenParts rows;
  EvenParts samples;
  int64_t panels;
  EvenParts chunks;
  Scratch<char> biases;
  char* transformed = nullptr;  ///< Every chunk of every panel, if they are made in advance.
};

class Worker {
 public:
  explicit Worker(const Plan& plan) : plan_(plan) {}

  /// Returns whether the results are finite.
  bool compute(int64_t block, int64_t panel) {
    if (block != block_) load(block);
    const Plan& plan = plan_;
    const Span filters = plan.filters_of(panel);
    const int64_t lanes = plan.padded(filters.size());
    const PointMatrices sums = matrices(sums_, plan.panel);
    const auto at = [&](const PointMatrices& all, int64_t point, int64_t column = 0) {
      return part_of({all.data, all.row_stride, 1, all.point_stride}, plan.width, point, 0, column);
    };
    for (int64_t chunk = 0; chunk < plan.chunks.count; ++chunk) {
      const Span channels = plan.chunks[chunk];
      const PointMatrices weights = plan.filter_matrices(fetch_filters(panel, chunk));
      for (int64_t point = 0; point < kWinogradPoints; ++point) {
        const Matrix c = at(sums, point);
        prefetch(filters, chunk, point);
        plan.products.outer({{1, tiles(), lanes, channels.size()},
                             1,
                             at(inputs_, point, channels.first),
                             at(weights, point),
                             chunk > 0,
                             chunk > 0 ? c : Matrix(),
                             c},
                            0);
      }
    }
    return store(sums, filters, lanes);
  }

 private:
  int64_t tiles() const { return samples_.size() * rows_.size() * columns_.size(); }

  PointMatrices matrices(Buffer& buffer, int64_t row_stride) const {
    const int64_t point_stride = (tiles() * row_stride + kLine - 1) / kLine * kLine | kLine;
    return {buffer.reserve(kWinogradPoints * point_stride * plan_.width), point_stride, row_stride};
  }

  /// The rows of a sample's tiles.
  PointMatrices of_sample(PointMatrices all, int64_t sample) const {
    const int64_t tile = (sample - samples_.first) * rows_.size() * columns_.size();
    all.data = static_cast<char*>(all.data) + tile * all.row_stride * plan_.width;
    return all;
  }

  /// Spreads over the products the loading of what the next transposes will touch.
  void prefetch(Span filters, int64_t chunk, int64_t point) const {
    const Plan& plan = plan_;
    const bool is_last = chunk + 1 == plan.chunks.count;
    const int64_t width = element_size(plan.output.dtype);
    for (int64_t f = filters.first + point; f < filters.last; f += kWinogradPoints) {
      if (is_last) {
        const Matrix plane{plan.output.at(samples_.first, f, 2 * rows_.first, 2 * columns_.first),
                           plan.output.row_stride, plan.output.column_stride};
        prefetch_rows(plane, width, 2 * rows_.size() - 1, 2 * columns_.size() - 1);
      }
      const int64_t next = is_last ? f + plan.panel : f;
      if (plan.transformed != nullptr || plan.weight.channel_stride != 9 ||
          next >= plan.weight.samples)
        continue;
      const Span channels = plan.chunks[is_last ? 0 : chunk + 1];
      prefetch_rows({plan.weight.at(next, channels.first), 0, 1}, width, 1, 9 * channels.size());
    }
  }

  void* fetch_filters(int64_t panel, int64_t chunk) {
    if (plan_.transformed != nullptr)
      return plan_.transformed + (panel * plan_.chunks.count + chunk) * plan_.chunk_bytes();
    void* target = filters_.reserve(plan_.chunk_bytes());
    plan_.transform_filters(target, plan_.filters_of(panel), plan_.chunks[chunk]);
    return target;
  }

  void load(int64_t block) {
    const Plan& plan = plan_;
    const Images& input = plan.input;
    block_ = block;
    columns_ = plan.columns[block % plan.columns.count];
    rows_ = plan.rows[block / plan.columns.count % plan.rows.count];
    samples_ = plan.samples[block / plan.columns.count / plan.rows.count];
    const int64_t channels = plan.padded(input.channels);
    inputs_ = matrices(input_memory_, channels);

    const Span ys{2 * rows_.first, 2 * rows_.last + 2};
    const Span xs{2 * columns_.first, 2 * columns_.last + 2};
    const int64_t pitch = xs.size() * channels;
    const int64_t bytes = ys.size() * pitch * plan.width;
    auto* pixels = static_cast<char*>(pixels_.reserve(bytes));
    std::memset(pixels, 0, static_cast<size_t>(bytes));
    const Span y = plan.window.y.inside(0, ys);
    const Span x = plan.window.x.inside(0, xs);
    for (int64_t sample = samples_.first; sample < samples_.last; ++sample) {
      if (y.size() > 0 && x.size() > 0) {
        const int64_t corner = (y.first - ys.first) * pitch + (x.first - xs.first) * channels;
        convert_box(
            {pixels + corner * plan.width, plan.dtype, {1, pitch, channels}},
            input.box(sample, 0, y.first - plan.window.y.padding, x.first - plan.window.x.padding),
            {input.channels, y.size(), x.size()});
      }
      plan.transforms.transform_inputs(of_sample(inputs_, sample),
                                       {pixels, rows_.size(), columns_.size(), channels});
    }
  }

  bool store(const PointMatrices& sums, Span filters, int64_t lanes) {
    const Plan& plan = plan_;
    const int64_t pitch = 2 * columns_.size() * lanes;
    void* pixels = pixels_.reserve(2 * rows_.size() * pitch * plan.width);
    const int64_t height = std::min(2 * rows_.last, plan.output.height) - 2 * rows_.first;
    const int64_t width = std::min(2 * columns_.last, plan.output.width) - 2 * columns_.first;
    for (int64_t sample = samples_.first; sample < samples_.last; ++sample) {
      if (!plan.transforms.transform_outputs({pixels, rows_.size(), columns_.size(), lanes},
                                             of_sample(sums, sample),
                                             plan.biases.data() + filters.first * plan.width)) {
        return false;
      }
      convert_box(plan.output.box(sample, filters.first, 2 * rows_.first, 2 * columns_.first),
                  {pixels, plan.dtype, {1, pitch, lanes}}, {filters.size(), height, width});
    }
    return true;
  }

  const Plan& plan_;
  int64_t block_ = -1;
  Span samples_{};
  Span rows_{};
  Span columns_{};
  PointMatrices inputs_{};
  Buffer pixels_, input_memory_, filters_, sums_;
};

}  // namespace

bool suits_winograd(const Images& output, const Images& input, const Window& window) {
  const auto suits = [](const Axis& axis) {
    return axis.taps == 3 && axis.stride == 1 && axis.dilation == 1 && axis.output > 2;
  };
  return suits(window.y) && suits(window.x) && is_floating(input.dtype) && input.channels >= 16 &&
         output.channels >= 16 && output.samples * output.height * output.width >= 36;
}

bool convolve_winograd(const Images& output, const Images& input, const TensorBase& weight,
                       const TensorBase& bias, const Window& window) {
  const TensorBase filters =
      Images(weight, 2).has_flat_planes() ? weight : packed(weight, weight.dtype());
  Plan plan(output, input, filters, bias, window);
  Buffer transformed;
  if (plan.blocks() > 2) {
    const int64_t count = plan.panels * plan.chunks.count;
    plan.transformed = static_cast<char*>(transformed.reserve(count * plan.chunk_bytes()));
    parallel_for(0, count, grain_for(plan.chunk_bytes() / 4), [&](int64_t first, int64_t last) {
      for (int64_t i = first; i < last; ++i) {
        plan.transform_filters(plan.transformed + i * plan.chunk_bytes(),
                               plan.filters_of(i / plan.chunks.count),
                               plan.chunks[i % plan.chunks.count]);
      }
    });
  }
  std::atomic<bool> is_finite = true;
  const int64_t work =
      plan.samples.step * plan.rows.step * plan.columns.step * plan.panel * input.channels;
  parallel_for(0, plan.blocks() * plan.panels, grain_for(work), [&](int64_t first, int64_t last) {
    Worker worker(plan);
    for (int64_t task = first; task < last && is_finite; ++task) {
      if (!worker.compute(task / plan.panels, task % plan.panels)) is_finite = false;
    }
  });
  return is_finite;
}

}  // namespace tensel::cpu
