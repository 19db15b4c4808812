#include "tensel/cpu/indirect_convolution.h"

#include <cstring>

#include "tensel/cpu/buffer.h"
#include "tensel/cpu/copy.h"
#include "tensel/cpu/gemm_plan.h"
#include "tensel/runtime/highway_targets.h"
#include "tensel/runtime/parallel.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensel/cpu/indirect_convolution.cpp"
#include <hwy/foreach_target.h>

#include "tensel/cpu/gemm_lanes.h"

HWY_BEFORE_NAMESPACE();
namespace tensel::cpu::HWY_NAMESPACE {
namespace {

/// Computes the filters from `first` on: `Vectors` vectors of them, and then fewer.
template <class T, int Vectors = kPanelVectors<T>>
void multiply_windows(const WindowProduct& product, int64_t first) {
  constexpr int kRows = Vectors == 1 ? 8 : kTileRows;
  const bool fits = product.filters - first > (Vectors - 1) * kLanes<T>;
  for (int64_t next = 0; fits && next < product.windows; next += kRows) {
    const int64_t window = product.is_exact ? std::min(next, product.windows - kRows) : next;
    const T* corners[kRows];
    Vec<T> sums[kRows][Vectors];
    const T* initial =
        static_cast<const T*>(product.initial) + window * product.initial_stride + first;
#pragma GCC unroll 8
    for (int r = 0; r < kRows; ++r, initial += product.initial_stride) {
      corners[r] = opaque(static_cast<const T*>(product.pixels) + product.corners[window + r]);
#pragma GCC unroll 4
      for (int v = 0; v < Vectors; ++v) sums[r][v] = lanes::load(initial + v * kLanes<T>);
    }
    const T* weights = static_cast<const T*>(product.panel) + first;
    const int64_t* offset = product.offsets;
    for (const int64_t* end = offset + product.depth; offset < end; ++offset) {
      Vec<T> row[Vectors];
#pragma GCC unroll 4
      for (int v = 0; v < Vectors; ++v) row[v] = load_once(Tag<T>(), weights + v * kLanes<T>);
      weights += kPanelColumns<T>;
#pragma GCC unroll 8
      for (int r = 0; r < kRows; ++r) {
        const Vec<T> value = splat(corners[r][*offset]);
#pragma GCC unroll 4
        for (int v = 0; v < Vectors; ++v) sums[r][v] = hn::MulAdd(value, row[v], sums[r][v]);
      }
    }
    const int64_t stride = product.sums_stride;
    T* out = static_cast<T*>(product.sums) + window * stride + first;
#pragma GCC unroll 32
    for (int i = 0; i < kRows * Vectors; ++i)
      lanes::store(sums[i / Vectors][i % Vectors],
                   out + i / Vectors * stride + i % Vectors * kLanes<T>);
  }
  if constexpr (Vectors > 1) {
    multiply_windows<T, Vectors / 2>(product, fits ? first + Vectors * kLanes<T> : first);
  }
}

}  // namespace
}  // namespace tensel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tensel::cpu {
namespace {

constexpr int64_t kBlockWindows = 264;
constexpr int64_t kMostFilters = 128;
constexpr int64_t kChunkBytes = 16 << 10;  // Of a panel, to stay in L1.

/// How much of an axis, padding included, some neighbouring outputs read.
int64_t span_of(const Axis& axis, int64_t outputs) {
  return (outputs - 1) * axis.stride + axis.reach();
}

/// What all threads share. A task is a block of one group's windows and a part of its filters.
struct Plan {
  Plan(const Images& out, const Images& in, const TensorBase& weight, const TensorBase& bias,
       const Window& geometry, int64_t groups)
      : output(out),
        input(in),
        window(geometry),
        dtype(math_dtype(in.dtype)),
        width(element_size(dtype)),
        panel(gemm_kernels(dtype).panel_columns),
        members(in.channels / groups),
        filters(out.channels / groups),
        panels(ceil_div(filters, panel)),
        columns(out.width, kBlockWindows),
        rows(out.height, kBlockWindows / columns.step),
        samples(out.samples, kBlockWindows / (columns.step * rows.step)),
        chunks(members * window.taps(), std::max<int64_t>(kChunkBytes / (panel * width), 128)),
        // Pixels a whole number of cache lines apart would compete for sets and banks.
        pixel_stride(members * width % 64 == 0 ? members + 16 / width : members),
        pitch(span_of(window.x, columns.step) * pixel_stride),
        sample_stride(span_of(window.y, rows.step) * pitch),
        channels_innermost(!weight.is_contiguous() &&
                           weight.is_contiguous(MemoryFormat::ChannelsLast)),
        weights(channels_innermost ? weight : packed(weight, weight.dtype())),
        offsets(chunks.size),
        biases(groups * panels * panel * width) {
    const int64_t channel_step = channels_innermost ? 1 : window.taps();
    for (int64_t tap = 0; tap < window.taps(); ++tap) {
      const int64_t offset = tap / window.x.taps * window.y.dilation * pitch +
                             tap % window.x.taps * window.x.dilation * pixel_stride;
      int64_t* terms = &offsets[channels_innermost ? tap * members : tap];
      for (int64_t c = 0; c < members; ++c) terms[c * channel_step] = offset + c;
    }
    std::memset(biases.data(), 0, static_cast<size_t>(groups * panels * panel * width));
    if (!bias.defined()) return;
    convert_matrix({biases.data(), panels * panel, 1}, dtype,
                   {bias.data_ptr(), filters * bias.stride(0), bias.stride(0)}, bias.dtype(),
                   groups, filters);
  }

