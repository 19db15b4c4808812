// For a tile of the output, a matrix product gives what each input pixel adds at a row of taps.
// Channels are innermost throughout, so those terms are added in long runs whatever the stride.
#include "tensel/cpu/buffer.h"
#include "tensel/cpu/images.h"
#include "tensel/ops/kernels/convolution.h"
#include "tensel/runtime/highway_targets.h"
#include "tensel/runtime/parallel.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensel/cpu/transposed_convolution.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h, which includes this file once per target.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tensel::cpu::HWY_NAMESPACE {
namespace {

/// Adds to a row of a tile what the pixels `all` of a row of the input give it: for each, each
/// tap's `filters`.
template <class T>
void add_terms(void* row, const void* products, const Axis& x, Span all, int64_t filters) {
  T* sums = static_cast<T*>(row);
  const T* terms = static_cast<const T*>(products);
  const int64_t length = x.taps * filters;
  if (filters < 4) {
    for (int64_t tap = 0; tap < x.taps; ++tap) {
      const Span pixels = x.inside(tap);
      for (int64_t f = 0; f < filters; ++f) {
        for (int64_t i = pixels.first; i < pixels.last; ++i)
          sums[x.position(i, tap) * filters + f] +=
              terms[(i - all.first) * length + tap * filters + f];
      }
    }
    return;
  }
  // All taps of these pixels are inside. If their windows abut, they are one run.
  const Span whole = x.inside(x.taps - 1, x.inside(0));
  for (int64_t i = all.first; i < all.last;) {
    const bool is_whole = whole.first <= i && i < whole.last;
    const Span taps = is_whole ? Span{0, x.taps} : x.taps_inside(i);
    const int64_t adjacent = x.dilation == 1 ? taps.size() : 1;
    const int64_t pixels = is_whole && x.dilation == 1 && x.stride == x.taps ? whole.last - i : 1;
    for (int64_t tap = taps.first; tap < taps.last; tap += adjacent) {
      T* out = sums + x.position(i, tap) * filters;
      const T* in = terms + (i - all.first) * length + tap * filters;
#pragma omp simd
      for (int64_t j = 0; j < pixels * adjacent * filters; ++j) out[j] += in[j];
    }
    i += pixels;
  }
}

}  // namespace
}  // namespace tensel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tensel::cpu {
namespace {

constexpr int64_t kMostFilters = 64;

/// An axis of the convolution which would undo the change of size, for a part of the result.
struct TileAxis : Axis {
  TileAxis(const Axis& whole, Span part) : Axis(whole) {
    input = part.size();
    padding += part.first;
    const int64_t first = inside(taps - 1).first;
    all = {first, std::max(first, inside(0).last)};
  }

  Span all{};  ///< The pixels of the input that reach the part through any tap.
};

/// What all threads share. A task is a tile of a sample, for a chunk of a group's filters.
struct Plan {
  Plan(const TensorBase& result, const TensorBase& source, const TensorBase& weight,
       const Window& geometry, int64_t groups)
      : window(geometry),
        output(result, window.rank),
        input(source, window.rank),
        dtype(is_floating(output.dtype) ? math_dtype(output.dtype) : kLong),
        width(element_size(dtype)),
        members(input.channels / groups),
        chunks(output.channels / groups, kMostFilters),
        columns(output.width, tile_pixels()),
        rows(output.height, tile_pixels() / columns.step),
        chunk_elements(members * window.taps() * chunks.step),
        weights(groups * chunks.count * chunk_elements * width) {
    const Parameters given(weight, weight.dtype());
    const int64_t taps = window.taps();
    const auto transpose = [&](int64_t first, int64_t last) {
      for (; first < last; ++first) {
        const int64_t index = first / members;
        const int64_t member = first % members;
        const Span chunk = chunks[index % chunks.count];
        convert_matrix({part_of(weights_of(index), width, 0, member, 0).data, chunk.size(), 1},
                       dtype,
                       part_of({given.data(), 1, taps, chunks.size * taps}, weight.element_size(),
                               index / chunks.count * members + member, 0, chunk.first),
                       weight.dtype(), taps, chunk.size());
      }
    };
    parallel_for(0, groups * chunks.count * members, grain_for(taps * chunks.step), transpose);
  }

  /// Enough for the product to be efficient, and few enough for its terms to stay in L2.
  int64_t tile_pixels() const {
    const int64_t sources =
        std::clamp<int64_t>(kGrainSize / chunks.step / window.x.taps, 128, 2048);
    return sources * std::min<int64_t>(window.y.stride, 4) * std::min<int64_t>(window.x.stride, 4);
  }