  int64_t blocks() const { return samples.count * rows.count * columns.count; }
  int64_t panel_bytes(int64_t terms) const { return terms * panel * width; }
  /// Panels are numbered through all groups.
  int64_t filters_in(int64_t index) const {
    return std::min(panel, filters - index % panels * panel);
  }

  void pack(void* target, int64_t index, Span terms) const {
    if (filters_in(index) < panel)
      std::memset(target, 0, static_cast<size_t>(panel_bytes(terms.size())));
    const int64_t filter = index / panels * filters + index % panels * panel;
    const Matrix all{weights.data_ptr(), 1, chunks.size};
    convert_matrix({target, panel, 1}, dtype,
                   part_of(all, weights.element_size(), 0, terms.first, filter), weights.dtype(),
                   terms.size(), filters_in(index));
  }

  const Images& output;
  const Images& input;
  const Window& window;
  ScalarType dtype;
  int64_t width;
  int64_t panel;
  int64_t members;
  int64_t filters;
  int64_t panels;  ///< In each group.
  EvenParts columns;
  EvenParts rows;
  EvenParts samples;
  EvenParts chunks;      ///< Of a window's terms.
  int64_t pixel_stride;  ///< These three are of a block's copy of the input.
  int64_t pitch;
  int64_t sample_stride;
  bool channels_innermost;
  TensorBase weights;
  Scratch<int64_t> offsets;
  Scratch<char> biases;
  char* all_panels = nullptr;  ///< If they are packed in advance.
};

class Worker {
 public:
  explicit Worker(const Plan& plan)
      : plan_(plan), pixels_(plan.samples.step * plan.sample_stride * plan.width) {}

  /// Blocks are numbered through all groups.
  void compute(int64_t block, Span panels) {
    const Plan& plan = plan_;
    const int64_t group = block / plan.blocks();
    if (block != std::exchange(block_, block)) load(group, block % plan.blocks());
    const Images& output = plan.output;
    const int64_t filter = panels.first * plan.panel;
    const int64_t filters = std::min(panels.size() * plan.panel, plan.filters - filter);
    const auto corner_of = [&](int64_t sample) {
      return output.box(sample, group * plan.filters + filter, rows_.first, columns_.first);
    };
    const int64_t windows = samples_.size() * rows_.size() * columns_.size();
    // A block's pixels follow one another in a result whose channels are innermost.
    const bool in_place = plan.chunks.count == 1 && output.channel_stride == 1 &&
                          output.dtype == plan.dtype && filters % kMostLanes == 0 &&
                          windows > kSpareWindows;
    const int64_t stride = in_place ? output.channels : (panels.size() * plan.panel) | 16;
    auto* sums = static_cast<char*>(
        in_place ? corner_of(samples_.first).data
                 : sums_.reserve((windows + kSpareWindows) * stride * plan.width));
    const auto multiply = plan.dtype == kDouble ? TENSEL_FOR_TARGET(multiply_windows<double>)
                                                : TENSEL_FOR_TARGET(multiply_windows<float>);
    for (int64_t chunk = 0; chunk < plan.chunks.count; ++chunk) {
      const Span terms = plan.chunks[chunk];
      for (int64_t p = 0; p < panels.size(); ++p) {
        const int64_t index = group * plan.panels + panels.first + p;
        char* own = sums + plan.panel_bytes(p);
        multiply({pixels_.data(), corners_, windows, &plan.offsets[terms.first], terms.size(),
                  fetch_panel(index, terms), plan.filters_in(index),
                  chunk == 0 ? &plan.biases[plan.panel_bytes(index)] : own, chunk == 0 ? 0 : stride,
                  own, stride, in_place},
                 0);
      }
    }
    for (int64_t sample = samples_.first; !in_place && sample < samples_.last; ++sample) {
      convert_box(corner_of(sample), {sums, plan.dtype, {1, columns_.size() * stride, stride}},
                  {filters, rows_.size(), columns_.size()});
      sums += rows_.size() * columns_.size() * stride * plan.width;
    }
  }

 private:
  const void* fetch_panel(int64_t index, Span terms) {
    if (plan_.all_panels != nullptr)
      return plan_.all_panels + plan_.panel_bytes(index * plan_.chunks.size + terms.first);
    void* target = panel_.reserve(plan_.panel_bytes(plan_.chunks.step));
    plan_.pack(target, index, terms);
    return target;
  }