  /// A row for each member, which holds each tap's filters. Chunks are numbered through all groups.
  Matrix weights_of(int64_t index) const {
    return {&weights[index * chunk_elements * width],
            window.taps() * chunks[index % chunks.count].size(), 1};
  }

  Window window;
  Images output;
  Images input;
  ScalarType dtype;
  int64_t width;
  int64_t members;
  EvenParts chunks;
  EvenParts columns;
  EvenParts rows;
  int64_t chunk_elements;
  Scratch<char> weights;
};

class Worker {
 public:
  Worker(const Plan& plan, const TensorBase& bias) : plan_(plan), bias_(bias) {}

  void compute(int64_t sample, int64_t index, Span rows, Span columns) {
    const Plan& plan = plan_;
    const ScalarType dtype = plan.dtype;
    const int64_t group = index / plan.chunks.count;
    const Span chunk = plan.chunks[index % plan.chunks.count];
    const int64_t filters = chunk.size();
    const int64_t channel = group * plan.chunks.size + chunk.first;
    const int64_t pitch = columns.size() * filters;
    const Matrix sums{sums_.reserve(rows.size() * pitch * plan.width), pitch, 1};
    int64_t biases[kMostFilters];
    int64_t zero = 0;
    const Matrix given = bias_.defined() ? part_of({bias_.data_ptr(), 0, bias_.stride(0)},
                                                   bias_.element_size(), 0, 0, channel)
                                         : Matrix{&zero};
    convert_matrix({biases, 0, 1}, dtype, given, plan.output.dtype, 1, filters);
    convert_matrix({sums.data, filters, 1}, dtype, {biases, 0, 1}, dtype,
                   rows.size() * columns.size(), filters);

    const TileAxis y(plan.window.y, rows);
    const TileAxis x(plan.window.x, columns);
    const int64_t members = plan.members;
    const int64_t pixels = y.all.size() * x.all.size();
    if (pixels > 0) {
      const Matrix source{pixels_.reserve(pixels * members * plan.width), members, 1,
                          x.all.size() * members};
      convert_box({source.data, dtype, {1, source.batch_stride, members}},
                  plan.input.box(sample, group * members, y.all.first, x.all.first),
                  {members, y.all.size(), x.all.size()});
      const int64_t length = x.taps * filters;
      const Matrix terms{terms_.reserve(pixels * length * plan.width), length, 1,
                         x.all.size() * length};
      const auto add = dtype == kFloat    ? TENSEL_FOR_TARGET(add_terms<float>)
                       : dtype == kDouble ? TENSEL_FOR_TARGET(add_terms<double>)
                                          : TENSEL_FOR_TARGET(add_terms<uint64_t>);
      for (int64_t tap = 0; tap < y.taps; ++tap) {
        const Span from = y.inside(tap);
        if (from.size() == 0) continue;
        gemm(dtype, {1, from.size() * x.all.size(), length, members},
             part_of(source, plan.width, from.first - y.all.first, 0, 0),
             part_of(plan.weights_of(index), plan.width, 0, 0, tap * length), terms);
        for (int64_t r = 0; r < from.size(); ++r) {
          add(part_of(sums, plan.width, 0, y.position(from.first + r, tap), 0).data,
              part_of(terms, plan.width, r, 0, 0).data, x, x.all, filters);
        }
      }
    }
    convert_box(plan.output.box(sample, channel, rows.first, columns.first),
                {sums.data, dtype, {1, pitch, filters}}, {filters, rows.size(), columns.size()});
  }

 private:
  const Plan& plan_;
  const TensorBase& bias_;
  Buffer pixels_, terms_, sums_;
};

}  // namespace

void convolve_transposed(const TensorBase& result, const TensorBase& input,
                         const TensorBase& weight, const TensorBase& bias, IntList window,
                         int64_t groups) {
  const Plan plan(result, input, weight, Window::unpack(window), groups);
  const int64_t tiles = plan.rows.count * plan.columns.count;
  const int64_t chunks = groups * plan.chunks.count;
  const int64_t work =
      plan.rows.step * plan.columns.step * plan.chunks.step * (4 + plan.members / 4);
  parallel_for(0, plan.output.samples * chunks * tiles, grain_for(work),
               [&](int64_t task, int64_t last) {
                 Worker worker(plan, bias);
                 for (; task < last; ++task) {
                   const int64_t tile = task % tiles;
                   worker.compute(task / tiles / chunks, task / tiles % chunks,
                                  plan.rows[tile / plan.columns.count],
                                  plan.columns[tile % plan.columns.count]);
                 }
               });
}

}  // namespace tensel::cpu
#endif