  void load(int64_t group, int64_t block) {
    const Plan& plan = plan_;
    const Axis& y = plan.window.y;
    const Axis& x = plan.window.x;
    columns_ = plan.columns[block % plan.columns.count];
    rows_ = plan.rows[block / plan.columns.count % plan.rows.count];
    samples_ = plan.samples[block / plan.columns.count / plan.rows.count];
    const auto read_by = [](const Axis& axis, Span outputs) {
      return Span{axis.position(outputs.first, 0),
                  axis.position(outputs.last - 1, axis.taps - 1) + 1};
    };
    const auto within = [](const Axis& axis, Span all) {
      return Span{std::clamp<int64_t>(all.first, 0, axis.input),
                  std::clamp<int64_t>(all.last, 0, axis.input)};
    };
    const Span all_ys = read_by(y, rows_), ys = within(y, all_ys);
    const Span all_xs = read_by(x, columns_), xs = within(x, all_xs);
    const int64_t top = ys.first - all_ys.first;
    const int64_t left = xs.first - all_xs.first;
    // The padding stays in place while the input is copied to the same part.
    const std::array inside{top, ys.size(), left, xs.size()};
    if (ys == all_ys && xs == all_xs) {
      inside_ = {-1};
    } else if (std::exchange(inside_, inside) != inside) {
      std::memset(pixels_.data(), 0,
                  static_cast<size_t>(plan.samples.step * plan.sample_stride * plan.width));
    }
    int64_t* corner = corners_;
    for (int64_t s = 0; s < samples_.size(); ++s) {
      const int64_t start = s * plan.sample_stride;
      if (ys.size() > 0 && xs.size() > 0) {
        convert_box({&pixels_[(start + top * plan.pitch + left * plan.pixel_stride) * plan.width],
                     plan.dtype,
                     {1, plan.pitch, plan.pixel_stride}},
                    plan.input.box(samples_.first + s, group * plan.members, ys.first, xs.first),
                    {plan.members, ys.size(), xs.size()});
      }
      for (int64_t r = 0; r < rows_.size(); ++r) {
        for (int64_t c = 0; c < columns_.size(); ++c)
          *corner++ = start + r * y.stride * plan.pitch + c * x.stride * plan.pixel_stride;
      }
    }
    std::fill_n(corner, kSpareWindows, 0);
  }

  const Plan& plan_;
  int64_t block_ = -1;
  Span samples_{};
  Span rows_{};
  Span columns_{};
  std::array<int64_t, 4> inside_{-1};
  int64_t corners_[kBlockWindows + kSpareWindows];
  Scratch<char> pixels_;
  Buffer panel_, sums_;
};

}  // namespace

bool suits_indirect(const Images& output, const Images& input, const Window& window,
                    int64_t groups) {
  // The copy of the input would be mostly padding, or pixels that no window reads.
  const auto is_sparse = [](const Axis& axis) {
    return axis.stride > 2 * axis.taps || axis.reach() > 2 * axis.input + axis.taps;
  };
  if (!is_floating(input.dtype) || input.channels == 0 || is_sparse(window.y) ||
      is_sparse(window.x))
    return false;
  return output.channels / groups > gemm_kernels(input.dtype).lanes / 2 &&
         output.samples * output.height * output.width >= 6;
}

void convolve_indirectly(const Images& output, const Images& input, const TensorBase& weight,
                         const TensorBase& bias, const Window& window, int64_t groups) {
  Plan plan(output, input, weight, bias, window, groups);
  Buffer all_panels;
  if (plan.blocks() > 2) {
    const int64_t bytes = plan.panel_bytes(plan.chunks.size);
    plan.all_panels = static_cast<char*>(all_panels.reserve(groups * plan.panels * bytes));
    parallel_for(0, groups * plan.panels, grain_for(bytes / 4), [&](int64_t first, int64_t last) {
      for (; first < last; ++first)
        plan.pack(plan.all_panels + first * bytes, first, {0, plan.chunks.size});
    });
  }
  // No result depends on the parts, so they are made smaller to share a few blocks evenly.
  const int64_t blocks = groups * plan.blocks();
  const int64_t threads = blocks < int64_t{8} * available_threads() ? available_threads() : 1;
  const EvenParts parts(plan.panels,
                        std::min(kMostFilters / plan.panel, ceil_div(plan.panels, threads)));
  const int64_t work = plan.samples.step * plan.rows.step * plan.columns.step * parts.step *
                       plan.panel * (plan.chunks.size / 8 + 1);
  parallel_for(0, blocks * parts.count, grain_for(work), [&](int64_t first, int64_t last) {
    Worker worker(plan);
    for (; first < last; ++first) worker.compute(first / parts.count, parts[first % parts.count]);
  });
}

}  // namespace tensel::cpu
#endif
